"""The shipped clinical models against their papers and other people's programs."""
import csv
import itertools
import json
import statistics

import pytest

from tests.support.artefacts import NODULE, shipped
from tests.support.client import Client
from tests.support.paths import shared
from tests.support.programs import oncorisk

GENES = ["VANGL1", "GNAI3", "CTSB", "ANKRD11", "ITPKB", "KIAA0101", "PLOD2"]
REFERENCED = "plcom2012 bach llp llp-v2 spitz pittsburgh brock-full brock-parsimonious mayo herder"


@pytest.fixture
def quick(api):
    """For thousands of calls of a kind that other tests hold to the contract."""
    return Client(api.url, api.key, checked=False)


def typed(cell):
    try:
        return json.loads(cell)
    except ValueError:
        return cell


def rows(path):
    with open(shared(path)) as file:
        return [{name: typed(cell) for name, cell in row.items()} for row in csv.DictReader(file)]


def codes(reply):
    return [warning["code"] for warning in reply["warnings"]]


@pytest.mark.parametrize("model", REFERENCED.split())
def test_every_reference_row_matches(quick, model):
    for row in rows(f"reference/{model}.csv"):
        expected = row.pop("expected")
        assert quick.score(model, row)["outputs"]["probability"] == pytest.approx(
            expected, abs=1e-9
        )


@pytest.mark.parametrize("model, points", [("bach", 0.06), ("llp", 0.015)])
def test_the_papers_own_examples_match_to_their_rounding(quick, model, points):
    for row in rows(f"reference/published-{model}.csv"):
        expected = row.pop("expected_percent")
        output = "probability" if row.pop("keeps_smoking", True) else "probability_if_quit"
        assert 100 * quick.score(model, row)["outputs"][output] == pytest.approx(
            expected, abs=points
        )


@pytest.mark.parametrize(
    "cohort, count, mean", [("luad_log2fpkm", 469, 4.402763), ("lusc_log2uq", 482, 7.106978)]
)
def test_lcpi_gives_the_tcga_means_and_no_band_off_its_platform(quick, cohort, count, mean):
    replies = [
        quick.score(
            "lcpi", {**{name: row[name] for name in [*GENES, "age", "stage"]}, "platform": "other"}
        )
        for row in rows(f"data/lcpi/tcga_{cohort}.csv")
    ]
    assert len(replies) == count
    assert statistics.mean(r["outputs"]["index"] for r in replies) == pytest.approx(mean, abs=1e-6)
    assert all(r["band"] is None and codes(r) == ["band_withheld"] for r in replies)


@pytest.mark.parametrize(
    "stage, code",
    [("IA2", 0), ("1a", 0), ("ib", 1), ("II", 1), (2, 1), ("Stage IIIA", 3), ("IVB", 3)],
)
def test_lcpi_takes_stage_as_people_write_it(api, stage, code):
    patient = {**shipped("lcpi")["checks"][0]["inputs"], "stage": stage}
    assert api.score("lcpi", patient)["contributions"]["terms"]["stage"] == pytest.approx(
        0.69 * code
    )


@pytest.mark.parametrize("stage", ["I-II", "Stage I - II", "I-IIA", "i-iib"])
def test_lcpi_does_not_take_a_range_of_early_stages_for_stage_three(api, stage):
    patient = {**shipped("lcpi")["checks"][0]["inputs"], "stage": stage}
    assert list(api.try_score("lcpi", patient).expect(422).errors) == ["/inputs/stage"]


def test_lcpi_refuses_a_bare_stage_one_and_linear_values_and_knows_pclaf(api):
    patient = shipped("lcpi")["checks"][0]["inputs"]
    errors = api.try_score("lcpi", {**patient, "stage": "Stage I", "CTSB": 900}).expect(422).errors
    assert "ambiguous" in errors["/inputs/stage"] and "log2" in errors["/inputs/CTSB"]
    renamed = {"PCLAF" if name == "KIAA0101" else name: value for name, value in patient.items()}
    assert api.score("lcpi", renamed)["outputs"] == api.score("lcpi", patient)["outputs"]
    assert "twice" in api.try_score("lcpi", {**patient, "PCLAF": 1}).errors["/inputs/PCLAF"]


