import hypothesis
import pytest

from tests.support.programs import Daemon
from tests.support.records import select

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def daemon(tmp_path):
    """A daemon of the test's own, for tests that change or count what it stores."""
    with Daemon(tmp_path) as running:
        yield running


@pytest.fixture(scope="session")
def shared_daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("shared")) as running:
        yield running


def versions_of(daemon):
    tables = ("versions", "activations", "withdrawals")
    return [select(daemon, f"SELECT count(*) FROM {table}") for table in tables]


@pytest.fixture
def api(shared_daemon):
    """The admin's client on a daemon that tests share, for those that leave its models alone."""
    shared_daemon.api.connection().close()  # it may have idled out since the last test
    before = versions_of(shared_daemon)
    yield shared_daemon.api
    assert versions_of(shared_daemon) == before, "a test that changes models needs `daemon`"
