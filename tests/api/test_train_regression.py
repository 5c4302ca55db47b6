"""train logistic and train cox, from a table to a served model."""
import hashlib
import json
import math
import random
import re
import statistics

import pytest

from tests.support.omics import Study, write_rows
from tests.support.paths import shared
from tests.support.programs import CANARY, oncorisk
from tests.support.training import (
    IN_R,
    assert_serves_predictions,
    assert_weights,
    close_to,
    cross_validated,
    with_interval,
)


@pytest.fixture
def screened(tmp_path):
    return Study.simulate("logistic", tmp_path / "logistic")


@pytest.fixture
def followed(tmp_path):
    return Study.simulate("cox", tmp_path / "cox")


def first_person(study, artefact):
    """The simulated cells as JSON would have them."""
    words = {"yes": "true", "no": "false"}
    row = study.rows("cohort.csv")[0]
    return {
        name: row[name]
        if kind["type"] == "category"
        else json.loads(words.get(row[name], row[name]))
        for name, kind in artefact["inputs"].items()
    }


def test_logistic_agrees_with_glm_and_is_served_with_its_interval(screened, daemon, tmp_path):
    artefact = screened.train("--predictions", tmp_path / "own.csv")
    assert_weights(artefact, IN_R["logistic"])
    assert [term["name"] for term in artefact["terms"]] == [
        *("age", "sex=male", "pack_years", "lung_disease", "setting=rural", "setting=town")
    ]
    assert_serves_predictions(
        daemon.api, artefact, screened.folder / "cohort.csv", tmp_path / "own.csv"
    )
    reply = daemon.api.score("local-logistic", first_person(screened, artefact))
    assert with_interval(reply, "probability") == close_to(IN_R["logistic"]["first_row"])


def test_cox_agrees_with_coxph_and_survfit(followed, daemon, tmp_path):
    artefact = followed.train("--predictions", tmp_path / "own.csv")
    assert_weights(artefact, IN_R["cox"])
    apparent = artefact["about"]["training"]["performance"]["apparent"]["value"]
    assert apparent == close_to(IN_R["cox"]["c"])
    assert_serves_predictions(
        daemon.api, artefact, followed.folder / "cohort.csv", tmp_path / "own.csv"
    )
    person = first_person(followed, artefact)
    reply = daemon.api.score("local-cox", person)
    for years, in_r in zip((1, 3, 5), IN_R["cox"]["first_row"]):
        assert with_interval(reply, f"survival_{years}y") == close_to(in_r)
    unseen = daemon.api.try_score("local-cox", {**person, "stage": "IV"})
    assert unseen.status == 422 and b"trained on nobody whose stage" in unseen.body


def test_the_artefact_records_how_it_was_made(screened):
    screened.words.remove("--synthetic")
    artefact = screened.train("--seed", 7)
    training = artefact["about"]["training"]
    digest = hashlib.sha256((screened.folder / "cohort.csv").read_bytes()).hexdigest()
    assert (artefact["about"]["evidence"], training["seed"]) == ("local", 7)
    assert training["data_sha256"] == {"cohort": digest}
    assert (training["folds"], training["settings"]["select"]) == (10, 0.05)
    assert not training["selection"]["height_cm"]["kept"]
    assert artefact["outputs"]["probability"]["type"] == "case_control_score"


def test_the_seed_alone_decides_the_result(screened):
    one, many = (screened.train("--bootstrap", 10, "--threads", threads) for threads in (1, 3))
    assert one == many
    assert cross_validated(screened.train("--seed", 2)) != cross_validated(one)


def test_prevalence_moves_the_intercept_by_equation_3(screened):
    plain, corrected = screened.train(), screened.train("--prevalence", 0.000497, "--horizon", 1)
    cases = plain["about"]["training"]["events"]
    offset = math.log(cases * (1 - 0.000497) / ((1200 - cases) * 0.000497))
    assert corrected["intercept"] == pytest.approx(plain["intercept"] - offset, abs=1e-12)
    assert corrected["terms"] == plain["terms"]
    assert corrected["outputs"]["probability"]["type"] == "absolute_risk"


def test_bins_and_coded_categories_are_served_as_trained(screened, daemon, tmp_path):
    screened.edit("cohort.csv", lambda row: {"setting": len(row["setting"]) * 10})
    options = ["--bins", "pack_years=1,20", "--categorical", "setting", "--select", 0]
    artefact = screened.train(*options, "--predictions", tmp_path / "own.csv")
    names = {term["name"] for term in artefact["terms"]}
    assert {"1<=pack_years<20", "pack_years>=20", "setting=50"} < names
    assert_serves_predictions(
        daemon.api, artefact, screened.folder / "cohort.csv", tmp_path / "own.csv"
    )


@pytest.mark.parametrize("trainer", [["logistic"], ["cox", "--time", "months"]])
def test_selection_from_noise_is_seen_through(trainer, tmp_path):
    names = [f"x{i}" for i in range(16)]
    results = []
    for seed in range(6):
        draw = random.Random(seed)
        rows = [
            {"y": i % 2, "months": draw.randint(1, 90)}
            | {name: round(draw.gauss(0, 1), 3) for name in names}
            for i in range(160)
        ]
        write_rows(tmp_path / "noise.csv", rows)
        options = ["--outcome", "y", "--predictors", ",".join(names), "--select", 0.3]
        done = oncorisk("train", *trainer, tmp_path / "noise.csv", *options, "--bootstrap", 8)
        results.append(json.loads(done.stdout)["about"]["training"]["performance"])
    apparent = statistics.mean(result["apparent"]["value"] for result in results)
    held_out = statistics.mean(result["cross_validated"]["value"] for result in results)
    corrected = statistics.mean(result["bootstrap_corrected"] for result in results)
    assert apparent > 0.6 and abs(held_out - 0.5) < 0.04 and corrected < apparent - 0.04


