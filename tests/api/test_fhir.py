"""FHIR: results as RiskAssessments, and resources as inputs."""
import copy
import functools
import json
import random
import uuid

import jsonschema
import pytest

from tests.support.artefacts import NODULE, constant, logistic, small_logistic
from tests.support.client import Client
from tests.support.lists import as_csv, post_list, rows_of
from tests.support.paths import shared
from tests.support.programs import oncorisk
from tests.support.standards import (
    ICD_10,
    SMOKER,
    bundle,
    concept,
    condition,
    hook,
    observation,
    pack_years,
    patient,
    quantity,
    relative,
    smoker_resources,
    smoking,
    tensors,
    years_ago,
)

FHIR = {"Accept": "application/fhir+json"}
ASSESS = "/fhir/$assess"
# Every centred term of PLCOm2012 is 0 for SMOKER, which leaves COPD and the daily amount.
SMOKER_LOGIT = -4.532506 + 0.3553063 - 1.822606 * (10 / 20 - 0.4021541613)


def resources(reply, kind):
    found = [entry["resource"] for entry in reply["entry"]]
    return [resource for resource in found if resource["resourceType"] == kind]


def risks(reply):
    return {r["method"]["coding"][0]["code"]: r for r in resources(reply, "RiskAssessment")}


def issues(reply):
    return json.dumps(resources(reply, "OperationOutcome"))


def inputs(reply):
    """What was found, with a range as (low, high)."""
    found = {}
    for parameter in resources(reply, "Parameters")[0]["parameter"][1:]:
        (_, name), (key, value) = parameter.items()
        if key == "valueRange":
            value = tuple(value.get(end, {}).get("value") for end in ("low", "high"))
        found[name] = value
    return found


def exact_value(risk):
    extensions = {e["url"]: e for e in risk["prediction"][0]["extension"]}
    return extensions["urn:oncorisk:fhir:value"]["valueDecimal"]


def assess(api, *record, model=None):
    target = f"{ASSESS}?model={model}" if model else ASSESS
    return api.post(target, bundle(*record)).expect(200).json


def parameters(record, **values):
    keys = {"date": "valueDate", "patient": "valueId"}
    others = [{"name": name, keys[name]: value} for name, value in values.items()]
    listed = [{"name": "bundle", "resource": record}, *others]
    return {"resourceType": "Parameters", "parameter": listed}


def example(path):
    return json.loads(shared(f"data/fhir/{path}").read_text())


@functools.cache
def definitions():
    schema = example("r4/fhir.schema.json")
    statement = schema["definitions"]["CapabilityStatement"]
    statement["properties"]["fhirVersion"]["enum"].append("4.0.1")  # the schema is that of 4.0.0
    return schema["definitions"]


def check_filled(value):
    assert value not in (None, "", [], {})
    if isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            check_filled(item)


def validate(resource):
    """Nested resources are checked by their own type, which is far quicker than trying each."""
    check_filled(resource)
    for inner in [e["resource"] for e in resource.get("entry", [])] + resource.get("contained", []):
        validate(inner)
    kind = f"#/definitions/{resource['resourceType']}"
    schema = {"$ref": kind, "definitions": {**definitions(), "ResourceList": {}}}
    jsonschema.Draft6Validator(schema).validate(resource)


def test_everything_sent_fits_the_fhir_schema(api):
    validate(Client(api.url).get("/fhir/metadata").expect(200).json)
    for model in api.get("/v1/models").json["models"]:
        card = api.get(f"/v1/models/{model['name']}").json
        request = card["example"] if "inputs" in card["example"] else {"inputs": card["example"]}
        validate(api.post(f"/v1/models/{model['name']}/score", request, FHIR).expect(200).json)
    validate(api.try_score("lccm", {}, FHIR).expect(422).json)
    validate(assess(api, *smoker_resources()))
    validate(assess(api, patient(), smoking("current"), relative("FTH")))
    card = api.post("/cds-services/lung-screening", hook(*smoker_resources())).json["cards"][0]
    check_filled(card)
    validate(card["suggestions"][0]["actions"][0]["resource"])


