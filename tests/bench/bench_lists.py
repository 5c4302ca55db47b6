"""Lists offline beside pandas, and batches over HTTP, audited, beside single scores."""
import json
import random
import subprocess
import sys

import pytest

from tests.bench import baseline
from tests.bench.baseline import PEERS, SCORE_BODY, scores
from tests.bench.figures import Figure, peak_megabytes, seconds
from tests.bench.footprint import beside_scores, resident_megabytes
from tests.bench.load import in_turns
from tests.support.lists import SMOKER, as_csv, rows_of, smokers
from tests.support.paths import BUILD
from tests.support.programs import Daemon, oncorisk

DISTINCT_ROWS = 20_000
# Peak memory at ten million rows may exceed that at 100,000 by this much and still be flat.
FLAT_MB = 10


def nodules(count):
    draw = random.Random(3)
    for _ in range(count):
        yield {
            "subject": "",
            "years_quit": round(draw.uniform(0, 15), 1),
            "vessel_count": draw.randrange(25),
            "nodule_count": draw.randrange(1, 9),
        }


def write_list(path, rows, count):
    """Repeats the rows up to `count`, each time with new subjects."""
    rows = [{**row, "subject": f"@{number:05}"} for number, row in enumerate(rows)]
    if path.suffix == ".csv":
        header, text = as_csv(rows).split("\n", 1)
    else:
        header, text = "", "".join(json.dumps(row) + "\n" for row in rows)
    with open(path, "w") as file:
        file.write(header and header + "\n")
        file.writelines(text.replace("@", f"{turn:03}") for turn in range(count // len(rows)))
    return path


def offline(model, path):
    return peak_megabytes([BUILD / "oncorisk", "score", model, path])


def post(daemon, model, path):
    subprocess.run(
        ["curl", "-sSf", "-X", "POST", "-T", path, "-H", f"Authorization: Bearer {daemon.key}"]
        + [f"{daemon.url}/v1/models/{model}/batch"],
        stdout=subprocess.DEVNULL,
        check=True,
    )


def offline_figures(folder):
    complete = list(smokers(DISTINCT_ROWS))
    path = write_list(folder / "list.csv", complete, DISTINCT_ROWS)
    pandas = [sys.executable, PEERS / "plain_pandas.py", path]
    ours, theirs = (
        [float(row["probability"]) for row in rows_of(text)]
        for text in (oncorisk("score", "plcom2012", path).stdout, subprocess.check_output(pandas))
    )
    assert ours == pytest.approx(theirs, abs=1e-12)
    for count in (100_000, 1_000_000):
        write_list(path, complete, count)
        ours, theirs = seconds(lambda: offline("plcom2012", path), 2), seconds(pandas, 2)
        yield Figure(f"Offline, {count:,} rows", ours, "s", "pandas", theirs, 3)
    write_list(path, smokers(DISTINCT_ROWS, incomplete=0.4), 1_000_000)
    ours = seconds(lambda: offline("plcom2012", path), 1)
    what = "Offline, 1,000,000 rows, 40% with blanks"
    yield Figure(what, ours, "s", "pandas, no bounds", seconds(pandas, 1))


def batch_figures(folder):
    with Daemon(folder) as daemon, baseline.fastify(folder, daemon) as peer:

        def singles(rounds):
            loads = (scores(url, daemon.key) for url in (daemon.url, peer))
            return (load.rate for load in in_turns(*loads, rounds=rounds))

        def batch(model, name, rows, count):
            path = write_list(folder / name, rows, count)
            return count / seconds(lambda: post(daemon, model, path), 1)

        singles(2)  # lets the peer's compiler warm up
        own, theirs = singles(5)
        for name, count in [("a.csv", 100_000), ("a.csv", 1_000_000), ("a.ndjson", 200_000)]:
            what = f"Batch of {count:,} rows, {name[2:].upper()}"
            rate = batch("lccm", name, nodules(DISTINCT_ROWS), count)
            yield Figure(what, rate, "rows/s", "our single scores", own, 5)
            yield Figure(what, rate, "rows/s", "fastify", theirs, 10)
        rate = batch("plcom2012", "a.csv", smokers(DISTINCT_ROWS, incomplete=0.4), 200_000)
        smoker = {**SCORE_BODY, "inputs": SMOKER}
        own = scores(daemon.url, daemon.key, "/v1/models/plcom2012/score", smoker)().rate
        what = "Screening batch of 200,000 rows, 40% with blanks"
        yield Figure(what, rate, "rows/s", "our single scores, no blanks", own)
        own, theirs = singles(15)
        yield Figure("Scores, with two million entries indexed", own, "/s", "fastify", theirs, 2)


def long_list_figures(folder):
    short = write_list(folder / "short.csv", nodules(DISTINCT_ROWS), 100_000)
    long = write_list(folder / "long.csv", nodules(DISTINCT_ROWS), 10_000_000)

    def flat(where, before, after):
        what = f"Peak memory {where} at 10 million rows ({before:.0f} MB at 100,000)"
        return Figure(what, after, "MB", at_most=before + FLAT_MB)

    yield flat("offline", offline("lccm", short), offline("lccm", long))
    daemon = Daemon(folder / "long").start()
    try:
        for _ in range(6):  # so that every worker has had one, and its heap is counted
            post(daemon, "lccm", short)
        before = resident_megabytes(daemon)
        rate = 10_000_000 / seconds(lambda: post(daemon, "lccm", long), 1)
        yield Figure("Batch of 10 million rows", rate, "rows/s")
        yield flat("of the daemon", before, resident_megabytes(daemon))
        yield from beside_scores(daemon, lambda: post(daemon, "lccm", short), "a batch")
    finally:
        daemon.kill()  # a `with` block would go on to verify ten million entries


def run(folder):
    yield from offline_figures(folder)
    yield from batch_figures(folder)
    yield from long_list_figures(folder)
