"""Impact reports and recalls over a log of 100,000 results and of a million."""
import json
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.bench.baseline import SCORE_BODY, SCORE_PATH
from tests.bench.figures import Figure, seconds
from tests.bench.load import wrk
from tests.support.artefacts import shipped
from tests.support.programs import Daemon, wait_until
from tests.support.records import GENERATION, select

MEGABYTE = 1e6
VERSIONS = "/v1/models/lccm/versions"


def fill(daemon, first, last):
    draw = random.Random(first).randint
    rows = (f"p{i},{draw(0, 15)},{draw(0, 25)},{draw(1, 8)}\n" for i in range(first, last))
    body = "subject,years_quit,vessel_count,nodule_count\n" + "".join(rows)
    csv = {"Content-Type": "text/csv"}
    daemon.api.post("/v1/models/lccm/batch", body.encode(), csv).expect(200)
    buckets = daemon.api.entry_count() // GENERATION * 64
    wait_until(lambda: select(daemon, "SELECT count(*) FROM subjects") == [(buckets,)])


def erratum():
    artefact = shipped("lccm")
    artefact["terms"][1]["weight"] = 0.292
    artefact["checks"] = artefact["checks"][:1]
    return artefact


def at_rest(daemon, size):
    def impact():
        assert daemon.api.post(f"{VERSIONS}/2/impact").json["replayed"] == size

    def command():
        assert json.loads(daemon.command("models", "impact", "lccm", 2, "--json").stdout)["changed"]

    def recall():
        daemon.command("models", "recall", "lccm", 1, "--to", 2, "--json")

    printing = seconds(["sqlite3", "-readonly", daemon.data / "oncorisk.db", "SELECT * FROM audit"])
    daemon.restart()  # so that the peak of memory is the reports' own
    for what, work in [
        ("Impact report", impact),
        ("The same by the command,", command),
        ("Recall by the command", recall),
    ]:
        ours = seconds(work, 2)
        yield Figure(f"{what} on {size:,}", ours, "s", "sqlite3 printing them", printing, 1 / 3)
    peak = daemon.status_field("VmHWM") * 1024 / MEGABYTE
    yield Figure("The daemon's peak memory meanwhile", peak, "MB", at_most=64)


def beside_scores(daemon):
    def score():
        return wrk(daemon.url + SCORE_PATH, daemon.key, SCORE_BODY, duration=4)

    def report_until_stopped():
        while not stop.is_set():
            daemon.api.post(f"{VERSIONS}/2/impact").expect(200)

    idle, stop = score(), threading.Event()
    log = daemon.data / "oncorisk.db-wal"
    with ThreadPoolExecutor() as pool:
        reporting, scoring, longest = pool.submit(report_until_stopped), pool.submit(score), 0
        while not scoring.done():
            longest = max(longest, os.path.getsize(log))
            stop.wait(0.02)
        stop.set()
    reporting.result()
    busy = scoring.result()
    yield Figure("Scores' p99 during a report", busy.p99_ms, "ms", "idle", idle.p99_ms, 1 / 3)
    yield Figure("The write-ahead log meanwhile", longest / MEGABYTE, "MB", at_most=32)


def run(folder):
    with Daemon(folder) as daemon:
        daemon.api.upload(erratum()).expect(201)
        for first, size in ((0, 100_000), (100_000, 1_000_000)):
            fill(daemon, first, size)
            yield from at_rest(daemon, size)
        yield from beside_scores(daemon)
