import hypothesis
import pytest

from tests.support.programs import Daemon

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


@pytest.fixture
def api(shared_daemon):
    """The admin's client on a daemon that tests share, for those that leave its models alone."""
    shared_daemon.api.connection().close()  # it may have idled out since the last test
    return shared_daemon.api
