"""train causal: its time as tables grow, and what it recovers of known graphs."""
import shutil
import subprocess

from tests.bench.baseline import PEERS
from tests.bench.figures import Figure, seconds
from tests.support.causal import predictors_of, recovery, simulate, train
from tests.support.paths import BUILD

PEER = "bnlearn's PC-stable skeletons alone"


def bnlearn():
    """The command for the peer, which Debian lacks. None without micromamba to fetch it."""
    home = BUILD / "peers" / "bnlearn"
    if not home.exists() and shutil.which("micromamba"):
        create = ["micromamba", "create", "-qy", "-p", home, "-c", "conda-forge", "r-bnlearn=5.1"]
        subprocess.run(create, check=True, stdout=subprocess.DEVNULL)
    return [home / "bin" / "Rscript", PEERS / "causal_bnlearn.R"] if home.exists() else None


def timings(folder, rows, variables, peer, limit):
    table = simulate(1000, variables, rows).save(folder / "table.csv")
    size, runs = f"{rows:,} rows × {variables} variables", 3 if rows < 1000 else 1
    graph = Figure(f"Causal graph, {size}", seconds(lambda: train(table, "--folds", 0), runs), "s")
    if peer:
        graph.peer, graph.at_least = PEER, 2
        graph.theirs = float(subprocess.check_output([*peer, table]))
    yield graph
    nested = seconds(lambda: train(table), runs)
    yield Figure(f"With nested ten folds, {size}", nested, "s", at_most=limit)


def run(folder):
    peer = bnlearn()
    yield from timings(folder, 92, 30, peer, 3)
    yield from timings(folder, 920, 30, peer, None)
    yield from timings(folder, 5000, 200, None, None)

    precision, recall, blanket_f1 = recovery(folder, range(50))
    worlds = "50 causal simulations"
    yield Figure(f"{worlds}: 1 − adjacency precision", 100 * (1 - precision), "%", at_most=10)
    yield Figure(f"{worlds}: 1 − adjacency recall", 100 * (1 - recall), "%")
    yield Figure(f"{worlds}: 1 − F1 of the blanket", 100 * (1 - blanket_f1), "%", at_most=20)

    noise = (simulate(seed, rows=92, effect=0).save(folder / "noise.csv") for seed in range(100))
    fooled = sum(bool(predictors_of(train(table, "--folds", 0))) for table in noise)
    yield Figure("Tables of noise given a predictor", fooled, "%", at_most=10)
