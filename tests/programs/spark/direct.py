"""Drives the data source as Spark does, but in this process, which takes milliseconds where a job takes a second."""

import pyarrow
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from tabletop_spark import Tabletop


def partitions(schema, **options):
    """Each partition's rows, as tuples. Parsing the schema needs a session."""
    source = Tabletop(options)
    reader = source.reader(StructType.fromDDL(schema) if schema else source.schema())
    batches = (reader.read(partition) for partition in reader.partitions())
    return [[tuple(row.values()) for batch in some for row in batch.to_pylist()] for some in batches]


def read(schema, **options):
    return [row for partition in partitions(schema, **options) for row in partition]


def write(schema, rows, **options):
    fields = StructType.fromDDL(schema)
    writer = Tabletop(options).writer(fields, overwrite=False)
    columns = [list(column) for column in zip(*rows, strict=True)]
    writer.write(iter([pyarrow.RecordBatch.from_arrays(columns, schema=to_arrow_schema(fields))]))
