"""One record, every model."""
from tests.support.artefacts import shipped, small_logistic

RECORD = {**shipped("plcom2012")["checks"][0]["inputs"], "sex": "male", "asbestos": False}


def assess(api, inputs, status=200, headers=None):
    return api.post("/v1/assess", {"subject": "0042", "inputs": inputs}, headers).expect(status)


def by_model(items):
    return {item["model"]: item for item in items}


def test_each_result_is_the_models_own_and_is_on_the_record(api):
    reply = assess(api, RECORD).json
    results, others = by_model(reply["results"]), by_model(reply["not_scored"])
    assert set(results) == {"plcom2012", "bach", "pittsburgh", "nlst", "uspstf-2013", "uspstf-2021"}
    for model, result in results.items():
        assert result["outputs"] == api.score(model, RECORD)["outputs"]
        assert api.get(f"/v1/scores/{result['id']}").json["inputs"] == RECORD
    assert (others["llp"]["status"], others["llp"]["missing"]) == ("incomplete", ["pneumonia"])
    models = api.get("/v1/models").json["models"]
    assert set(results) | set(others) == {m["name"] for m in models if m["evidence"] != "synthetic"}


def test_a_model_that_does_not_apply_says_why(api):
    others = by_model(assess(api, {"age": 60, "smoking_status": "never"}).json["not_scored"])
    assert others["bach"]["status"] == "not_applicable" and "smoked" in others["bach"]["reason"]


def test_a_wrong_record_is_refused_whole(api):
    errors = assess(api, {**RECORD, "years_smoked": 70, "agee": 1, "sex": "x"}, 422).errors
    assert {"/inputs/years_smoked", "/inputs/agee", "/inputs/sex"} <= set(errors)
    assert "/inputs" in assess(api, None, 422).errors


def test_an_uploaded_model_takes_part_and_cannot_fail_the_others(daemon):
    artefact = small_logistic()
    artefact["inputs"]["site_code"] = {"type": "integer", "min": 1, "max": 9, "optional": True}
    daemon.api.publish(artefact)
    assert "small" in by_model(assess(daemon.api, {**RECORD, "site_code": 3}).json["results"])
    reply = assess(daemon.api, {**RECORD, "site_code": 30}).json
    assert by_model(reply["not_scored"])["small"]["status"] == "invalid"
    assert "plcom2012" in by_model(reply["results"])


def test_a_retry_gives_the_same_bytes_and_adds_nothing(daemon):
    record, key = {**RECORD, "copd": None}, {"Idempotency-Key": "a"}
    first = assess(daemon.api, record, headers=key)
    count = daemon.api.entry_count()
    assert assess(daemon.api, record, headers=key).body == first.body
    assert daemon.api.entry_count() == count
