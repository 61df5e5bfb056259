"""Stands between a job and its gateway, so that a test can strike at a known point of the job."""

import socket
import threading
from contextlib import suppress

REQUESTS, RESPONSES = "requests", "responses"


class Relay:
    def __init__(self, gateway):
        host, port = gateway.split(":")
        self._gateway = host, int(port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._lock = threading.Lock()
        self._sockets = []
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.passed = {REQUESTS: 0, RESPONSES: 0}
        self.pending = []
        self.dead = False  # It hangs up on every caller.
        threading.Thread(target=self._accept, daemon=True).start()

    def at(self, direction, count, action):
        """Holds all traffic once so many bytes have come that way in all, and calls `action`."""
        self.pending.append((direction, count, action))

    def cut(self):
        while self._sockets:
            hang_up(self._sockets.pop())

    def close(self):
        hang_up(self._listener)
        self._listener.close()
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(self._gateway)
                for end in near, far:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                with self._lock:
                    self._sockets += near, far
                    if self.dead:
                        self.cut()
                for route in (near, far, REQUESTS), (far, near, RESPONSES):
                    threading.Thread(target=self._pump, args=route, daemon=True).start()

    def _pump(self, source, sink, direction):
        with source, suppress(OSError):
            while piece := source.recv(2**16):
                self._count(direction, len(piece))
                sink.sendall(piece)
        hang_up(sink)

    def _count(self, direction, size):
        with self._lock:
            self.passed[direction] += size
            for strike in list(self.pending):
                way, count, action = strike
                if self.passed[way] >= count:
                    action()
                    self.pending.remove(strike)


def hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
