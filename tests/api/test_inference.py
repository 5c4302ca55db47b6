"""The Open Inference Protocol."""
import random

import pytest

from tests.support.artefacts import NODULE, logistic, small_logistic
from tests.support.client import Client
from tests.support.programs import CANARY
from tests.support.standards import tensors

INFER = "/v2/models/lccm/infer"


def columns(reply):
    return {tensor["name"]: tensor["data"] for tensor in reply.expect(200).json["outputs"]}


def test_health_needs_no_key_and_scoring_does(api):
    stranger = Client(api.url)
    assert stranger.get("/v2").json["name"] == stranger.get("/v2/").json["name"] == "oncorisk"
    assert stranger.get("/v2/health/live").json["live"]
    assert stranger.get("/v2/health/ready").json["ready"]
    assert "key" in stranger.post(INFER, tensors([NODULE])).expect(401).json["error"]


def test_metadata_names_the_tensors_that_infer_gives(api):
    model = api.get("/v2/models/lccm").expect(200).json
    assert {"name": "vessel_count", "datatype": "INT64", "shape": [-1]} in model["inputs"]
    assert model["versions"] == ["1"]
    given = api.post(INFER, tensors([NODULE])).json["outputs"]
    assert [(t["name"], t["datatype"]) for t in given] == [
        (t["name"], t["datatype"]) for t in model["outputs"]
    ]
    assert api.get("/v2/models/lccm/versions/1/ready").json == {"name": "lccm", "ready": True}
    assert "did you mean lccm" in api.get("/v2/models/lcm/ready").expect(404).json["error"]


def test_a_row_is_the_native_score_and_is_on_the_record(api):
    row = {**NODULE, "subject": CANARY, "asbestos": True}
    reply = api.post(INFER, tensors([row], id="call-7"))
    got = columns(reply)
    assert (reply.json["id"], reply.json["model_version"]) == ("call-7", "1")
    assert reply.json["outputs"][0]["parameters"] == {"type": "case_control_score"}
    assert got["probability"] == [api.score("lccm", NODULE)["outputs"]["probability"]]
    past = api.get(f"/v1/scores/{got['id'][0]}").expect(200).json
    assert (past["subject"], past["inputs"]) == (CANARY, {**NODULE, "asbestos": True})


def test_only_a_scored_row_has_a_number(api):
    rows = [NODULE, {**NODULE, "vessel_count": -1}, {**NODULE, "vessel_count": None}]
    got = columns(api.post(INFER, tensors(rows)))
    assert got["status"] == ["scored", "invalid", "bounded"]
    assert got["probability"][1:] == [None, None]
    assert "vessel_count" in got["message"][1] and got["ask"][2] == "vessel_count"
    bounds = api.score("lccm", rows[2])["bounds"]["probability"]
    assert [got["probability_low"][2], got["probability_high"][2]] == bounds

    only = [{"name": "probability"}]
    assert list(columns(api.post(INFER, tensors(rows[:1], outputs=only)))) == ["probability"]
    assert list(columns(api.post(INFER, tensors(rows, outputs=only)))) == ["probability", "status"]


@pytest.mark.threads
@pytest.mark.parametrize("count", [9, 257, 2048, 17000])
def test_a_batch_keeps_its_order_and_has_an_entry_a_row(daemon, count):
    api, seeded = daemon.api, random.Random(count)
    api.publish(small_logistic())
    rows = [{"copd": seeded.random() < 0.5, "bmi": seeded.uniform(15, 50)} for _ in range(count)]
    before = api.entry_count()
    got = columns(api.post("/v2/models/small/infer", tensors(rows)))
    expected = [logistic(-2 + 0.5 * row["copd"] + 0.05 * (row["bmi"] - 27)) for row in rows]
    assert got["probability"] == pytest.approx(expected, rel=1e-12)
    assert api.entry_count() - before == len(set(got["id"])) == count
    for index in (0, count // 2, count - 1):
        assert api.get(f"/v1/scores/{got['id'][index]}").json["inputs"] == rows[index]


def test_versions(daemon):
    api, scorer = daemon.api, daemon.api.new_client("clinic", "score")
    api.publish(small_logistic())
    api.upload(small_logistic(copd_weight=1)).expect(201)
    body, second = tensors([{"copd": 1, "bmi": 27}]), "/v2/models/small/versions/2/infer"
    assert scorer.get("/v2/models/small").json["versions"] == ["1"]
    scorer.post(second, body).expect(403)
    assert columns(api.post(second, body))["probability"] == pytest.approx([logistic(-1)])
    active = columns(scorer.post("/v2/models/small/infer", body))
    assert active["probability"] == pytest.approx([0.182425524])


@pytest.mark.parametrize(
    "change",
    [
        {"shape": [1, 1]},
        {"shape": [1, 1], "data": [[3]]},
        {"datatype": "FP32", "data": [3.0]},
        {"datatype": "BYTES", "data": ["3"]},
    ],
)
def test_other_spellings_of_a_tensor(api, change):
    body = tensors([NODULE])
    body["inputs"][0].update(change)
    assert columns(api.post(INFER, body))["probability"] == pytest.approx([logistic(2.255)])


@pytest.mark.parametrize(
    "change, status, cause",
    [
        ({"name": "years_quiet"}, 400, "did you mean years_quit"),
        ({"name": "vessel_count"}, 400, "twice"),
        ({"name": "asbestos"}, 422, "years_quit"),
        ({"shape": [3]}, 400, "less data"),
        ({"data": [3, 4]}, 400, "more data"),
        ({"shape": [2], "data": [3, 4]}, 400, "as many rows"),
        ({"shape": [1, 3]}, 400, "[N]"),
        ({"shape": [-1]}, 400, "[N]"),
        ({"shape": [10**12]}, 413, "up to"),
        ({"datatype": "float"}, 400, "datatype"),
        ({"data": [{}]}, 400, "one number"),
        ({"data": [True]}, 422, "must be a number"),
    ],
)
def test_a_bad_tensor_is_named(api, change, status, cause):
    body = tensors([NODULE])
    body["inputs"][0].update(change)
    assert cause in api.post(INFER, body).expect(status).json["error"]


def test_other_bad_requests(api):
    for body in (b"", b"[", b"[]", {"inputs": []}, tensors([NODULE], id=7)):
        api.post(INFER, body).expect(400)
    api.post(INFER, tensors([NODULE], outputs=[{"name": "risk"}])).expect(400)
    api.post(INFER, b"{}", {"Inference-Header-Content-Length": "2"}).expect(415)
