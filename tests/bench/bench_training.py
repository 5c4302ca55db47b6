"""The fitters beside R and scikit-learn, and the commands that use them beside R."""
import subprocess

import numpy
import pandas
from sklearn.linear_model import LogisticRegression

from tests.bench.figures import Figure, peak_megabytes, seconds
from tests.support.omics import Study
from tests.support.paths import BUILD, ROOT

PEERS = {"logistic": "glm", "multinomial": "nnet::multinom", "cox": "coxph"}


def write_cohort(path, family, rows, columns):
    """Predictors that share a common factor, as clinical ones do."""
    draw = numpy.random.default_rng(rows)
    x = (draw.normal(size=(rows, columns)) + 0.5 * draw.normal(size=(rows, 1))).round(3)
    cohort = pandas.DataFrame(x, columns=[f"x{j}" for j in range(columns)])
    classes = 4 if family == "multinomial" else 2
    linear = x @ draw.normal(0, columns**-0.5, (columns, classes))
    if family == "cox":
        failure = 2000 * draw.exponential(numpy.exp(-linear[:, 0]))
        leaving = draw.uniform(1, 3650, rows)
        cohort["days"] = numpy.ceil(numpy.minimum(failure, leaving)).astype(int)
        cohort["y"] = (failure < leaving).astype(int)
    else:
        cohort["y"] = (linear + draw.gumbel(size=linear.shape)).argmax(axis=1)
    cohort.to_csv(path, index=False)
    return x, cohort["y"].to_numpy()


def numbers_from(*command):
    return [float(word) for word in subprocess.check_output(command).split()]


def in_scikit_learn(x, y, answer):
    """Its fastest solver at its default tolerance. It gives no covariance."""
    times = []
    for solver in ["lbfgs", "newton-cholesky"] if y.max() == 1 else ["lbfgs"]:
        model = LogisticRegression(penalty=None, solver=solver, max_iter=1000)
        times.append(seconds(lambda: model.fit(x, y), runs=2))
        last = model.coef_[-1, -1] - (model.coef_[0, -1] if y.max() > 1 else 0)
        assert abs(last - answer) < 1e-2, (solver, last, answer)
    return min(times)


def commands(family, path, columns, size, in_r):
    words = [BUILD / "oncorisk", "train", family, path, "--outcome", "y", "--predictors"]
    words += [",".join(f"x{j}" for j in range(columns))]
    words += ["--time", "days"] if family == "cox" else []
    ours = seconds([*words, "--folds", "0"])
    yield Figure(f"train {family}, file to artefact, {size}", ours, "s", PEERS[family], in_r, 3)
    yield Figure("The same with ten folds", seconds(words, runs=1), "s")
    yield Figure("Its peak memory", peak_megabytes(words), "MB")


def compare(folder, family, rows, columns, beside_r=True):
    path, size = folder / "cohort.csv", f"{rows:,} × {columns}"
    x, y = write_cohort(path, family, rows, columns)
    ours, answer = numbers_from(BUILD / "time-fit", family, path)
    what = f"{family.capitalize()} fit with covariance, {size}"
    if family != "cox":
        yield Figure(what, ours, "s", "scikit-learn", in_scikit_learn(x, y, answer), 1)
    if not beside_r:
        return
    fitting, theirs, reading = numbers_from(
        "Rscript", ROOT / "tests/bench/peers/fits.R", family, path
    )
    assert abs(answer - theirs) < (1e-3 if family == "multinomial" else 1e-6), (answer, theirs)
    yield Figure(what, ours, "s", PEERS[family], fitting, 3)
    if family != "multinomial":
        yield from commands(family, path, columns, size, reading + fitting)


def run(folder):
    for scale in (1, 10):
        yield from compare(folder, "logistic", 100000 * scale, 20)
        yield from compare(folder, "multinomial", 3786 * scale, 90, beside_r=scale == 1)
        yield from compare(folder, "cox", 100000 * scale, 9)
        for trainer, people in (("refit", 10000 * scale), ("grs", 1900 * scale)):
            study = Study.simulate(trainer, folder / f"{trainer}-{scale}", "--people", people)
            ours = seconds(study.train, runs=1)
            yield Figure(f"train {trainer} with ten folds, {people:,} people", ours, "s")
