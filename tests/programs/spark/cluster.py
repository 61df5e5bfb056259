"""Real clusters, and a client of them that shares no code with the connector."""

import json
import os
import random
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import grpc
import psutil
from google.cloud.bigtable_admin_v2 import types as admin
from google.cloud.bigtable_v2 import types as data

TABLETOPD = Path(os.environ.get("TABLETOP_BIN", "build/bin"), "tabletopd").resolve()
INSTANCE = "projects/tabletop/instances/tabletop"


def tabletopd(*arguments):
    return subprocess.run([TABLETOPD, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def running(*arguments):
    with subprocess.Popen([TABLETOPD, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            children = psutil.Process(process.pid).children()
            process.kill()
            while any(map(is_alive, children)):  # They end with it.
                time.sleep(0.01)


class Client:
    def __init__(self, address, authority=None, token=None):
        self.address = address
        self._headers = [("authorization", f"Bearer {token}")] if token else []
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_reconnect_backoff_ms", 500)]
        if authority:
            self._channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(authority), options)
        else:
            self._channel = grpc.insecure_channel(address, options)

    def _call(self, method, request, response_type):
        call = self._channel.unary_stream(f"/google.bigtable.{method}", None, response_type.pb().FromString)
        return list(call(type(request).serialize(request), timeout=120, metadata=self._headers, wait_for_ready=True))

    def create(self, table, families, splits=()):
        """Its families keep every version."""
        request = admin.CreateTableRequest(
            parent=INSTANCE,
            table_id=table,
            table={"column_families": {family: {} for family in families}},
            initial_splits=[{"key": key} for key in splits],
        )
        self._call("admin.v2.BigtableTableAdmin/CreateTable", request, admin.Table)

    def write(self, table, cells, timestamp=1000):
        """Each cell is (row, family, qualifier, value)."""
        request = data.MutateRowsRequest.pb()(table_name=f"{INSTANCE}/tables/{table}")
        for row, family, qualifier, value in cells:
            cell = {"family_name": family, "column_qualifier": qualifier, "timestamp_micros": timestamp, "value": value}
            request.entries.add(row_key=row, mutations=[{"set_cell": cell}])
        responses = self._call("v2.Bigtable/MutateRows", data.MutateRowsRequest.wrap(request), data.MutateRowsResponse)
        assert not [entry for response in responses for entry in response.entries if entry.status.code]

    def read(self, table):
        """Every version of every cell, in the form that `write` takes. Each must be small enough for one chunk."""
        request = data.ReadRowsRequest(table_name=f"{INSTANCE}/tables/{table}")
        cells, row, family, qualifier = [], None, None, None
        for response in self._call("v2.Bigtable/ReadRows", request, data.ReadRowsResponse):
            for chunk in response.chunks:
                assert not chunk.value_size
                row = chunk.row_key or row
                family = chunk.family_name.value or family
                qualifier = chunk.qualifier.value if chunk.HasField("qualifier") else qualifier
                cells.append((row, family, qualifier, chunk.value))
        return cells


class LocalCluster(Client):
    """One that `tabletopd up` runs."""

    def __init__(self, directory, process):
        super().__init__(process.stdout.readline().strip().removeprefix("export BIGTABLE_EMULATOR_HOST="))
        self._directory = directory
        self._process = psutil.Process(process.pid)

    def kill_busiest_tablet_server(self):
        status = subprocess.run([TABLETOPD, "status", "--json", "--dir", self._directory], capture_output=True)
        machine = max(json.loads(status.stdout)["processes"], key=lambda process: process["tablets"])["machine"]
        [victim] = [child for child in self._process.children() if {machine, "tablet-server"} <= set(child.cmdline())]
        victim.kill()

    def recoveries(self):
        """How many times a tablet has been recovered from a dead server's log."""
        return sum(
            log.read_text().count('"recovered":true') for log in self._directory.glob("logs/*-tablet-server.log")
        )


@contextmanager
def local_cluster(directory):
    with running("up", "--dir", directory, "--port", "0") as process:
        yield LocalCluster(directory, process)


def free_ports(count):
    """The first of so many, which lie below those of `tabletopd up` and of outgoing connections."""
    while True:
        first = random.randrange(2048, 9000)
        with suppress(OSError):
            for port in range(first, first + count):
                socket.create_server(("127.0.0.1", port)).close()
            return first


@contextmanager
def secure_cluster(directory):
    """Three machines on loopback, with TLS. Gives the cluster's file, and its gateways' addresses."""
    first = free_ports(60)
    ports = {name: first + 20 * number for number, name in enumerate("abc")}
    config = directory / "cluster.toml"
    machine = '[[machine]]\nname = "{}"\naddress = "localhost"\nport = {}\ngateway_port = {}\n'
    config.write_text("tls = true\n" + "".join(machine.format(name, port, port + 16) for name, port in ports.items()))
    tabletopd("init", "--config", config)
    with ExitStack() as nodes:
        for name in ports:
            nodes.enter_context(running("node", "--config", config, "--machine", name))
        yield config, [f"localhost:{port + 16}" for port in ports.values()]
