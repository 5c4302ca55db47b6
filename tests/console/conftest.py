import pytest

from tests.console.browser import Page, chromium
from tests.support.programs import Daemon


@pytest.fixture(scope="session")
def driver():
    with chromium() as started:
        yield started


@pytest.fixture
def api(tmp_path):
    """The admin's client on a daemon of the test's own."""
    with Daemon(tmp_path / "daemon") as daemon:
        yield daemon.api


@pytest.fixture
def blank_page(driver, tmp_path):
    page = Page(driver, tmp_path)
    yield page
    complaints = page.complaints()
    driver.get("about:blank")
    assert complaints == []


@pytest.fixture
def page(api, blank_page):
    """Signed in with every role."""
    return blank_page.sign_in(api)
