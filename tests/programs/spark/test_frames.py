import itertools

import pytest

import direct
from relay import RESPONSES
from tabletop_spark import Tabletop
from tabletop_spark.connection import GatewayError
from tabletop_spark.key_range import KeyRange

pytestmark = pytest.mark.usefixtures("spark")

KEYS = ["a", "ab", "b", "c", "cd", "d", "é"]


@pytest.fixture(scope="module")
def letters(cluster):
    """The options that name a table of three tablets."""
    cluster.create("letters", ["f", "g"], [b"b", b"d"])
    cluster.write("letters", [(key.encode(), "f", b"q", key.upper().encode()) for key in KEYS])
    cluster.write("letters", [(b"a", "f", b"q2", b"\xff"), (b"b", "g", b"", bytes(400_000))])
    return {"gateway": cluster.address, "table": "letters"}


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ({}, [["a", "ab"], ["b", "c", "cd"], ["d", "é"]]),
        ({"start": "ab", "end": "cd"}, [["ab"], ["b", "c"]]),
        ({"start": "b", "end": "d"}, [["b", "c", "cd"]]),
        ({"prefix": "c", "start": "ca"}, [["cd"]]),
        ({"prefix": "é"}, [["é"]]),
        ({"prefix": "a", "start": "c"}, [[]]),
        ({"start": "c", "end": "c"}, [[]]),
    ],
)
def test_each_tablet_in_the_range_is_a_partition(letters, bounds, expected):
    assert [[key for (key,) in rows] for rows in direct.partitions("row_key string", **letters, **bounds)] == expected


def test_cutting_a_prefix_s_range_leaves_each_of_its_keys_in_one_part():
    keys = [bytes(key) for length in range(4) for key in itertools.product(b"\x00a\xff", repeat=length)]
    for prefix, cuts in itertools.product(keys, [[], keys, keys[::3]]):
        parts = KeyRange.of_prefix(prefix).cut(cuts)
        for key in keys:
            assert sum(part.start <= key and (not part.end or key < part.end) for part in parts) == key.startswith(
                prefix
            )


def test_other_columns_and_rows_do_not_leave_the_cluster(letters, relay):
    through = {**letters, "gateway": relay.address}
    assert direct.read("`f:q` string", **through) == [(key.upper(),) for key in KEYS]
    assert len(direct.read("row_key string", **through)) == len(KEYS)
    assert direct.read(None, **through, end="ab") == [(b"a", [(b"q", b"A"), (b"q2", b"\xff")], [])]
    assert relay.passed[RESPONSES] < 10_000


def test_queries_of_one_frame_do_not_affect_each_other(spark, letters):
    frame = spark.read.format("tabletop").schema("row_key string").load(**letters, end="b")
    both = frame.where("row_key < 'ab'").union(frame.where("row_key >= 'ab'")).union(frame)
    assert sorted(key for (key,) in both.collect()) == ["a", "a", "ab", "ab"]


def test_each_type_is_stored_as_the_manual_says_and_a_null_changes_nothing(cluster, table):
    cluster.create(table, ["f", "g"])
    options = {"gateway": cluster.address, "table": table}
    schema = "`f:a:b` string, row_key string, `f:n` bigint, g map<string,binary>"
    direct.write(schema, [("é", "r", -2, {"": b"", "x": None}), (None, "s", None, None)], **options, timestamp="5000")
    direct.write(schema, [("older", "r", None, None)], **options, timestamp="4000")
    assert cluster.read(table) == [
        (b"r", "f", b"a:b", "é".encode()),
        (b"r", "f", b"a:b", b"older"),
        (b"r", "f", b"n", b"\xff" * 7 + b"\xfe"),
        (b"r", "g", b"", b""),
    ]
    assert direct.read(f"{schema}, `g:` string, `g:x` string", **options) == [("é", "r", -2, [("", b"")], "", None)]


@pytest.mark.parametrize(
    ("schema", "options", "error"),
    [
        (None, {"prefx": "a"}, 'unknown option "prefx"; did you mean "prefix"'),
        (None, {"table": ""}, "name a table"),
        (None, {"table": "nothing"}, "NOT_FOUND.*nothing"),
        (None, {"gateway": "localhost"}, '"localhost" is not HOST:PORT'),
        (None, {"start": "b", "end": "a"}, "comes after end"),
        (None, {"retry_seconds": "-1"}, 'retry_seconds: "-1" is not a whole number'),
        (None, {"token_file": "missing"}, "token_file: cannot read missing"),
        (None, {"token_file": __file__}, "must hold only what `tabletopd token add` printed"),
        (None, {"ca_file": __file__}, "holds no certificate"),
        ("key string", {}, "must be named row_key or FAMILY:QUALIFIER"),
        ("`h:q` string", {}, 'no family "h"; it has f, g'),
        ("`f:q` int", {}, "has the type int; use one of string, binary, bigint"),
        ("`f:q` bigint", {}, "of row b'a': a bigint has 8 bytes, and this has 1"),
        ("`f:q2` string", {}, "field \"f:q2\" of row b'a'.*read it as binary"),
    ],
)
def test_a_bad_read_says_why(letters, schema, options, error):
    with pytest.raises((ValueError, GatewayError), match=error):
        direct.read(schema, **{**letters, **options})


@pytest.mark.parametrize(
    ("schema", "row", "options", "error"),
    [
        ("`f:q` string", ("v",), {}, "needs one field named row_key"),
        ("row_key string, `f:q` string", (None, "v"), {}, "row_key is null or empty"),
        ("row_key string, `f:q` string", ("k" * 5000, "v"), {}, "INVALID_ARGUMENT: row b'kkk"),
        ("row_key string, `f:q` string", ("k", "v"), {"prefix": "k"}, 'unknown option "prefix"'),
    ],
    ids=["no key", "null key", "long key", "an option of reads"],
)
def test_a_bad_write_says_why(letters, schema, row, options, error):
    with pytest.raises((ValueError, GatewayError), match=error):
        direct.write(schema, [row], **letters, **options)


def test_a_table_is_never_overwritten(letters):
    source = Tabletop(letters)
    with pytest.raises(ValueError, match="cannot be replaced"):
        source.writer(source.schema(), overwrite=True)
