"""Writes a DataFrame's rows to a table, in batches."""

from collections.abc import Iterable, Iterator

import pyarrow
from pyspark.sql.datasource import DataSourceArrowWriter, WriterCommitMessage
from pyspark.sql.types import StructType

from tabletop_spark.api import MUTATE_ROWS, Entry, Message
from tabletop_spark.batches import batches
from tabletop_spark.connection import UNKNOWN, Connection, GatewayError
from tabletop_spark.layout import ROW_KEY, Key, fields_of
from tabletop_spark.table import Table

_CELLS_IN_BATCH = 2000


class Writer(DataSourceArrowWriter):
    """Every cell of a job has the one timestamp, so a batch or a task that is repeated only replaces its own cells."""

    def __init__(self, table: Table, timestamp: int, schema: StructType) -> None:
        self._table = table
        self._timestamp = timestamp
        fields = list(enumerate(fields_of(schema, table.families())))
        keys = [(index, field) for index, field in fields if isinstance(field, Key)]
        self._columns = [(index, field) for index, field in fields if not isinstance(field, Key)]
        if len(keys) != 1 or not self._columns:
            raise ValueError(f"a DataFrame to write needs one field named {ROW_KEY}, and at least one other")
        [self._key] = keys

    def write(self, iterator: Iterator[pyarrow.RecordBatch]) -> WriterCommitMessage:
        entries = self._entries(iterator)
        with Connection(self._table.gateways) as connection:
            for batch in batches(entries, lambda entry: (len(entry.mutations), entry.ByteSize()), _CELLS_IN_BATCH):
                mutate(connection, self._table.name, batch)
        return WriterCommitMessage()

    def _entries(self, records: Iterable[pyarrow.RecordBatch]) -> Iterator[Message]:
        key_index, key = self._key
        for batch in records:
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                if not row[key_index]:
                    raise ValueError(f"a row's {ROW_KEY} is null or empty; filter such rows out")
                entry = Entry(row_key=key.codec.encode(row[key_index]))
                for index, field in self._columns:
                    for family, qualifier, value in field.cells(row[index]):
                        cell = entry.mutations.add().set_cell
                        cell.family_name, cell.column_qualifier, cell.value = family, qualifier, value
                        cell.timestamp_micros = self._timestamp
                if entry.mutations:
                    yield entry


def mutate(connection: Connection, table_name: str, entries: list[Message]) -> None:
    """Sends each entry until it is acknowledged."""
    pending = dict(enumerate(entries))
    while pending:
        sent = list(pending)
        request = MUTATE_ROWS.request(table_name=table_name, entries=pending.values())
        with connection.attempt():
            failure = GatewayError(UNKNOWN, "the gateway gave no status for some rows")
            for response in connection.stream(MUTATE_ROWS, request):
                for outcome in response.entries:
                    index, status = sent[outcome.index], outcome.status
                    if status.code == 0:
                        del pending[index]
                        connection.note_progress()
                        continue
                    failure = GatewayError(status.code, f"row {entries[index].row_key[:200]!r}: {status.message}")
                    if not failure.transient:
                        raise failure
            if pending:
                raise failure