def test_one_patient_gets_one_number_everywhere(api):
    native = api.score("plcom2012", SMOKER)["outputs"]["probability"]
    assert native == pytest.approx(logistic(SMOKER_LOGIT), rel=1e-12)
    card = api.post("/cds-services/lung-screening", hook(*smoker_resources())).json["cards"][0]
    listed = [as_csv([SMOKER]), json.dumps(SMOKER)]
    as_row, as_line = (post_list(api, "plcom2012", x, media_type="text/plain").body for x in listed)
    printed = oncorisk("score", "plcom2012", "-", stdin=listed[0]).stdout
    assessed = api.post("/v1/assess", {"inputs": SMOKER}).json["results"]
    assert {native} == {
        float(rows_of(as_row)[0]["probability"]),
        json.loads(as_line)["outputs"]["probability"],
        float(rows_of(printed)[0]["probability"]),
        next(r["outputs"]["probability"] for r in assessed if r["model"] == "plcom2012"),
        exact_value(api.score("plcom2012", SMOKER, FHIR)),
        exact_value(risks(assess(api, *smoker_resources()))["plcom2012"]),
        exact_value(risks(assess(api, *smoker_resources(), model="plcom2012"))["plcom2012"]),
        card["extension"]["oncorisk.scores"]["plcom2012"]["value"],
        api.post("/v2/models/plcom2012/infer", tensors([SMOKER])).json["outputs"][0]["data"][0],
    }


def test_a_risk_is_a_percentage_with_its_horizon(api):
    risk = api.score("plcom2012", SMOKER, FHIR, subject="MRN-1")
    (prediction,) = risk["prediction"]
    assert prediction["probabilityDecimal"] == pytest.approx(100 * logistic(SMOKER_LOGIT))
    assert prediction["rationale"] == "The risk is 1.27%."
    assert [prediction["whenRange"][end]["value"] for end in ("low", "high")] == [62, 68]
    assert (risk["status"], risk["subject"]) == ("final", {"identifier": {"value": "MRN-1"}})


def test_a_bounded_risk_is_a_range(api):
    (prediction,) = api.score("plcom2012", {**SMOKER, "copd": None}, FHIR)["prediction"]
    low, high = (prediction["probabilityRange"][end] for end in ("low", "high"))
    assert low["value"] == pytest.approx(100 * logistic(SMOKER_LOGIT - 0.3553063))
    assert (high["value"], high["code"]) == (pytest.approx(100 * logistic(SMOKER_LOGIT)), "%")
    assert "probabilityDecimal" not in prediction


@pytest.mark.parametrize("model, given", [("lccm", NODULE), ("uspstf-2021", SMOKER)])
def test_a_score_or_an_index_is_no_probability(api, model, given):
    (prediction,) = api.score(model, given, FHIR)["prediction"]
    assert not [key for key in prediction if key.startswith(("probability", "relative"))]
    assert prediction["rationale"].startswith("This is not a probability")


def rationale(api, model, given):
    return api.score(model, given, FHIR)["prediction"][0]["rationale"]


def test_words_round_bounds_outwards_and_never_across_a_cut(daemon):
    api = daemon.api
    api.publish(small_logistic("worded", covariance=[[0.01, 0, 0], [0, 0, 0], [0, 0, 0]]))
    # logistic(-2) is 11.92%, logistic(-1.5) 18.24%, and logistic(-2 -+ 0.196) 10.01% and 14.14%.
    bounded = rationale(api, "worded", {"copd": None, "bmi": 27})
    assert bounded == "The risk is between 11.9% and 18.3%."
    scored = rationale(api, "worded", {"copd": False, "bmi": 27})
    assert scored == "The risk is 11.9%, and with 95% confidence between 10% and 14.2%."
    bands = {"of": "index", "cuts": [1.51], "names": ["under", "over"]}
    api.publish({**constant("near", 1.50996), "bands": bands})
    assert rationale(api, "near", {}).endswith("It is 1.50996.")


