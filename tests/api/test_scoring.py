"""One patient, over HTTP."""
import json
import math

import jsonschema
import pytest

from tests.support.artefacts import NODULE, logistic, small_logistic
from tests.support.programs import CANARY

SCORE = "/v1/models/lccm/score"


def test_a_score_is_explained(api):
    reply = api.score("lccm", NODULE, subject=CANARY, user="dr-1")
    assert reply["outputs"]["probability"] == pytest.approx(logistic(2.255), abs=1e-15)
    assert (reply["status"], reply["band"], reply["version"]) == ("scored", "follow-up", 1)
    assert (reply["subject"], reply["user"]) == (CANARY, "dr-1")
    assert reply["meaning"]["type"] == "case_control_score"
    assert reply["contributions"] == {
        "scale": "log_odds",
        "baseline": 1.053,
        "terms": pytest.approx(
            {"years_quit": -0.534, "vessel_count": 2.142, "nodule_count": -0.406}
        ),
    }


def test_every_card_has_an_example_that_scores_and_adds_up(api):
    links = {"log_odds": logistic, "log_relative_risk": math.exp, "score": float, "index": float}
    for summary in api.get("/v1/models").json["models"]:
        card = api.get(f"/v1/models/{summary['name']}").json
        jsonschema.validate(card["example"]["inputs"], card["input_schema"])
        reply = api.score(card["name"], card["example"]["inputs"])
        parts = reply["contributions"]
        total = parts["baseline"] + sum(parts["terms"].values())
        for name, output in card["outputs"].items():
            if "value" not in output and parts["scale"] in links:
                assert reply["outputs"][name] == pytest.approx(links[parts["scale"]](total))


def test_every_bad_field_is_named_at_once_with_what_is_allowed(api):
    inputs = {"years_quit": -1, "vessel_count": "9", "nodule_cuont": 2}
    errors = api.try_score("lccm", inputs, subject=42).expect(422).errors
    assert "from 0 to 100" in errors["/inputs/years_quit"]
    assert "whole number from 0 to 500" in errors["/inputs/vessel_count"]
    assert "did you mean nodule_count" in errors["/inputs/nodule_cuont"]
    assert "is required" in errors["/inputs/nodule_count"]
    assert "string" in errors["/subject"]


@pytest.mark.parametrize(
    "body, status, pointer",
    [
        (b"", 400, None),
        (b'{"inputs": {"years_quit": NaN}}', 400, "/inputs/years_quit"),
        (b'{"inputs": {"years_quit": 3', 400, None),
        (b'{"subject": "\xff"}', 400, "/subject"),
        (b'{"subject": "a\\u0000"}', 400, "/subject"),
        (b"[" * 5000, 400, None),
        (b'{"inputs": {"years_quit": 1e999}}', 422, "/inputs/years_quit"),
        (b'{"inputs": {"years_quit": 1, "years_quit": 2}}', 422, "/inputs/years_quit"),
        (b'{"input": {}}', 422, "/input"),
        (b'{"inputs": []}', 422, "/inputs"),
        (b"[]", 422, ""),
    ],
    ids=range(11),
)
def test_a_bad_body_is_refused_with_its_place(api, body, status, pointer):
    reply = api.post(SCORE, body).expect(status)
    assert pointer is None or pointer in reply.errors


def test_an_error_never_quotes_a_value(api):
    assert CANARY.encode() not in api.post(SCORE, f'{{"subject": {CANARY}}}'.encode()).body
    assert CANARY.encode() not in api.try_score("lcpi", {"stage": CANARY}).body


def test_spellings_of_one_value_give_the_same_bits(api):
    patient = {"sex": "male", "pack_years": 60, "lung_disease": True, "lung_cancer_relatives": 1}
    patient["occupational_exposure"] = False
    other = {**patient, "sex": "Male", "pack_years": 60.0, "lung_cancer_relatives": 1.0}
    assert (
        api.score("lung-pretest", patient)["outputs"] == api.score("lung-pretest", other)["outputs"]
    )
    assert api.post(SCORE, b"\xef\xbb\xbf" + json.dumps({"inputs": NODULE}).encode()).status == 200


@pytest.mark.parametrize("copd, status", [("1", 200), ("1.0", 200), ("1e0", 200), ("1.5", 422)])
def test_a_boolean_may_be_any_spelling_of_one(daemon, copd, status):
    daemon.api.publish(small_logistic())
    body = f'{{"inputs": {{"copd": {copd}, "bmi": 27}}}}'.encode()
    reply = daemon.api.post("/v1/models/small/score", body).expect(status)
    assert status == 422 or reply.json["outputs"]["probability"] == pytest.approx(0.182425524)


def test_an_input_for_another_model_is_ignored_and_kept(api):
    inputs = {**NODULE, "copd": True, "PCLAF": 9.5}
    reply = api.score("lccm", inputs, subject="0042")
    assert reply["outputs"] == api.score("lccm", NODULE)["outputs"]
    assert api.get(f"/v1/scores/{reply['id']}").json == {
        **reply,
        "client": "admin",
        "inputs": inputs,
    }


def test_a_result_belongs_to_its_client(api):
    first, second = (api.new_client("clinic-a", "score") for _ in range(2))
    path = f"/v1/scores/{first.score('lccm', NODULE)['id']}"
    second.get(path).expect(200)
    api.new_client("auditor", "audit").get(path).expect(200)
    api.new_client("clinic-b", "score").get(path).expect(404)
    first.get(path[:-1] + ("0" if path[-1] != "0" else "1")).expect(404)


def test_a_mistyped_model_or_parameter_is_named(api):
    assert "did you mean lccm" in api.try_score("lcmm", NODULE).expect(404).json["detail"]
    assert (
        "verison" in api.post(SCORE + "?verison=1", {"inputs": NODULE}).expect(400).json["detail"]
    )
    assert api.get(SCORE).expect(405).headers["Allow"] == "POST"


def test_every_unknown_field_beside_the_inputs_is_named(api):
    reply = api.try_score("lccm", NODULE, subjct="1", usr="2").expect(422)
    assert list(reply.errors) == ["/subjct", "/usr"]
