"""Calls to a cluster's gateways, and the rule for trying them again."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

import grpc

from tabletop_spark.api import FEATURES_HEADER, Message, Method

_CALL_SECONDS = 60
_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 2.0

UNKNOWN: int = grpc.StatusCode.UNKNOWN.value[0]
_CODE_NAMES = {code.value[0]: code.name for code in grpc.StatusCode}

# Every call of the connector is safe to repeat, so an unknown outcome is as good as none.
_TRANSIENT = {"ABORTED", "CANCELLED", "DEADLINE_EXCEEDED", "UNAVAILABLE", "UNKNOWN"}

_CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),  # A new channel then dials at once, whatever became of the last.
    # A scan has no deadline, so only pings can tell that its gateway is gone.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
]


class GatewayError(Exception):
    """A call, or one row of it, failed with a gRPC status."""

    def __init__(self, code: int, message: str) -> None:
        self.code: str = _CODE_NAMES.get(code, "UNKNOWN")
        self.transient = self.code in _TRANSIENT
        super().__init__(f"{self.code}: {message}")


@dataclass(frozen=True)
class Gateways:
    """How to reach a cluster. It travels with each task."""

    addresses: tuple[str, ...]
    authority: bytes | None
    token: str | None = field(repr=False)
    retry_seconds: float


class Connection:
    """A channel to one of the gateways, which moves on to the next after a failure."""

    def __init__(self, gateways: Gateways) -> None:
        self._gateways = gateways
        self._headers = [FEATURES_HEADER]
        if gateways.token:
            self._headers.append(("authorization", f"Bearer {gateways.token}"))
        self._turn = random.randrange(len(gateways.addresses))
        self._failing_since: float | None = None
        self._channel = self._dial()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.close()

    def stream(self, method: Method, request: Message, seconds: float | None = _CALL_SECONDS) -> Iterator[Message]:
        """Makes the call once, and gives its responses as they come."""
        call = self._channel.unary_stream(method.path, method.request.SerializeToString, method.response.FromString)
        try:
            yield from call(request, timeout=seconds, metadata=self._headers)
        except grpc.RpcError as error:
            raise GatewayError(error.code().value[0], error.details()) from None

    def fetch(self, method: Method, request: Message) -> list[Message]:
        """Makes the call until it succeeds, and gives all its responses."""
        while True:
            with self.attempt():
                return list(self.stream(method, request))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Swallows a transient error and pauses, for the caller to try again, until `retry_seconds` are used up."""
        try:
            yield
        except GatewayError as error:
            if not error.transient:
                raise
            self._pause(error)
            self._channel.close()
            self._turn = (self._turn + 1) % len(self._gateways.addresses)
            self._channel = self._dial()

    def note_progress(self) -> None:
        """Gives the next failure the whole of `retry_seconds`."""
        self._failing_since = None

    def _pause(self, error: GatewayError) -> None:
        if self._failing_since is None:
            self._failing_since = time.monotonic()
        waited = time.monotonic() - self._failing_since
        if waited >= self._gateways.retry_seconds:
            addresses = ", ".join(self._gateways.addresses)
            raise ConnectionError(f"gave up on {addresses} after {waited:.0f} s: {error}") from None
        time.sleep(min(_FIRST_PAUSE_SECONDS + waited, _LONGEST_PAUSE_SECONDS) * random.uniform(0.5, 1))

    def _dial(self) -> grpc.Channel:
        target = f"dns:///{self._gateways.addresses[self._turn]}"
        if self._gateways.authority is None:
            return grpc.insecure_channel(target, _CHANNEL_OPTIONS)
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(self._gateways.authority), _CHANNEL_OPTIONS)