def test_a_withdrawn_result_is_not_final(daemon):
    api = daemon.api
    api.publish(small_logistic("faulty", about={"evidence": "synthetic"}))
    risk = api.score("faulty", {"copd": False, "bmi": 27}, FHIR)
    assert risk["status"] == "final"
    assert ["synthetic" in note["text"] for note in risk["note"]] == [True]
    withdrawal = {"reason": "A wrong weight.", "breaking": True}
    api.post("/v1/models/faulty/versions/1/withdraw", withdrawal).expect(200)
    risk = api.get(f"/fhir/RiskAssessment/{risk['id']}").json
    assert risk["status"] == "entered-in-error"
    assert risk["note"][0]["text"].endswith("withdrawn: A wrong weight.")


def test_a_retry_and_a_past_score_are_the_same_resource(api):
    headers = {**FHIR, "Idempotency-Key": str(uuid.uuid4())}
    first = api.score("plcom2012", SMOKER, headers)
    assert api.score("plcom2012", SMOKER, headers) == first
    assert api.get(f"/v1/scores/{first['id']}", headers=FHIR).json == first
    assert api.get(f"/fhir/RiskAssessment/{first['id']}").json == first
    api.new_client("elsewhere", "score").get(f"/fhir/RiskAssessment/{first['id']}").expect(404)


def test_errors_take_the_shape_of_the_interface(api):
    assert len(api.try_score("lccm", {}, FHIR).expect(422).json["issue"]) == 3
    assert Client(api.url).try_score("lccm", {}, FHIR).json["issue"][0]["code"] == "login"
    assert api.get("/fhir/Patient").expect(404).json["issue"][0]["code"] == "not-found"
    assert "error" in api.get("/v2/nothing").expect(404).json
    for accept in ("application/fhir+json;q=0", "application/json, application/fhir+json; q=0.5"):
        assert "outputs" in api.score("lccm", NODULE, {"Accept": accept})


def test_silence_is_unknown(api):
    reply = assess(api, patient())
    assert inputs(reply) == {"age": 62, "sex": "male", "race": "white"}
    assert "qualitativeRisk" not in risks(reply)["uspstf-2021"]["prediction"][0]
    assert "probabilityRange" in risks(reply)["plcom2012"]["prediction"][0]


def test_the_record_is_read_and_audited(api):
    reply = assess(api, *smoker_resources())
    assert inputs(reply) == {**SMOKER, "lung_disease": True}
    past = api.get(f"/v1/scores/{risks(reply)['plcom2012']['id']}").json
    assert past["subject"] == "Patient/p1" and past["inputs"]["years_quit"] == 10
    assert "Needs" in issues(reply) and "lccm" in issues(reply)


def named(name, **value):
    return observation(name, system="urn:oncorisk:input", **value)


def smoked(word="current", **period):
    resource = smoking(word, effectivePeriod=period)
    del resource["effectiveDateTime"]
    return resource


def verified(status):
    return {"verificationStatus": {"coding": [{"code": status}]}}