def test_the_pretest_model_gives_the_papers_table_5(quick):
    names = ["sex", "pack_years", "lung_disease", "occupational_exposure", "lung_cancer_relatives"]
    levels = [["female", "male"], [0, 10, 20], [False, True], [False, True], [0, 1, 2]]
    replies = {
        values: quick.score("lung-pretest", dict(zip(names, values)))
        for values in itertools.product(*levels)
    }
    risks = sorted(reply["outputs"]["relative_risk"] for reply in replies.values())
    example = replies["male", 20, False, False, 1]
    assert round(risks[0], 2) == 0.41
    assert risks.index(example["outputs"]["relative_risk"]) + 1 == 41
    bands = [reply["band"] for reply in replies.values()]
    assert [bands.count(band) for band in ("low", "mid", "high")] == [35, 11, 26]
    assert example["evidence"] == "reconstructed"


def test_lccm_withholds_likely_benign_outside_what_was_studied(api):
    benign = {"years_quit": 10, "vessel_count": 2, "nodule_count": 4}
    assert api.score("lccm", benign)["band"] == "likely-benign"
    assert len(api.score("lccm", benign)["assumes"]) == 3
    for outside in ({"age": 40}, {"years_quit": 20}, {"cigarettes_per_day": 5, "years_smoked": 9}):
        reply = api.score("lccm", {**benign, **outside})
        assert (reply["band"], codes(reply)) == (None, ["outside_studied", "band_withheld"])
    assert api.score("lccm", {**NODULE, "age": 40})["band"] == "follow-up"


def test_lccm_warns_exactly_where_the_other_vessel_weight_changes_the_band(quick):
    for vessels, quit in itertools.product(range(14), range(16)):
        reply = quick.score(
            "lccm", {"years_quit": quit, "vessel_count": vessels, "nodule_count": 3}
        )
        rest = 1.053 - 0.178 * quit - 0.203 * 3
        cut = 0.4431084  # the log odds of 0.609
        differs = rest + 0.238 * vessels < cut <= rest + 0.292 * vessels
        assert ("disputed_coefficient" in codes(reply)) == differs


def test_an_input_is_needed_only_where_the_result_depends_on_it(api):
    never = {"age": 60, "smoking_status": "never"}
    reply = api.score("uspstf-2021", never)
    assert reply["band"] == "not-eligible"
    assert "/inputs/smoking_status" in [warning["pointer"] for warning in reply["warnings"]]
    refusal = api.try_score("plcom2012", never).expect(422).json
    assert refusal["type"].endswith("not-applicable")
    errors = api.try_score("uspstf-2021", {"age": 60, "smoking_status": "current"}).errors
    assert list(errors) == ["/inputs/pack_years"]
    assert "or give cigarettes_per_day and years_smoked" in errors["/inputs/pack_years"]


def test_derived_inputs_and_contradictions(api):
    patient = shipped("plcom2012")["checks"][0]["inputs"]
    measured = {name: value for name, value in patient.items() if name != "bmi"}
    measured.update(height_cm=200, weight_kg=108)
    assert api.score("plcom2012", measured)["outputs"] == api.score("plcom2012", patient)["outputs"]
    assert "/inputs/bmi" in api.try_score("plcom2012", {**measured, "weight_kg": 21}).errors
    assert (
        "age"
        in api.try_score("plcom2012", {**patient, "years_smoked": 63}).errors[
            "/inputs/years_smoked"
        ]
    )
    assert (
        "/inputs/years_quit"
        in api.try_score("plcom2012", {**patient, "smoking_status": "current"}).errors
    )


def test_a_zero_that_stands_for_blank_pack_years_does_not_rule_out_a_heavy_smoker(api):
    heavy = {"age": 62, "smoking_status": "current", "cigarettes_per_day": 20, "years_smoked": 40}
    assert api.score("uspstf-2021", heavy)["band"] == "eligible"
    assert "/inputs/pack_years" in api.try_score("uspstf-2021", {**heavy, "pack_years": 0}).errors


def test_packs_typed_as_cigarettes_warn_and_none_is_not_applicable(api):
    patient = shipped("plcom2012")["checks"][0]["inputs"]
    assert codes(api.score("plcom2012", {**patient, "cigarettes_per_day": 1})) == ["few_cigarettes"]
    reply = api.try_score("plcom2012", {**patient, "cigarettes_per_day": 0}).expect(422)
    assert reply.json["type"].endswith("not-applicable")


def test_the_command_gives_the_daemons_numbers(api):
    for model in [summary["name"] for summary in api.get("/v1/models").json["models"]]:
        request = api.get(f"/v1/models/{model}").json["example"]
        offline = json.loads(oncorisk("score", model, "-", stdin=json.dumps(request)).stdout)
        served = api.score(model, request["inputs"])
        assert offline == {name: served[name] for name in offline}
