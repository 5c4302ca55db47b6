"""train refit: a shipped model, estimated again on a site's people."""
import json
import math
import random

import pytest

from tests.support.lists import as_csv, rows_of, smokers
from tests.support.omics import Study, read_rows
from tests.support.paths import shared
from tests.support.programs import oncorisk
from tests.support.training import (
    IN_R,
    assert_serves_predictions,
    assert_weights,
    close_to,
    cross_validated,
    with_interval,
)

PARTS = {
    "weights": [],
    "held": ["--keep", "nodule_count"],
    "calibration": ["--only", "calibration"],
    "intercept": ["--only", "intercept"],
}


@pytest.fixture
def nodules(tmp_path):
    return Study.simulate("refit", tmp_path / "refit")


def refit_lcpi(*options):
    data = [shared("data/lcpi/tcga_luad_log2fpkm.csv"), "--outcome", "event", "--time", "time_days"]
    done = oncorisk("train", "refit", "lcpi", *data, "--set", "platform=other", *options)
    return json.loads(done.stdout)


@pytest.mark.parametrize("part", PARTS)
def test_each_part_agrees_with_glm_and_becomes_the_next_version(part, nodules, daemon, tmp_path):
    artefact = nodules.train(*PARTS[part], "--predictions", tmp_path / "own.csv")
    in_r, training = IN_R["refit"][part], artefact["about"]["training"]
    if part in ("weights", "held"):
        assert_weights(artefact, in_r)
    else:
        assert [line["value"] for line in training["calibration"].values()] == close_to(
            in_r["weight"]
        )
        assert [line["se"] for line in training["calibration"].values()] == close_to(in_r["se"])
    assert training["source"]["name"] == "lccm" and "bands" not in artefact
    assert_serves_predictions(
        daemon.api, artefact, nodules.folder / "cohort.csv", tmp_path / "own.csv"
    )
    row = nodules.rows("cohort.csv")[0]
    reply = daemon.api.score(
        "lccm", {term["name"]: int(row[term["name"]]) for term in artefact["terms"]}
    )
    assert with_interval(reply, "probability") == close_to(in_r["first_row"])


def test_a_cut_that_misses_no_case_changes_nothing_else(nodules, tmp_path):
    artefact = nodules.train("--only", "cuts", "--rule", "miss-no-case")
    (tmp_path / "new.json").write_text(json.dumps(artefact))
    old, new = (
        rows_of(oncorisk("score", model, nodules.folder / "cohort.csv").stdout)
        for model in ("lccm", tmp_path / "new.json")
    )
    assert [row["probability"] for row in new] == [row["probability"] for row in old]
    people = list(zip(new, nodules.rows("cohort.csv")))
    lowest = min(float(row["probability"]) for row, person in people if person["cancer"] == "1")
    assert all((row["band"] == "follow-up") == (float(row["probability"]) >= lowest) for row in new)
    assert [warning["code"] for warning in artefact["warnings"]] == ["band_withheld"]


@pytest.mark.parametrize("options", [[], ["--only", "cuts", "--rule", "nearest-corner"]])
def test_outcomes_unrelated_to_the_inputs_give_half(options, nodules):
    outcomes = [row["cancer"] for row in nodules.rows("cohort.csv")]
    random.Random(1).shuffle(outcomes)
    nodules.edit("cohort.csv", lambda row: {"cancer": outcomes.pop()})
    assert cross_validated(nodules.train(*options)) == pytest.approx(0.5, abs=0.06)


def test_a_refit_on_the_sources_own_file_says_that_the_folds_flatter_it(nodules):
    first = nodules.train()
    (nodules.folder / "first.json").write_text(json.dumps(first))
    nodules.words[2] = "first.json"
    assert "same file" not in str(first["about"]["notes"])
    assert "same file" in str(nodules.train()["about"]["notes"])
    nodules.edit("cohort.csv", lambda row: {"cancer": 1 - int(row["cancer"])})
    assert "same file" not in str(nodules.train()["about"]["notes"])