OLD, NEW = "2019-05-01", "2021-05-01"
QUIT = observation("74010-0", OLD, valueDateTime=years_ago(12))
STATUS = "smoking_status"
RELATIVES = "lung_cancer_relatives"
CASES = {
    "latest": ([smoking("former", NEW), smoking("current", OLD)], STATUS, "former"),
    "zones": (
        [smoking("former", f"{OLD}T09:00:00-05:00"), smoking("current", f"{OLD}T12:00:00Z")],
        STATUS,
        "former",
    ),
    "smoked until 2005": ([smoked(start="1980", end="2005")], STATUS, None),
    "smoking since 1980": ([smoked(start="1980")], STATUS, "current"),
    "smoking, with an open end": (
        [smoking("never", "1978"), smoked(start="1980", end="9999-12-31")],
        STATUS,
        "current",
    ),
    "smoking that is yet to start": ([smoked(start="2998", end="2999")], STATUS, None),
    "one period ends as the next begins": (
        [smoked(start="1980", end=OLD), smoked("former", start=OLD)],
        STATUS,
        "former",
    ),
    "smoking at a visit": ([smoked(start=OLD, end=OLD)], STATUS, "current"),
    "a tie": ([smoking("never", OLD), smoking("current", OLD)], STATUS, None),
    "asked and unknown": ([smoking("never", OLD), smoking("?", NEW)], STATUS, None),
    "no value": ([smoking("current", OLD), observation("72166-2", NEW)], STATUS, "current"),
    "in error": ([smoking("never", status="entered-in-error")], STATUS, None),
    "cancelled": ([smoking("never", status="cancelled")], STATUS, None),
    "future": ([smoking("never", "2999")], STATUS, None),
    "another's": ([smoking("never", subject={"reference": "Patient/p11"})], STATUS, None),
    "nobody's": ([smoking("never", subject={})], STATUS, None),
    "a relative's": ([smoking("never", focus=[{"reference": "RelatedPerson/1"}])], STATUS, None),
    "modified": ([smoking("never", modifierExtension=[{"url": "urn:not"}])], STATUS, None),
    "versioned": (
        [smoking("never", subject={"reference": "Patient/p1/_history/3"})],
        STATUS,
        "never",
    ),
    "pounds": ([quantity("29463-7", 200, "[lb_av]")], "weight_kg", pytest.approx(90.718474)),
    "inches": ([quantity("8302-2", 70, "[in_i]")], "height_cm", pytest.approx(177.8)),
    "strange unit": (
        [quantity("29463-7", 80, "kg", OLD), quantity("29463-7", 12, "[stone_av]", NEW)],
        "weight_kg",
        None,
    ),
    "outdated BMI": (
        [
            quantity("39156-5", 20, "kg/m2", OLD),
            quantity("8302-2", 2, "m", OLD),
            quantity("29463-7", 120, "kg", NEW),
        ],
        "bmi",
        None,
    ),
    "packs a year": ([quantity("8664-5", 365, "/a")], "pack_years", None),
    "pack-years": ([quantity("8664-5", 30, "{PackYears}")], "pack_years", 30),
    "over": (
        [observation("401201003", valueQuantity={"value": 30, "comparator": ">"})],
        "pack_years",
        (30, None),
    ),
    "component": (
        [smoking("current", component=[{"code": concept("63640-7"), "valueInteger": 15}])],
        "cigarettes_per_day",
        15,
    ),
    "none a day now": (
        [smoking("former"), quantity("8663-7", 0, "/d")],
        "cigarettes_per_day",
        None,
    ),
    "quit": ([QUIT, smoking("former")], "years_quit", 12),
    "smoking again": ([QUIT, smoking("current")], "years_quit", None),
    "quit again": ([QUIT, smoking("current", NEW), smoking("former")], "years_quit", None),
    "an old date of quitting, copied forward": (
        [observation("74010-0", valueDateTime="2001"), smoking("current", NEW), smoking("former")],
        "years_quit",
        None,
    ),
    "quit since the latest status": ([QUIT, smoking("current", "2001")], STATUS, "former"),
    "years since the latest status": ([QUIT, smoking("current", "2001")], "years_quit", 12),
    "a plan to quit": (
        [observation("74010-0", OLD, valueDateTime=NEW), smoking("current", OLD)],
        STATUS,
        "current",
    ),
    "an attempt within a period of smoking": ([QUIT, smoked(start="1980")], STATUS, "current"),
    "smoked before quitting": (
        [QUIT, smoking("current", years_ago(13)), smoking("former")],
        "years_quit",
        12,
    ),
    "smoker, current status unknown": (
        [observation("72166-2", valueCodeableConcept=concept("77176002"))],
        STATUS,
        None,
    ),
    "feet": ([quantity("8302-2", 6, "[ft_i]")], "height_cm", pytest.approx(182.88)),
    "grams": ([quantity("29463-7", 81500, "g")], "weight_kg", pytest.approx(81.5)),
    "months": ([quantity("67741-9", 300, "mo")], "years_smoked", pytest.approx(25)),
    "packs": ([quantity("8663-7", 1.5, "{pack}/d")], "cigarettes_per_day", 30),
    "hay fever": ([condition("21719001")], "hay_fever", True),
    "emphysema": ([condition("J43.9", ICD_10)], "copd", True),
    "refuted": ([condition("13645005", **verified("refuted"))], "copd", None),
    "provisional": ([condition("13645005", **verified("provisional"))], "copd", None),
    "denied": ([observation("13645005", valueBoolean=False)], "copd", False),
    "denied wrongly": ([named("copd", valueBoolean=False), condition("87433001")], "copd", True),
    "cancer": ([condition("C50.911", ICD_10)], "prior_cancer", True),
    "skin cancer": ([condition("C44.91", ICD_10)], "prior_cancer", None),
    "family": ([condition("Z80.1", ICD_10)], RELATIVES, (1, None)),
    "two kin": ([relative("FTH"), relative("NFTH"), relative("SIS")], RELATIVES, (2, None)),
    "a grandfather": ([relative("GRFTH")], RELATIVES, None),
    "counted": ([relative("FTH"), named(RELATIVES, valueInteger=3)], RELATIVES, 3),
    "early": ([relative("MTH", onsetAge={"value": 52, "code": "a"})], "relative_under_60", True),
    "late": ([relative("MTH", onsetAge={"value": 72, "code": "a"})], "relative_under_60", None),
    "named": ([named("nodule_type", valueString="solid")], "nodule_type", "solid"),
}


