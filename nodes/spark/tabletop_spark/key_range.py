"""Ranges of row keys."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise


def key_after(key: bytes) -> bytes:
    return key + b"\0"


@dataclass(frozen=True)
class KeyRange:
    """From `start` up to but not including `end`. An empty `end` is no bound."""

    start: bytes = b""
    end: bytes = b""

    @staticmethod
    def of_prefix(prefix: bytes) -> "KeyRange":
        stem = prefix.rstrip(b"\xff")
        return KeyRange(prefix, stem and stem[:-1] + bytes([stem[-1] + 1]))

    @property
    def empty(self) -> bool:
        return b"" < self.end <= self.start

    def __and__(self, other: "KeyRange") -> "KeyRange":
        return KeyRange(max(self.start, other.start), min(filter(None, (self.end, other.end)), default=b""))

    def after(self, key: bytes) -> "KeyRange":
        return self & KeyRange(key_after(key))

    def cut(self, keys: Iterable[bytes]) -> list["KeyRange"]:
        """Ranges that tile this one, and meet at those of `keys` that are inside it."""
        inside = {key for key in keys if key > self.start and not KeyRange(key, self.end).empty}
        return [KeyRange(start, end) for start, end in pairwise([self.start, *sorted(inside), self.end])]