def test_a_screening_threshold_outlives_a_recalibration(daemon, tmp_path):
    draw = random.Random(3)
    people = [{**row, "cancer": int(draw.random() < 0.1)} for row in smokers(400, incomplete=0.1)]
    (tmp_path / "people.csv").write_text(as_csv(people))
    words = ["train", "refit", "plcom2012", tmp_path / "people.csv", "--outcome", "cancer"]
    words += ["--only", "intercept"]
    done = oncorisk(*words, "--representative", "--predictions", tmp_path / "own.csv")
    artefact = json.loads(done.stdout)
    assert artefact["bands"]["of"] == "probability" and "lack an input" in done.stderr
    assert artefact["outputs"]["probability"]["horizon_years"] == 6
    own = read_rows(tmp_path / "own.csv")
    assert sum(float(row["probability"]) - int(row["outcome"]) for row in own) == close_to(0)
    assert_serves_predictions(daemon.api, artefact, tmp_path / "people.csv", tmp_path / "own.csv")
    assert "bands" not in json.loads(oncorisk(*words).stdout)


def test_lcpi_gains_survival_on_the_platform_that_it_was_refitted_on(daemon, tmp_path):
    artefact = refit_lcpi("--only", "calibration", "--predictions", tmp_path / "own.csv")
    training = artefact["about"]["training"]
    assert math.exp(training["calibration"]["slope"]["value"]) == close_to(1.490307)
    assert training["performance"]["source"]["value"] == pytest.approx(0.6329, abs=5e-5)
    cohort = shared("data/lcpi/tcga_luad_log2fpkm.csv")
    assert_serves_predictions(
        daemon.api, artefact, cohort, tmp_path / "own.csv", set="platform=other"
    )
    on_arrays = {**artefact["checks"][0]["inputs"], "platform": "GPL570"}
    assert daemon.api.try_score("lcpi", on_arrays).status == 422


def test_lcpi_tertiles_give_bands_on_that_platform_alone(daemon):
    artefact = refit_lcpi("--only", "cuts", "--rule", "quantiles")
    low, high = artefact["bands"]["cuts"]  # the first scores above R's tertiles
    assert 0 < low - 3.898605 < 0.01 and 0 < high - 4.81801 < 0.01
    daemon.api.publish(artefact)
    inputs = artefact["checks"][0]["inputs"]
    assert daemon.api.score("lcpi", {**inputs, "platform": "other"})["band"] == "high"
    assert daemon.api.score("lcpi", {**inputs, "platform": "GPL570"})["band"] is None


def test_what_cannot_be_refitted_is_refused_with_its_cause(nodules):
    for model, cause in [
        ("glioma-grs5", "genotypes"),
        ("nlst", "criteria"),
        ("spitz", "use --only calibration"),
        ("mayo", "there is no column"),
    ]:
        words = ["train", "refit", model, nodules.folder / "cohort.csv", "--outcome", "cancer"]
        assert cause in oncorisk(*words, status=1).stderr
    assert "not a term" in nodules.refusal("--keep", "age")
    assert "'years_quit' has the same value" in nodules.refusal("--set", "years_quit=2")
    assert "--rule" in oncorisk(*nodules.arguments("--only", "cuts"), status=2).stderr
    nodules.edit("cohort.csv", lambda row: {"vessel_count": -1})
    assert "line 2, column vessel_count" in nodules.refusal()


def test_the_original_artefact_is_never_overwritten(nodules, tmp_path):
    path, text = tmp_path / "local.json", json.dumps(nodules.train())
    path.write_text(text)
    words = ["train", "refit", path, nodules.folder / "cohort.csv", "--outcome", "cancer"]
    assert "-o would overwrite" in oncorisk(*words, "-o", path, status=1).stderr
    assert path.read_text() == text


def test_rows_left_out_are_counted_by_the_reasons_that_apply(nodules):
    first = nodules.rows("cohort.csv")[:3]
    nodules.edit("cohort.csv", lambda row: {"nodule_count": ""} if row in first else {})
    note = nodules.train()["about"]["notes"][0]
    assert note.endswith("rows were left out: 3 lack an input such as nodule_count.")
