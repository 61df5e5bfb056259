"""A table as a DataFrame, with a partition for each range of keys."""

from collections.abc import Iterator

import pyarrow
from pyspark.sql.datasource import DataSourceReader, InputPartition
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from tabletop_spark.batches import batches
from tabletop_spark.key_range import KeyRange
from tabletop_spark.layout import Field, Key, fields_of
from tabletop_spark.scan import Row, scan
from tabletop_spark.table import Table

_ROWS_IN_BATCH = 10_000


class Reader(DataSourceReader):
    """It has no `pushFilters`, with which Spark 4.1 gives one query's rows to others on the same DataFrame."""

    def __init__(self, table: Table, keys: KeyRange, schema: StructType) -> None:
        self._table = table
        self._keys = keys
        self._schema = to_arrow_schema(schema)
        self._fields = fields_of(schema, table.families())

    def partitions(self) -> list[InputPartition]:
        """They tile the range, so it does no harm if tablets split or merge afterwards."""
        return [InputPartition(keys) for keys in self._keys.cut(self._table.sample_keys())]

    def read(self, partition: InputPartition) -> Iterator[pyarrow.RecordBatch]:
        rows = scan(self._table, partition.value, _filter_for(self._fields))
        for batch in batches(rows, lambda row: (1, row.size), _ROWS_IN_BATCH):
            columns = [
                _values(name, field, batch) for name, field in zip(self._schema.names, self._fields, strict=True)
            ]
            yield pyarrow.RecordBatch.from_arrays(columns, schema=self._schema)


def _filter_for(fields: list[Field]) -> dict[str, object]:
    """Has the tablet servers send only the newest cell of the fields' columns."""
    ranges = [{"column_range_filter": field.column_range()} for field in fields if not isinstance(field, Key)]
    if not ranges:
        return {"chain": {"filters": [{"cells_per_row_limit_filter": 1}, {"strip_value_transformer": True}]}}
    chosen = ranges[0] if len(ranges) == 1 else {"interleave": {"filters": ranges}}
    return {"chain": {"filters": [chosen, {"cells_per_column_limit_filter": 1}]}}


def _values(name: str, field: Field, rows: list[Row]) -> list[object]:
    values = []
    for key, cells, _ in rows:
        try:
            values.append(field.read(key, cells))
        except ValueError as error:
            raise ValueError(f'field "{name}" of row {key!r}: {error}; read it as binary') from None
    return values
