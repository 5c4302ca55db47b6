"""Verifying, searching, exporting and erasing, in a log of 100,000 entries and of a million."""
import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.bench.baseline import SCORE_BODY, SCORE_PATH
from tests.bench.figures import Figure, seconds
from tests.bench.load import wrk
from tests.support.client import Client
from tests.support.paths import BUILD
from tests.support.programs import Daemon, wait_until
from tests.support.records import GENERATION, select

MEGABYTE = 1e6


def fill(daemon, first, last):
    rows = (f"p{i},{i % 15},{i % 23},{1 + i % 4}\n" for i in range(first, last))
    body = "subject,years_quit,vessel_count,nodule_count\n" + "".join(rows)
    daemon.api.post("/v1/models/lccm/batch", body.encode(), {"Content-Type": "text/csv"}).expect(
        200
    )
    buckets = daemon.api.entry_count() // GENERATION * 64
    wait_until(lambda: select(daemon, "SELECT count(*) FROM subjects") == [(buckets,)])


def peak_megabytes(command):
    """Through GNU time, since a child's own figure starts at its parent's size."""
    done = subprocess.run(["time", "-f", "%M", *command], check=True, capture_output=True)
    return int(done.stderr.split()[-1]) * 1024 / MEGABYTE


def at_rest(daemon, verify, size):
    api, database = Client(daemon.url, daemon.key, checked=False), daemon.data / "oncorisk.db"
    shell = ["sqlite3", "-readonly", database]
    printing = seconds([*shell, "SELECT * FROM audit"])
    yield Figure(
        f"Verify {size:,} entries", seconds(verify), "s", "sqlite3 printing them", printing, 1 / 3
    )
    yield Figure("Its peak memory", peak_megabytes(verify), "MB", at_most=25)

    def search():
        assert len(api.post("/v1/scores/search", {"subject": "p777"}).json["scores"]) == 1

    def erase():
        api.post("/v1/erasures", {"client": "admin", "subject": f"p{size // 2}"}).expect(200)

    scanning = seconds([*shell, "SELECT number FROM audit WHERE subject = x'00'"]) * 1000
    yield Figure(
        f"Find a subject in {size:,}",
        seconds(search, 9) * 1000,
        "ms",
        "sqlite3 scanning",
        scanning,
        1,
    )
    yield Figure(f"Erase a subject from {size:,}", seconds(erase, 1) * 1000, "ms", at_most=250)


def beside_scores(daemon, verify):
    def score():
        return wrk(daemon.url + SCORE_PATH, daemon.key, SCORE_BODY, duration=4)

    def verify_until_stopped():
        while not stop.is_set():
            seconds(verify, 1)

    idle, stop = score(), threading.Event()
    log = daemon.data / "oncorisk.db-wal"
    with ThreadPoolExecutor() as pool:
        verifying, scoring, longest = pool.submit(verify_until_stopped), pool.submit(score), 0
        while not scoring.done():
            longest = max(longest, os.path.getsize(log))
            stop.wait(0.02)
        stop.set()
    verifying.result()
    yield Figure(
        "Scores' p99 while verifying", scoring.result().p99_ms, "ms", "idle", idle.p99_ms, 1 / 3
    )
    yield Figure("The write-ahead log meanwhile", longest / MEGABYTE, "MB", at_most=32)


def exporting(daemon, folder):
    path, count = folder / "log.ndjson", daemon.api.entry_count()
    curl = ["curl", "-sSf", "-H", f"Authorization: Bearer {daemon.key}", "-o", path]
    yield Figure(
        "Export", count / seconds([*curl, f"{daemon.url}/v1/audit/export"], 1), "entries/s"
    )
    verify = [BUILD / "oncorisk", "audit", "verify", "--export", path]
    yield Figure("Verify an export", count / seconds(verify, 1), "entries/s")


def run(folder):
    with Daemon(folder) as daemon:
        verify = [BUILD / "oncorisk", "audit", "verify", "--data", daemon.data]
        for first, size in ((0, 100_000), (100_000, 1_000_000)):
            fill(daemon, first, size)
            yield from at_rest(daemon, verify, size)
        yield from exporting(daemon, folder)
        yield from beside_scores(daemon, verify)