@pytest.mark.parametrize("case", CASES)
def test_what_resources_say_in_either_order(api, case):
    record, name, expected = CASES[case]
    for ordered in ([patient(), *record], [*reversed(record), patient()]):
        assert inputs(assess(api, *ordered, model="uspstf-2021")).get(name) == expected


def test_at_least_one_relative_is_not_exactly_one(api):
    record = [r for r in smoker_resources() if r.get("code") != concept("429011007")]
    found = risks(assess(api, *record, relative("BRO")))
    any_relative = logistic(SMOKER_LOGIT + 0.587185)
    assert exact_value(found["plcom2012"]) == pytest.approx(any_relative)
    past = api.get(f"/v1/scores/{found['plcom2012']['id']}").json
    assert (past["status"], past["inputs"][RELATIVES]) == ("bounded", None)


def test_a_year_of_birth_gives_two_ages(api):
    body = parameters(bundle(patient(birthDate="1960")), date="2020-07-01")
    assert inputs(api.post(ASSESS, body).expect(200).json)["age"] == (59, 60)


@pytest.mark.parametrize(
    "born, dose, band",
    [
        (years_ago(62)[:4], {"value": 30, "comparator": ">"}, "likely-benign"),
        (years_ago(90)[:4], {"value": 30}, None),
        (years_ago(62), {"value": 10, "comparator": "<"}, None),
    ],
)
def test_cancer_is_not_ruled_out_where_a_range_is_outside_what_was_studied(api, born, dose, band):
    history = [smoking("current"), observation("401201003", valueQuantity=dose)]
    scan = [named("vessel_count", valueInteger=1), named("nodule_count", valueInteger=5)]
    risk = risks(assess(api, patient(birthDate=born), *history, *scan, model="lccm"))["lccm"]
    assert exact_value(risk) == pytest.approx(logistic(1.053 + 0.238 - 5 * 0.203))
    assert risk["prediction"][0].get("qualitativeRisk", {}).get("text") == band
    past = api.get(f"/v1/scores/{risk['id']}").json
    assert past["band"] == band and None in (past["inputs"]["age"], past["inputs"]["pack_years"])
    assert api.post(f"/v1/scores/{risk['id']}/replay").json["identical"]


