"""Groups rows for sending."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_FULL_BATCH_BYTES = 2 * 2**20


def batches(rows: Iterable[T], measure: Callable[[T], tuple[int, int]], most: int) -> Iterator[list[T]]:
    """`measure` gives a row's count and bytes. A batch counts `most` and has 2 MiB at most, unless it is one row."""
    batch: list[T] = []
    count = size = 0
    for row in rows:
        row_count, row_size = measure(row)
        if batch and (count + row_count > most or size + row_size > _FULL_BATCH_BYTES):
            yield batch
            batch, count, size = [], 0, 0
        batch.append(row)
        count += row_count
        size += row_size
    if batch:
        yield batch
