"""PCA and ComBat beside FactoMineR, scikit-learn and sva, and the two trainers that use them."""
import math
import subprocess
import time

import numpy
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from tests.bench.figures import Figure, peak_megabytes, seconds
from tests.support.omics import Study
from tests.support.paths import BUILD, ROOT

R = ["Rscript", ROOT / "tests/bench/peers/omics.R"]


def timed(*command):
    """The seconds and the one number of its result that a timer prints."""
    return map(float, subprocess.check_output([str(word) for word in command]).split())


def beside_r(what, peer, method, matrix, folder):
    matrix.T.tofile(folder / "matrix")
    arguments = [method, folder / "matrix", *matrix.shape]
    ours, result = timed(BUILD / "time-omics", *arguments)
    if not peer:
        return Figure(what, ours, "s")
    theirs, expected = timed(*R, *arguments)
    assert math.isclose(result, expected, rel_tol=1e-6), (result, expected)
    return Figure(what, ours, "s", peer, theirs, at_least=10)


def components(folder, rng):
    for rows, peer in ((3786, "FactoMineR"), (37860, None)):
        factors = rng.standard_normal((rows, 40)) @ rng.standard_normal((40, 1000))
        matrix = 0.2 * factors + rng.standard_normal((rows, 1000))
        what = f"PCA, 30 components of {rows:,} × 1,000"
        figure = beside_r(what, peer, "pca", matrix, folder)
        if peer:
            yield figure
        # Its default solver here is a randomised approximation; ARPACK is its fastest exact one.
        exact = PCA(30, svd_solver="arpack")
        theirs = seconds(lambda: exact.fit_transform(scale(matrix)), runs=2 if peer else 1)
        yield Figure(what, figure.ours, "s", "scikit-learn", theirs, at_least=1)


def batch_effects(folder, rng):
    shifts = rng.standard_normal((8, 20000))
    matrix = 8 + numpy.tile(shifts, (125, 1)) + rng.standard_normal((1000, 20000))
    yield beside_r("ComBat, 20,000 × 1,000", "sva", "combat", matrix, folder)
    study = Study.simulate("prognostic", folder / "combat", "--people", 800)
    files = [study.folder / "expression.csv", study.folder / "samples.csv"]
    ours = seconds([BUILD / "oncorisk", "combat", files[0], "--samples", files[1], "--tissue=none"])
    theirs, _ = timed(*R, "files", *files, folder / "adjusted.csv")
    yield Figure("`combat`, CSV to CSV, 2,000 × 1,000", ours, "s", "R and sva", theirs, at_least=10)


def training(folder, trainer, people, features, most_seconds=None):
    options = ["--people", people, "--features", features]
    study = Study.simulate(trainer, folder / f"{trainer}-{features}", *options)
    what = f"`train {trainer}`, {people:,} × {features:,}, cross-validated"
    start = time.perf_counter()
    megabytes = peak_megabytes([BUILD / "oncorisk", *study.arguments()])
    yield Figure(what, time.perf_counter() - start, "s", at_most=most_seconds)
    yield Figure(f"{what}: peak memory", megabytes, "MB", at_most=4096)


def run(folder):
    rng = numpy.random.default_rng(1)
    yield from components(folder, rng)
    yield from batch_effects(folder, rng)
    yield from training(folder, "prognostic", 843, 5000)
    yield from training(folder, "prognostic", 843, 54675)
    yield from training(folder, "pathway", 3786, 30000)
