"""Validation beside R, and monitoring beside reading the log. Ours computes every statistic."""
import datetime
import json
import math
import random
import subprocess

from tests.bench.figures import Figure, peak_megabytes, seconds
from tests.bench.footprint import beside_scores
from tests.support.lists import post_list, rows_of
from tests.support.paths import BUILD, ROOT
from tests.support.programs import Daemon, oncorisk

LARGE = 500000
CSV = {"Content-Type": "text/csv"}
INPUTS = "years_quit,vessel_count,nodule_count"


def write_cohort(path, size):
    draw = random.Random(size)
    with open(path, "w") as file:
        print("score,event,days", file=file)
        for _ in range(size):
            risk = draw.gauss(-1.5, 1)
            failure, leaving = 2000 * draw.expovariate(math.exp(risk)), draw.uniform(1, 3650)
            days = math.ceil(min(failure, leaving))
            print(f"{1 / (1 + math.exp(-risk)):.8f},{int(failure < leaving)},{days}", file=file)
    return path


def in_r(task, path, runs):
    """The fastest run's seconds, and its answer."""
    command = ["Rscript", ROOT / "tests/bench/peers/validation.R", task, path]
    return min(tuple(map(float, subprocess.check_output(command).split())) for _ in range(runs))


def beside_r(folder):
    tasks = {
        "auc": ("AUC with DeLong", [], "pROC", 5, lambda ours: ours["auc"]["ci"][0]),
        "concordance": (
            "Harrell's C",
            ["--time", "days"],
            "survival",
            2,
            lambda ours: ours["c_index"]["value"],
        ),
        "bootstrap": (
            "2,000 bootstrap replicates",
            ["--bootstrap", 2000],
            "pROC",
            10,
            lambda ours: ours["auc_bootstrap"]["ci"][0],
        ),
    }
    for size in (1000, 10000, 100000, 1000000):
        path = write_cohort(folder / "cohort.csv", size)
        for task in ["bootstrap"] if size <= 10000 else ["auc", "concordance"]:
            what, options, peer, target, answer_of = tasks[task]
            words = ["evaluate", path, "--outcome", "event", "--score", "score", "--json", *options]
            theirs, answer = in_r(task, path, 1 if task == "bootstrap" else 2)
            ours = answer_of(json.loads(oncorisk(*words).stdout))
            assert abs(ours - answer) < (0.01 if task == "bootstrap" else 1e-8), (
                task,
                ours,
                answer,
            )
            ours = seconds([BUILD / "oncorisk", *words])
            target = None if size == 100000 else target
            yield Figure(f"{what}, {size:,} rows", ours, "s", peer, theirs, target)
    yield Figure("Peak memory of the last", peak_megabytes([BUILD / "oncorisk", *words]), "MB")


def nodules(size):
    draw = random.Random(size).randint
    for number in range(size):
        vessels = draw(0, 25)
        yield f"{size}-{number},{draw(0, 15)},{vessels},{draw(1, 8)},{int(draw(0, 60) < vessels)}\n"


def through_the_daemon(daemon, size):
    api, body = daemon.api, (f"subject,{INPUTS},cancer\n" + "".join(nodules(size))).encode()

    def evaluate():
        reply = api.post("/v1/models/lccm/evaluate?outcome=cancer", body, CSV)
        assert reply.expect(200).json["n"] == size

    def monitor():
        (version,) = api.get("/v1/models/lccm/monitoring").expect(200).json["versions"]
        assert version["outcomes"]["known"] >= size

    yield Figure(f"Scoring and evaluating {size:,} rows by a call", seconds(evaluate, 2), "s")
    today = datetime.datetime.now(datetime.timezone.utc).date()
    scored = zip(rows_of(post_list(api, "lccm", body).expect(200).body), rows_of(body))
    rows = "".join(f"{result['id']},{row['cancer']},{today}\n" for result, row in scored)
    outcomes = f"id,event,date\n{rows}".encode()
    posting = seconds(lambda: api.post("/v1/outcomes", outcomes, CSV).expect(200), 1)
    yield Figure(f"Posting {size:,} outcomes", size / posting, "rows/s")
    printing = seconds(
        ["sqlite3", "-readonly", daemon.data / "oncorisk.db", "SELECT * FROM audit"], 2
    )
    what = f"Monitoring, after {size:,} more"
    yield Figure(what, seconds(monitor, 2), "s", "sqlite3 printing the log", printing)
    if size == LARGE:
        yield from beside_scores(daemon, evaluate, "evaluations")


def run(folder):
    yield from beside_r(folder)
    with Daemon(folder) as daemon:
        for size in (LARGE // 10, LARGE):
            yield from through_the_daemon(daemon, size)
