import re
from contextlib import closing

import google.auth
import pytest

from cluster import local_cluster
from relay import Relay
from session import local_spark


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with local_spark(tmp_path_factory.mktemp("spark"), "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC") as session:
        yield session


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture
def relay(cluster):
    with closing(Relay(cluster.address)) as running:
        yield running
        assert not running.pending, "the job ended before the test had struck"


@pytest.fixture
def table(request):
    """A name that no other test uses."""
    return re.sub(r"\W", "_", request.node.name)[-40:]


@pytest.fixture(autouse=True)
def _no_google_credentials(monkeypatch):
    monkeypatch.setattr(google.auth, "default", lambda *_, **__: pytest.fail("it looked for Google's credentials"))