@pytest.mark.parametrize(
    "change, words",
    [
        (lambda row: {"height_cm": 150 + 30 * int(row["cancer"])}, ["height_cm", "separat"]),
        (lambda row: {"height_cm": 100 + int(row["age"])}, ["height_cm", "collinear"]),
        (lambda row: {"height_cm": 170}, ["height_cm", "same value"]),
        (lambda row: {"cancer": int(row["subject"] < "P000005")}, ["too few events", "cancer"]),
        (lambda row: {"cancer": int(row["cancer"]) + 1}, ["column cancer", "--case"]),
        (lambda row: {"setting": row["subject"]}, ["setting", "identifier"]),
        (lambda row: {"setting": "twon"} if row["subject"] == "P000009" else {}, ["setting=twon"]),
        (lambda row: {"height_cm": row["height_cm"][:2] + " dm"}, ["height_cm", "a unit"]),
        (
            lambda row: {"setting": "town"} if row["setting"] + row["cancer"] == "city1" else {},
            ["'setting' separates", "nobody in its reference group (city)"],
        ),
        (lambda row: {"age": ""}, ["no row is complete", "age"]),
        (lambda row: {"age": CANARY} if row["subject"] == "P000009" else {}, ["line 10", "age"]),
    ],
)
def test_bad_data_are_refused_by_name(screened, change, words):
    screened.edit("cohort.csv", change)
    message = screened.refusal("--select", 0)
    assert all(word in message for word in words) and CANARY not in message, message


def test_categories_with_apostrophes_are_served_as_trained(screened, daemon, tmp_path):
    answers = {"city": "Don't know", "town": "'s-Hertogenbosch", "rural": "Hills'"}
    screened.edit("cohort.csv", lambda row: {"setting": answers[row["setting"]]})
    artefact = screened.train("--predictions", tmp_path / "own.csv")
    assert "setting == 'Don''t know'" in [term["value"] for term in artefact["terms"]]
    assert_serves_predictions(
        daemon.api, artefact, screened.folder / "cohort.csv", tmp_path / "own.csv"
    )


def test_predictors_may_be_named_like_results(followed, daemon, tmp_path):
    names = {"probability": "marker", "survival_1y": "age", "band": "sex"}
    followed.edit("cohort.csv", lambda row: {new: row[old] for new, old in names.items()})
    options = ["--predictors", ",".join(names), "--cuts", 0.5]
    artefact = followed.train(*options, "--predictions", tmp_path / "own.csv")
    assert list(artefact["inputs"]) == [f"input_{name}" for name in names]
    assert_serves_predictions(
        daemon.api, artefact, followed.folder / "cohort.csv", tmp_path / "own.csv"
    )


def test_an_odds_ratio_that_overflows_is_not_printed_as_a_number(screened):
    screened.edit("cohort.csv", lambda row: {"mol_per_l": float(row["pack_years"]) * 1e-9})
    summary = oncorisk(*screened.arguments("--predictors", "mol_per_l")).stderr
    assert "use a smaller unit" in summary and "nan" not in summary


def test_the_summary_lines_up_names_with_accents(screened):
    screened.edit("cohort.csv", lambda row: {"größe": row["height_cm"]})
    lines = oncorisk(*screened.arguments("--predictors", "age,größe", "--select", 0)).stderr
    assert len({re.match(r"\S+ +\S+", line).end() for line in lines.splitlines()[2:4]}) == 1


def test_follow_up_must_be_plain_and_long_enough(followed):
    assert "nobody was followed that long" in followed.refusal("--years", "5,30")
    followed.edit("cohort.csv", lambda row: {"time": row["months"]})
    assert "--time-unit" in followed.refusal("--time", "time")
    followed.edit("cohort.csv", lambda row: {"months": -1})
    assert "line 2, column months" in followed.refusal()


def test_incomplete_rows_are_counted_and_the_data_are_never_overwritten(screened):
    screened.edit("cohort.csv", lambda row: {"age": 999} if row["subject"] < "P000013" else {})
    assert "line 2, column age: must be a number from 18" in screened.refusal()
    about = screened.train("--missing", 999)["about"]
    assert (about["training"]["rows"], about["training"]["rows_left_out"]) == (1188, 12)
    assert "12 lack age" in about["notes"][0]
    before = (screened.folder / "cohort.csv").read_bytes()
    for option in ("-o", "--predictions"):
        assert "would overwrite" in screened.refusal("--missing", 999, option, "cohort.csv")
    assert (screened.folder / "cohort.csv").read_bytes() == before


@pytest.mark.parametrize(
    "name, weights",
    [
        ("luad_log2fpkm", [0.267, -0.014, -0.092, 0.234, -0.162, 0.154, 0.091, 0.012, 0.352]),
        ("lusc_log2uq", [-0.026, -0.079, 0.036, 0.229, -0.169, -0.078, -0.058, 0.016, 0.237]),
    ],
)
def test_tcga_refits_match_r(name, weights):
    data = [shared(f"data/lcpi/tcga_{name}.csv"), "--outcome", "event", "--time", "time_days"]
    predictors = "VANGL1,GNAI3,CTSB,ANKRD11,ITPKB,KIAA0101,PLOD2,age,stage_code"
    for words in (
        ["cox", *data, "--predictors", predictors],
        ["refit", "lcpi", *data, "--set", "platform=other"],
    ):
        artefact = json.loads(oncorisk("train", *words).stdout)
        assert [term["weight"] for term in artefact["terms"]] == pytest.approx(weights, abs=5e-4)