@pytest.mark.parametrize(
    "body, cause",
    [
        (patient(), "Bundle or Parameters"),
        (bundle(smoking("never")), "no Patient"),
        (bundle(patient(), patient(id="p2")), "several Patients"),
        (bundle(patient(birthDate="25/12/1960")), "birthDate"),
        (bundle(patient(), smoking("never", "2021-02-30")), "effectiveDateTime"),
        (bundle(patient(), smoking("never"), pack_years(30)), "pack_years"),
        (bundle(patient(), named("asbestoss", valueBoolean=True)), "did you mean asbestos"),
        (parameters(bundle(patient()), date="2020"), "must be a day"),
    ],
)
def test_a_bad_record_is_refused_with_its_cause(api, body, cause):
    assert cause in api.post(ASSESS, body).expect(422).body.decode()


def test_one_of_several_patients(api):
    body = parameters(bundle(patient(), patient(40, id="p2"), smoking("never")), patient="p2")
    found = inputs(api.post(ASSESS, body).expect(200).json)
    assert found["age"] == 40 and STATUS not in found


@pytest.mark.parametrize(
    "name, date, age, status",
    [("ab591293", "2005-01-01", 63, "never"), ("f23eef30", "1984-01-01", 63, "former")],
)
def test_synthea(api, name, date, age, status):
    """Both patients died after a diagnosis of lung cancer."""
    record = example(f"synthea/nsclc_{name}.json")
    today = api.post(ASSESS, record).expect(200).json
    assert not risks(today) and "has died" in issues(today)
    assert (inputs(today)[STATUS], inputs(today)["prior_cancer"]) == (status, True)

    earlier = api.post(ASSESS, parameters(record, date=date)).expect(200).json
    validate(earlier)
    measured = [
        (r["effectiveDateTime"], r["valueQuantity"]["value"])
        for r in resources(record, "Observation")
        if r["code"]["coding"][0]["code"] == "39156-5" and r["effectiveDateTime"] < date
    ]
    found = inputs(earlier)
    assert (found["age"], found[STATUS], found["bmi"]) == (age, status, max(measured)[1])
    assert "prior_cancer" not in found
    assert ("plcom2012" in risks(earlier)) == (status == "former")


def test_no_risk_of_a_cancer_that_the_patient_has(api):
    reply = assess(api, *smoker_resources(), condition("C34.11", ICD_10))
    assert not risks(reply) and "has a diagnosis of lung cancer" in issues(reply)


def test_us_core(api):
    paths = ["r4/Patient-example", "us-core/some-day-smoker", "us-core/packs-years-example"]
    paths += ["r4/FamilyMemberHistory-father", "r4/Observation-secondsmoke"]
    record = bundle(*(example(f"{path}.json") for path in paths))
    reply = api.post(ASSESS, parameters(record, date="2025-01-01")).expect(200).json
    assert inputs(reply) == {"age": 50, "sex": "male", STATUS: "current", "pack_years": 26}
    assert (exact_value(risks(reply)["uspstf-2021"]), exact_value(risks(reply)["nlst"])) == (1, 0)


@pytest.mark.threads
def test_a_bundle_of_five_megabytes(api):
    older = [quantity("39156-5", 40, "kg/m2", OLD, id=f"o{i}") for i in range(20000)]
    body = json.dumps(bundle(*older, *smoker_resources())).encode()
    assert len(body) > 5e6
    found = risks(api.post(ASSESS, body).expect(200).json)
    assert exact_value(found["plcom2012"]) == pytest.approx(logistic(SMOKER_LOGIT))


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from places(value[key])


def test_damaged_records_get_an_answer_or_a_refusal(api):
    seeded, client = random.Random(4), Client(api.url, api.key, checked=False)
    junk = [None, "", "x" * 300, "2020", "Patient/", -1, 1e300, True, [], {}, [[]], [{}]]
    record = [*smoker_resources(), relative("FTH"), named("education", valueInteger=4)]
    calls = [(ASSESS + "?model=plcom2012", bundle(*record))]
    calls += [("/cds-services/lung-screening", hook(*record))]
    for target, sound in calls * 200:
        body = copy.deepcopy(sound)
        for container, key in seeded.sample(list(places(body)), 3):
            container[key] = copy.deepcopy(seeded.choice(junk))
        reply = client.post(target, body)
        assert reply.status in (200, 400, 412, 422) and reply.json
