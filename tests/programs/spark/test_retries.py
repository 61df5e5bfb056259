import random

import pytest

import direct
from relay import REQUESTS, RESPONSES
from tabletop_spark.api import MUTATE_ROWS, READ_ROWS, Entry
from tabletop_spark.connection import Connection, GatewayError, Gateways
from tabletop_spark.scan import assemble
from tabletop_spark.writer import mutate

SCHEMA = "row_key binary, `f:a` binary, `f:b` binary"
MEGABYTE = 10**6
ROWS = [(b"%05d" % number, random.Random(number).randbytes(990), b"%d" % number) for number in range(6000)]
CELLS = [cell for key, a, b in ROWS for cell in [(key, "f", b"a", a), (key, "f", b"b", b)]]


@pytest.fixture(scope="module")
def filled(cluster):
    cluster.create("filled", ["f"])
    cluster.write("filled", CELLS)
    return "filled"


def test_a_broken_scan_goes_on_from_its_last_whole_row(spark, relay, filled):
    for megabytes in range(1, 6):
        relay.at(RESPONSES, megabytes * MEGABYTE, relay.cut)
    assert direct.read(SCHEMA, gateway=relay.address, table=filled) == ROWS
    assert relay.passed[RESPONSES] < 12 * MEGABYTE


def test_a_row_that_is_cut_in_the_middle_comes_whole(spark, cluster, relay, table):
    rows = [(key, random.randbytes(MEGABYTE), random.randbytes(2 * MEGABYTE)) for key in (b"1", b"2")]
    cluster.create(table, ["f"])
    direct.write(SCHEMA, rows, gateway=cluster.address, table=table)
    relay.at(RESPONSES, 5 * MEGABYTE, relay.cut)
    assert direct.read(SCHEMA, gateway=relay.address, table=table) == rows


def test_a_broken_write_stores_each_cell_once(spark, cluster, relay, table):
    cluster.create(table, ["f"])
    for megabytes in 1, 3, 5:
        relay.at(REQUESTS, megabytes * MEGABYTE, relay.cut)
    direct.write(SCHEMA, ROWS, gateway=relay.address, table=table)
    assert cluster.read(table) == CELLS


def test_a_task_that_fails_half_way_and_is_run_again_stores_each_cell_once(spark, cluster, relay, filled, table):
    cluster.create(table, ["f"])
    relay.at(REQUESTS, 3 * MEGABYTE, relay.cut)
    rows = spark.read.format("tabletop").load(gateway=cluster.address, table=filled)
    rows.write.format("tabletop").mode("append").save(gateway=relay.address, table=table, retry_seconds=0)
    assert relay.passed[REQUESTS] > 9 * MEGABYTE, "the task did not start again"
    assert cluster.read(table) == CELLS


def test_a_dead_gateway_is_passed_over_and_named_if_it_is_the_only_one(spark, cluster, relay, filled):
    relay.dead = True
    for _ in range(5):
        assert direct.read(SCHEMA, gateway=f"{relay.address},{cluster.address}", table=filled, end="00002") == ROWS[:2]
    with pytest.raises(ConnectionError, match=rf"gave up on {relay.address} after \d+ s: UNAVAILABLE"):
        direct.read(SCHEMA, gateway=relay.address, table=filled, retry_seconds="1")


def test_a_row_that_the_gateway_starts_again_keeps_nothing_of_its_first_try():
    start = {"row_key": b"r", "family_name": {"value": "f"}}
    responses = [
        {"chunks": [{**start, "qualifier": {"value": b"gone"}, "value": b"1"}]},
        {"chunks": [{"qualifier": {"value": b"half"}, "value": b"2", "value_size": 2}]},
        {"chunks": [{"reset_row": True}, {**start, "qualifier": {}, "value": b"3", "commit_row": True}]},
        {"last_scanned_row_key": b"s"},
    ]
    steps = assemble(READ_ROWS.response(**response) for response in responses)
    assert [([row.cells for row in rows], passed) for rows, passed in steps] == [
        ([], b""),
        ([], b""),
        ([{"f": {b"": b"3"}}], b"r"),
        ([], b"s"),
    ]


class Scripted(Connection):
    """Answers each call with the next of `answers`: a status code for each index that it has."""

    def __init__(self, gateway, *answers):
        super().__init__(Gateways((gateway,), authority=None, token=None, retry_seconds=60))
        self.answers = list(answers)
        self.sent = []

    def stream(self, method, request):
        self.sent.append(b"".join(entry.row_key for entry in request.entries))
        entries = [{"index": index, "status": {"code": code}} for index, code in self.answers.pop(0).items()]
        yield MUTATE_ROWS.response(entries=entries)


def test_only_the_entries_that_were_not_acknowledged_are_sent_again(cluster):
    ok, invalid, unavailable = 0, 3, 14
    entries = [Entry(row_key=key) for key in (b"a", b"b", b"c", b"d")]
    with Scripted(cluster.address, {0: ok, 1: unavailable, 3: ok}, {1: ok}, {0: ok}) as connection:
        mutate(connection, "t", entries)
    assert connection.sent == [b"abcd", b"bc", b"b"]

    connection = Scripted(cluster.address, {0: unavailable, 1: invalid})
    with connection, pytest.raises(GatewayError, match="INVALID_ARGUMENT: row b'b'"):
        mutate(connection, "t", entries)
