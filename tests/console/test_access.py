"""Serving the console, signing in, and `make run`."""
import contextlib
import os
import pty
import re
import signal
import subprocess

import pytest
from selenium.webdriver import Keys

from tests.support.client import Client
from tests.support.paths import BUILD, ROOT


def test_every_file_is_public_and_under_a_strict_policy(api):
    files = [path for path in (ROOT / "server/console").iterdir() if path.suffix in (".js", ".css")]
    for target in ["/", *(f"/console/{path.name}" for path in files)]:
        headers = Client(api.url).get(target).expect(200).headers
        policy = headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "trusted-types 'none'" in policy and "unsafe" not in policy
        assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("no-referrer", "no-store")
    Client(api.url).get("/console/jsconfig.json").expect(404)


def test_signing_in_and_out(api, blank_page):
    page = blank_page
    page.driver.get(api.url)
    page.type("API key", "wrong" + Keys.ENTER)
    page.until(lambda: page.count("[role=alert]"), "a refusal")
    page.check("sign-in")
    page.type("API key", f" {api.key} {Keys.ENTER}")
    page.see("Score a patient")
    page.driver.refresh()
    page.press("Sign out")
    page.find("input", "API key")
    assert page.run("return [sessionStorage.length, localStorage.length]") == [0, 0]


def test_a_key_in_a_link_is_dropped_under_any_other_host_name(api, blank_page):
    # Chromium resolves every name under localhost to this machine.
    address = api.url.replace("127.0.0.1", "clinic.localhost")
    blank_page.driver.get(f"{address}/#key={api.key}")
    blank_page.find("input", "API key")
    assert blank_page.driver.current_url == f"{address}/"


def test_a_key_sees_only_what_its_roles_allow(api, blank_page):
    for role, sections in [
        ("score", "Score Lists Models Audit"),
        ("audit", "Models Audit"),
        ("admin", "Models Keys"),
        ("metrics", ""),
    ]:
        blank_page.sign_in(api.new_client(role, role))
        assert blank_page.text("#sections a").split() == sections.split()
        assert blank_page.count("[role=alert]") == 0


@contextlib.contextmanager
def make_run(folder, open_output):
    """Yields what it printed, and then presses Ctrl-C."""
    reading, writing = open_output()
    command = [ROOT / "tools/run.sh", BUILD, folder / "data", "127.0.0.1:0"]
    process = subprocess.Popen(command, stdout=writing, stderr=writing, start_new_session=True)
    os.close(writing)
    with open(reading) as output:
        try:
            printed = ""
            while "Ctrl-C" not in printed:
                printed += next(output)
            yield printed
        finally:
            os.killpg(process.pid, signal.SIGINT)
            process.wait(timeout=60)


@pytest.mark.parametrize("open_output", [pty.openpty, os.pipe], ids=["terminal", "log"])
def test_the_printed_address_scores_a_patient(blank_page, tmp_path, open_output):
    page = blank_page
    with make_run(tmp_path, open_output) as printed:
        page.driver.get(re.search(r"Open the console:\s+(\S+)", printed)[1])
        page.press("Score an example patient")
        page.see("people with these answers")
        key = page.run("return Object.values(sessionStorage)[0]")
        requested = page.run("return performance.getEntriesByType('resource').map((e) => e.name)")
        assert not any(key in address for address in [page.driver.current_url, *requested])
    admin_key = (tmp_path / "data/admin.key").read_text().strip()
    assert admin_key not in printed and (key in printed) == (open_output is pty.openpty)

    with make_run(tmp_path, open_output) as printed:
        url = re.search(r"running at (\S+)/", printed)[1]
        Client(url, key).get("/v1/keys/current").expect(401)
