"""Follows the manual: each page's `sh` blocks run in order, in an empty folder, on a new daemon."""
import os
import re
import subprocess

import pytest

from tests.support.paths import BUILD, ROOT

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
