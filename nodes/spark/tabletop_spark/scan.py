"""Reads a range of rows, each whole and once, however often the stream breaks."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tabletop_spark.api import READ_ROWS, Message
from tabletop_spark.connection import Connection
from tabletop_spark.key_range import KeyRange
from tabletop_spark.layout import Cells
from tabletop_spark.table import Table


class Row(NamedTuple):
    key: bytes
    cells: Cells
    size: int  # Roughly, in bytes.


def scan(table: Table, keys: KeyRange, row_filter: dict[str, object]) -> Iterator[Row]:
    """The filter must leave one version of each column. A new stream starts after the last row that came whole."""
    with Connection(table.gateways) as connection:
        while not keys.empty:
            ranges = [{"start_key_closed": keys.start, "end_key_open": keys.end or None}]
            request = READ_ROWS.request(table_name=table.name, rows={"row_ranges": ranges}, filter=row_filter)
            with connection.attempt():
                for rows, passed in assemble(connection.stream(READ_ROWS, request, seconds=None)):
                    yield from rows
                    if passed:
                        keys = keys.after(passed)
                        connection.note_progress()
                return


def assemble(responses: Iterable[Message]) -> Iterator[tuple[list[Row], bytes]]:
    """For each response, the rows that it completes, and the last key that the scan has passed, if it tells of one."""
    key, family, qualifier, size = b"", "", b"", 0
    cells: Cells = {}
    pieces: list[bytes] = []
    for response in responses:
        rows = []
        for chunk in response.chunks:
            if chunk.reset_row:
                cells, pieces, size = {}, [], 0
                continue
            # A chunk leaves out what is the same as in the one before.
            key = chunk.row_key or key
            if chunk.HasField("family_name"):
                family = chunk.family_name.value
            if chunk.HasField("qualifier"):
                qualifier = chunk.qualifier.value
            pieces.append(chunk.value)
            if chunk.value_size:  # There is more of this value to come.
                continue
            value = cells.setdefault(family, {})[qualifier] = b"".join(pieces)
            pieces = []
            size += len(qualifier) + len(value)
            if chunk.commit_row:
                rows.append(Row(key, cells, len(key) + size))
                cells, size = {}, 0
        yield rows, response.last_scanned_row_key or (rows[-1].key if rows else b"")
