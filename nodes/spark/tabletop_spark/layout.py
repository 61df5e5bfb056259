"""How the fields of a DataFrame stand for the key and the cells of a row."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyspark.sql.types import BinaryType, DataType, MapType, StructField, StructType

from tabletop_spark.key_range import key_after

ROW_KEY = "row_key"

Cells = dict[str, dict[bytes, bytes]]  # A row's newest values, by family and then qualifier.
Cell = tuple[str, bytes, bytes]  # A family, a qualifier and a value.


class Codec(NamedTuple):
    decode: Callable[[bytes], Any]
    encode: Callable[[Any], bytes]


def _decode_counter(value: bytes) -> int:
    if len(value) != 8:
        raise ValueError(f"a bigint has 8 bytes, and this has {len(value)}")
    return int.from_bytes(value, signed=True)


def _encode_counter(number: int) -> bytes:
    return struct.pack(">q", number)


_KEY_CODECS = {"string": Codec(bytes.decode, str.encode), "binary": Codec(bytes, bytes)}
_CODECS = {**_KEY_CODECS, "bigint": Codec(_decode_counter, _encode_counter)}


def _codec_of(name: str, kind: DataType, codecs: dict[str, Codec] = _CODECS) -> Codec:
    if kind.simpleString() not in codecs:
        raise ValueError(f'field "{name}" has the type {kind.simpleString()}; use one of {", ".join(codecs)}')
    return codecs[kind.simpleString()]


@dataclass(frozen=True)
class Key:
    codec: Codec

    def read(self, key: bytes, _: Cells) -> Any:
        return self.codec.decode(key)


@dataclass(frozen=True)
class Column:
    """A field named `family:qualifier`."""

    family: str
    qualifier: bytes
    codec: Codec

    def column_range(self) -> dict[str, object]:
        start, end = self.qualifier, key_after(self.qualifier)
        return {"family_name": self.family, "start_qualifier_closed": start, "end_qualifier_open": end}

    def read(self, _: bytes, cells: Cells) -> Any:
        value = cells.get(self.family, {}).get(self.qualifier)
        return None if value is None else self.codec.decode(value)

    def cells(self, value: Any) -> Iterator[Cell]:
        if value is not None:
            yield self.family, self.qualifier, self.codec.encode(value)


@dataclass(frozen=True)
class Family:
    """A field named for a family: a map from its qualifiers to their values."""

    family: str
    qualifiers: Codec
    values: Codec

    def column_range(self) -> dict[str, object]:
        return {"family_name": self.family}

    def read(self, _: bytes, cells: Cells) -> Any:
        columns = cells.get(self.family, {}).items()
        return [(self.qualifiers.decode(qualifier), self.values.decode(value)) for qualifier, value in columns]

    def cells(self, pairs: Any) -> Iterator[Cell]:
        for qualifier, value in pairs or ():
            if value is not None:
                yield self.family, self.qualifiers.encode(qualifier), self.values.encode(value)


Field = Key | Column | Family


def schema_of(families: list[str]) -> StructType:
    """The whole of a table, as bytes."""
    maps = [StructField(family, MapType(BinaryType(), BinaryType())) for family in families]
    return StructType([StructField(ROW_KEY, BinaryType()), *maps])


def fields_of(schema: StructType, families: list[str]) -> list[Field]:
    """What each field stands for, in a table that has those families."""
    return [_field_of(field.name, field.dataType, families) for field in schema]


def _field_of(name: str, kind: DataType, families: list[str]) -> Field:
    if name == ROW_KEY and not isinstance(kind, MapType):
        return Key(_codec_of(name, kind, _KEY_CODECS))
    family, colon, qualifier = name.partition(":")
    if not colon and not isinstance(kind, MapType):
        raise ValueError(f'field "{name}" must be named {ROW_KEY} or FAMILY:QUALIFIER, or be a map named for a family')
    if family not in families:
        raise ValueError(f'field "{name}": the table has no family "{family}"; it has {", ".join(families) or "none"}')
    if not colon and isinstance(kind, MapType):
        return Family(family, _codec_of(name, kind.keyType), _codec_of(name, kind.valueType))
    return Column(family, qualifier.encode(), _codec_of(name, kind))
