"""Work over a long audit log: 100,000 results, a million, and ten million."""
import random

from tests.bench.figures import Figure, peak_megabytes, seconds
from tests.bench.footprint import beside_scores, footprint, load_scores, resident_megabytes
from tests.support.artefacts import shipped
from tests.support.client import Client
from tests.support.lists import post_list
from tests.support.paths import BUILD
from tests.support.programs import Daemon, wait_until
from tests.support.records import GENERATION, select

IMPACT = "/v1/models/lccm/versions/2/impact"
MILLION = 1_000_000


def fill(daemon, first, last):
    draw = random.Random(first).randrange
    patients = [f"{draw(16)},{draw(26)},{1 + draw(8)}\n" for _ in range(9973)]
    api = Client(daemon.url, daemon.key, checked=False)
    for start in range(first, last, MILLION):
        rows = (f"p{i},{patients[i % 9973]}" for i in range(start, min(start + MILLION, last)))
        header = "subject,years_quit,vessel_count,nodule_count\n"
        post_list(api, "lccm", header + "".join(rows)).expect(200)
    buckets = api.entry_count() // GENERATION * 64
    wait_until(lambda: select(daemon, "SELECT count(*) FROM subjects") == [(buckets,)])
    daemon.restart()  # so that the peak of memory is not the batch's


def erratum():
    artefact = shipped("lccm")
    artefact["terms"][1]["weight"] = 0.292
    artefact["checks"] = artefact["checks"][:1]
    return artefact


def shell(daemon, query):
    return ["sqlite3", "-readonly", daemon.data / "oncorisk.db", query]


def verify(daemon):
    return [BUILD / "oncorisk", "audit", "verify", "--data", daemon.data]


def whole_log(daemon, size):
    def impact():
        assert daemon.api.post(IMPACT).json["replayed"] == size

    printing = seconds(shell(daemon, "SELECT * FROM audit"))
    for what, work in [
        ("Verify", verify(daemon)),
        ("Impact report", impact),
        ("Impact report, by the command", lambda: daemon.command("models", "impact", "lccm", 2)),
        ("Recall", lambda: daemon.command("models", "recall", "lccm", 1, "--to", 2, "--json")),
    ]:
        ours = seconds(work, 2)
        yield Figure(f"{what}, {size:,} results", ours, "s", "sqlite3 printing", printing, 1 / 3)
    yield Figure(f"Memory to verify {size:,}", peak_megabytes(verify(daemon)), "MB", at_most=25)
    yield Figure(f"Memory to report on {size:,}", resident_megabytes(daemon), "MB", at_most=64)


def one_subject(daemon, size):
    api = Client(daemon.url, daemon.key, checked=False)

    def search():
        assert len(api.post("/v1/scores/search", {"subject": "p777"}).json["scores"]) == 1

    def erase():
        api.post("/v1/erasures", {"client": "admin", "subject": f"p{size - 9}"}).expect(200)

    scan = seconds(shell(daemon, "SELECT number FROM audit WHERE subject = x'00'"), 1) * 1000
    found = seconds(search, 9) * 1000
    yield Figure(f"Find a subject in {size:,}", found, "ms", "sqlite3 scanning", scan, 2)
    yield Figure(f"Erase a subject from {size:,}", seconds(erase, 1) * 1000, "ms", at_most=250)


def export(daemon, path):
    count = daemon.api.entry_count()
    curl = ["curl", "-sSf", "-H", f"Authorization: Bearer {daemon.key}", "-o", path]
    taken = seconds([*curl, f"{daemon.url}/v1/audit/export"], 1)
    yield Figure("Export the log", count / taken, "entries/s")
    taken = seconds([BUILD / "oncorisk", "audit", "verify", "--export", path], 1)
    yield Figure("Verify an export", count / taken, "entries/s")
    path.unlink()


def run(folder):
    with Daemon(folder) as daemon:
        daemon.api.upload(erratum()).expect(201)
        for first, size in ((0, 100_000), (100_000, MILLION)):
            fill(daemon, first, size)
            yield from whole_log(daemon, size)
        yield from one_subject(daemon, MILLION)
        yield from export(daemon, folder / "log.ndjson")
        yield from beside_scores(daemon, lambda: seconds(verify(daemon), 1), "verification")
        yield from beside_scores(daemon, lambda: daemon.api.post(IMPACT).expect(200), "a report")

        fill(daemon, MILLION, 10 * MILLION)
        stored = (daemon.data / "oncorisk.db").stat().st_size / daemon.api.entry_count()
        yield Figure("Disk for each score, index included", stored, "bytes")
        yield from one_subject(daemon, 10 * MILLION)
        yield Figure("Scores, with ten million in the log", load_scores(daemon).rate, "/s")
        yield from footprint(daemon, "with ten million in the log")
