import pytest

import direct
from cluster import Client, secure_cluster, tabletopd
from tabletop_spark.connection import GatewayError
from tabletop_spark.options import OF_READS, Options

pytestmark = pytest.mark.usefixtures("spark")


@pytest.fixture(scope="module")
def users(tmp_path_factory):
    """Each user's options for a table in a cluster with TLS. Ada may read all of it, and Bob only `open`."""
    home = tmp_path_factory.mktemp("secure")
    with secure_cluster(home) as (config, gateways):
        for user in "ada", "bob":
            (home / user).write_text(tabletopd("token", "add", user, "--config", config))
        (home / "eve").write_text("tt_" + "0" * 64)
        authority = home / "certificates/operator/ca.crt"
        client = Client(gateways[0], authority.read_bytes(), (home / "ada").read_text().strip())
        client.create("t", ["open", "secret"], [b"m"])
        client.write("t", [(b"a", "open", b"", b"1"), (b"z", "open", b"", b"2")])
        tabletopd("access", "t", "--family", "secret", "--readers", "ada", "--writers", "ada", "--config", config)
        options = {"gateway": ",".join(gateways), "ca_file": str(authority), "table": "t"}
        yield {user: {**options, "token_file": str(home / user)} for user in ("ada", "bob", "eve")}


def test_a_job_reads_and_writes_over_tls_with_a_token(spark, users):
    rows = spark.read.format("tabletop").schema("row_key string, `open:` string").load(**users["ada"])
    rows.withColumnRenamed("open:", "secret:").write.format("tabletop").mode("append").save(**users["ada"])
    assert direct.partitions("`secret:` string", **users["ada"]) == [[("1",)], [("2",)]]


def test_a_reader_of_some_families_gets_those_and_no_others(users):
    assert direct.read("`open:` string", **users["bob"]) == [("1",), ("2",)]
    with pytest.raises(GatewayError, match=r"PERMISSION_DENIED.*secret"):
        direct.read("`secret:` string", **users["bob"])
    with pytest.raises(GatewayError, match=r"PERMISSION_DENIED.*secret"):
        direct.write("row_key string, `secret:` string", [("a", "3")], **users["bob"])


def test_a_wrong_token_is_refused(users):
    with pytest.raises(GatewayError, match="UNAUTHENTICATED"):
        direct.read(None, **users["eve"])


def test_a_gateway_that_the_authority_did_not_sign_is_refused(users, tmp_path):
    config = tmp_path / "cluster.toml"
    config.write_text("tls = true\n" + "".join(f'[[machine]]\nname = "m{n}"\naddress = "127.0.0.{n}"\n' for n in "123"))
    tabletopd("init", "--config", config)
    other = {"ca_file": str(tmp_path / "certificates/operator/ca.crt"), "retry_seconds": "0"}
    with pytest.raises(ConnectionError, match=r"(?i)certificate.verify.failed"):
        direct.read(None, **{**users["ada"], **other})


def test_a_token_never_leaves_the_machine_in_the_clear(users):
    """This only checks options, and calls nothing."""
    options = Options({"gateway": "gateway.invalid:8086", "token_file": users["ada"]["token_file"]}, OF_READS)
    with pytest.raises(ValueError, match="without TLS"):
        options.gateways()
