"""Follows the manual: each page's `sh` blocks run in order, in an empty folder, on a new daemon."""
import os
import re
import subprocess

import pytest

from tests.support import contract
from tests.support.paths import BUILD, ROOT
from tests.support.programs import oncorisk

PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(page):
    return re.findall(r"^```sh\n(.*?)^```", PAGES[page].read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.unsanitized
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_the_commands_of_a_page_work(page, daemon, tmp_path_factory):
    env = {"URL": daemon.url, "KEY": daemon.key, "DATA": str(daemon.data), "no_proxy": "*"}
    done = subprocess.run(
        ["bash", "-exc", "\n".join(blocks(page))],
        cwd=tmp_path_factory.mktemp("reader"),
        env={**os.environ, **env, "PATH": f"{BUILD}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=600,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    # curl exits with 0 on a refusal, unless it is told otherwise.
    refusals = [line for line in done.stdout.splitlines() if "urn:oncorisk:problem:" in line]
    assert not refusals


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_the_links_of_a_page_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", PAGES[page].read_text()):
        name, _, anchor = link.partition("#")
        target = PAGES[page].parent / name if name else PAGES[page]
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def unlisted(page, names, form="`{}`"):
    assert names
    text = PAGES[page].read_text()
    return [name for name in names if not re.search(form.format(re.escape(name)), text)]


def in_source(pattern, files):
    return {name for path in ROOT.glob(files) for name in re.findall(pattern, path.read_text())}


def test_operations_lists_every_flag():
    usage = oncorisk("--help", program="oncoriskd").stdout
    assert unlisted("operations", re.findall(r"(--[a-z-]+) .*\[ONCORISK_", usage), "`{}[ `]") == []


def test_api_lists_every_native_call_and_problem():
    calls = [
        f"{method} {path}".replace("/v1/models/{name}", "M").replace("M/versions/{version}", "V")
        for method, path in contract.OPERATIONS
        if not path.startswith(("/fhir", "/cds-services", "/v2"))
    ]
    assert unlisted("api", calls) == []
    assert unlisted("api", in_source(r'\{\d{3}, "([a-z-]+)"', "server/api/problem.c")) == []


def test_the_audit_log_lists_every_action():
    pattern = r'(?:\.action =|#define ACTION_\w+) "([a-z_]+)"'
    assert unlisted("audit-log", in_source(pattern, "server/**/*.[ch]")) == []
