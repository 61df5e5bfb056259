"""The options of a read or a write, checked."""

import os
import re
import time
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from tabletop_spark.connection import Gateways
from tabletop_spark.key_range import KeyRange

_COMMON = ("gateway", "ca_file", "token_file", "retry_seconds", "project", "instance", "table")
OF_READS = (*_COMMON, "start", "end", "prefix")
OF_WRITES = (*_COMMON, "timestamp")

_ADDRESS = re.compile(r"[\w.-]+:\d{1,5}", re.ASCII)
_LOOPBACK = re.compile(r"(localhost|127(\.\d+){3}):\d+")


class Options:
    def __init__(self, given: Mapping[str, str], known: tuple[str, ...]) -> None:
        self._given = given
        for name in given:
            if name not in known:
                close = get_close_matches(name, known, n=1)
                cure = f'did you mean "{close[0]}"?' if close else f"choose from {', '.join(known)}"
                raise ValueError(f'unknown option "{name}"; {cure}')

    def table_name(self) -> str:
        if not self._given.get("table"):
            raise ValueError('name a table with the option "table"')
        project, instance = (self._given.get(name, "tabletop") for name in ("project", "instance"))
        return f"projects/{project}/instances/{instance}/tables/{self._given['table']}"

    def gateways(self) -> Gateways:
        addresses, authority, token = self._addresses(), self._file("ca_file"), self._token()
        if authority is not None and b"-----BEGIN CERTIFICATE-----" not in authority:
            raise ValueError(f"ca_file: {self._given['ca_file']} holds no certificate; give the cluster's ca.crt")
        if token and authority is None and not all(map(_LOOPBACK.fullmatch, addresses)):
            raise ValueError('a token is not sent beyond loopback without TLS; give the option "ca_file"')
        return Gateways(addresses, authority, token, self._number("retry_seconds", 120))

    def key_range(self) -> KeyRange:
        start, end, prefix = (self._given.get(name, "").encode() for name in ("start", "end", "prefix"))
        if end and start > end:
            raise ValueError(f"start, {start!r}, comes after end, {end!r}")
        return KeyRange(start, end) & KeyRange.of_prefix(prefix)

    def timestamp(self) -> int:
        """In microseconds. The default is this millisecond, which suits a table of any granularity."""
        return self._number("timestamp", time.time_ns() // 1_000_000 * 1000)

    def _addresses(self) -> tuple[str, ...]:
        listed = self._given.get("gateway") or os.environ.get("BIGTABLE_EMULATOR_HOST")
        if not listed:
            raise ValueError('give the option "gateway" as HOST:PORT, or set BIGTABLE_EMULATOR_HOST')
        addresses = tuple(address.strip() for address in listed.split(","))
        for address in addresses:
            if not _ADDRESS.fullmatch(address):
                raise ValueError(f'gateway: "{address}" is not HOST:PORT')
        return addresses

    def _token(self) -> str | None:
        contents = self._file("token_file")
        if contents is None:
            return None
        token = contents.decode("utf-8-sig", "replace").strip()
        if not re.fullmatch("[!-~]+", token):
            raise ValueError(
                f"token_file: {self._given['token_file']} must hold only what `tabletopd token add` printed"
            )
        return token

    def _file(self, name: str) -> bytes | None:
        if name not in self._given:
            return None
        try:
            return Path(self._given[name]).expanduser().read_bytes()
        except OSError as error:
            raise ValueError(f"{name}: cannot read {self._given[name]}: {error.strerror}") from None

    def _number(self, name: str, default: int) -> int:
        text = self._given.get(name, str(default))
        if not re.fullmatch("[0-9]{1,18}", text):
            raise ValueError(f'{name}: "{text}" is not a whole number from 0, of up to 18 digits')
        return int(text)
