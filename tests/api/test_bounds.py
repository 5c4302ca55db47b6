"""Bounds for unknown inputs. tests/unit/test_bounds.c holds them to brute force."""
import pytest

from tests.support.artefacts import NODULE, shipped, small_logistic

SMOKER = shipped("plcom2012")["checks"][0]["inputs"]


def percent(reply):
    return [round(100 * end, 2) for end in reply["bounds"]["probability"]]


def test_an_unknown_that_cannot_cross_the_cut_still_gives_a_band(api):
    reply = api.score("plcom2012", {**SMOKER, "copd": None})
    assert (reply["status"], reply["outputs"], percent(reply)) == ("bounded", None, [0.89, 1.27])
    assert (reply["band"], reply["ask"], reply["bounds_exact"]) == ("below-threshold", [], True)


def test_one_that_can_is_asked_for(api):
    reply = api.score("plcom2012", {**SMOKER, "lung_cancer_relatives": None})
    assert (percent(reply), reply["band"], reply["ask"]) == (
        [0.89, 1.59],
        None,
        ["lung_cancer_relatives"],
    )
    stored = api.get(f"/v1/scores/{reply['id']}").json
    assert {name: stored[name] for name in reply} == reply


def test_ask_has_only_what_can_change_the_band_most_decisive_first(api):
    reply = api.score("plcom2012", {**SMOKER, "copd": None, "lung_cancer_relatives": None})
    assert reply["ask"] == ["lung_cancer_relatives"]
    reply = api.score("plcom2012", {**SMOKER, "copd": None, "prior_cancer": None, "age": None})
    assert reply["ask"] == ["age", "prior_cancer", "copd"]


def test_there_is_no_band_while_it_is_unknown_whether_the_model_applies(api):
    low_risk = {**SMOKER, "age": 45, "years_smoked": 5, "cigarettes_per_day": None, "copd": None}
    reply = api.score("plcom2012", low_risk)
    assert reply["bounds"]["probability"][1] < 0.0151
    assert (reply["band"], reply["ask"][0]) == (None, "cigarettes_per_day")
    assert "may_not_apply" in [warning["code"] for warning in reply["warnings"]]


def test_whether_they_smoked_is_asked_before_how_much(api):
    blank = dict.fromkeys(["smoking_status", "cigarettes_per_day", "years_smoked", "years_quit"])
    assert api.score("plcom2012", {**SMOKER, **blank})["ask"][0] == "smoking_status"
    smoked = {**SMOKER, **blank, "years_smoked": 27}
    assert api.score("plcom2012", smoked)["ask"][0] == "cigarettes_per_day"


def test_nobody_is_bounded_as_both_a_light_and_a_heavy_smoker(api):
    man = {**shipped("lung-pretest")["example"], "pack_years": None}
    reply = api.score("lung-pretest", {**man, "cigarettes_per_day": None, "years_smoked": None})
    assert reply["bounds_exact"] and round(reply["bounds"]["relative_risk"][1], 2) == 6.45


@pytest.mark.parametrize("age, smoked, quit", [(64.1, 59.1, 0), (35.8, 1.8, 29)])
def test_years_that_add_up_to_the_limit_in_decimals_are_no_contradiction(api, age, smoked, quit):
    years = {"age": age, "years_smoked": smoked, "years_quit": quit}
    api.score("plcom2012", {**SMOKER, **years})
    api.try_score("plcom2012", {**SMOKER, **years, "years_quit": quit + 0.01}).expect(422)


def test_an_unknown_age_is_no_lower_than_the_years_smoked_allow(api):
    man = {**shipped("llp")["checks"][0]["inputs"], "sex": "male", "years_smoked": 44}
    youngest = api.score("llp", {**man, "age": 49})["outputs"]["probability"]
    assert api.score("llp", {**man, "age": None})["bounds"]["probability"][0] == youngest


def test_contradictions_narrow_the_bounds(api):
    at_most = api.score("plcom2012", {**SMOKER, "years_smoked": 62 - 5 - 10})["outputs"]
    reply = api.score("plcom2012", {**SMOKER, "years_smoked": None})
    assert reply["bounds"]["probability"][1] == pytest.approx(at_most["probability"], rel=1e-12)
    # Someone who quit ten years ago is a former smoker.
    assert api.score("plcom2012", {**SMOKER, "smoking_status": None})["band"] == "below-threshold"


def test_an_unknown_that_does_not_matter_is_not_bounded(api):
    current = {**SMOKER, "smoking_status": "current", "years_quit": None}
    assert api.score("plcom2012", current)["status"] == "scored"
    assert api.score("lccm", {**NODULE, "age": None})["status"] == "scored"


def test_an_estimate_says_that_it_is_one_and_keeps_its_bounds(daemon):
    artefact = small_logistic()
    artefact["inputs"]["waist_cm"] = {"type": "number", "min": 40, "max": 200, "optional": True}
    artefact["inputs"]["bmi"]["estimate"] = "waist_cm * 0.3"
    daemon.api.publish(artefact)
    reply = daemon.api.score("small", {"copd": True, "bmi": None, "waist_cm": 90})
    assert (reply["status"], reply["estimates"]) == ("estimated", {"bmi": 27})
    assert reply["outputs"]["probability"] == pytest.approx(0.182425524)
    assert reply["bounds"]["probability"] == pytest.approx([0.0870657724, 0.8388910504])
    assert daemon.api.score("small", {"copd": True, "bmi": None})["status"] == "bounded"


@pytest.mark.parametrize(
    "declaration, message",
    [
        ({"type": "boolean", "estimate": "bmi / 100"}, "expected a condition"),
        ({"type": "category", "values": ["a", "b"], "estimate": "0.5"}, "must give a score"),
        ({"type": "category", "values": ["a", "b"], "estimate": {"c": "0"}}, "/estimate/c"),
    ],
)
def test_an_estimate_must_be_a_value_that_its_input_could_have(api, declaration, message):
    artefact = small_logistic()
    artefact["inputs"]["extra"] = declaration
    assert message in api.upload(artefact).expect(422).body.decode()


def parity(count):
    """An output that interval arithmetic learns nothing about until every input is fixed."""
    names = [f"x{i}" for i in range(count)]
    total = " + ".join(names)
    return {
        "format": 1,
        "name": f"parity-{count}",
        "kind": "linear",
        "inputs": {name: {"type": "boolean"} for name in names},
        "outputs": {
            "odd": {
                "type": "index",
                "meaning": "Parity.",
                "value": f"{total} - 2 * floor(({total}) / 2)",
            }
        },
        "checks": [{"inputs": dict.fromkeys(names, False), "outputs": {"odd": 0}}],
    }


@pytest.mark.parametrize("count, exact", [(12, True), (200, False)])
def test_bounds_are_exact_for_thousands_of_combinations_and_say_when_not(daemon, count, exact):
    artefact = parity(count)
    daemon.api.publish(artefact)
    reply = daemon.api.score(artefact["name"], dict.fromkeys(artefact["inputs"]))
    low, high = reply["bounds"]["odd"]
    assert reply["bounds_exact"] == exact
    assert (low, high) == (0, 1) if exact else low <= 0 and high >= 1
