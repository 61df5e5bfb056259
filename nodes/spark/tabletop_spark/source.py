"""The data source that Spark knows as "tabletop"."""

from pyspark.sql.datasource import DataSource
from pyspark.sql.types import StructType

from tabletop_spark.layout import schema_of
from tabletop_spark.options import OF_READS, OF_WRITES, Options
from tabletop_spark.reader import Reader
from tabletop_spark.table import Table
from tabletop_spark.writer import Writer


class Tabletop(DataSource):
    """Give it to `spark.dataSource.register`. Spark calls these methods on the driver, as it plans a job."""

    @classmethod
    def name(cls) -> str:
        return "tabletop"

    def schema(self) -> StructType:
        return schema_of(_table_of(Options(self.options, OF_READS)).families())

    def reader(self, schema: StructType) -> Reader:
        options = Options(self.options, OF_READS)
        return Reader(_table_of(options), options.key_range(), schema)

    def writer(self, schema: StructType, overwrite: bool) -> Writer:
        if overwrite:
            raise ValueError('a table cannot be replaced in one step; use mode("append"), or write to a new table')
        options = Options(self.options, OF_WRITES)
        return Writer(_table_of(options), options.timestamp(), schema)


def _table_of(options: Options) -> Table:
    return Table(options.gateways(), options.table_name())
