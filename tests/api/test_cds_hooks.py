"""CDS Hooks: the lung-screening service, its feedback, and clients' signed tokens."""
import base64
import json
import time
import uuid

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.support.client import Client
from tests.support.paths import shared
from tests.support.programs import CANARY, Daemon, oncorisk
from tests.support.standards import (
    bundle,
    condition,
    hook,
    observation,
    pack_years,
    patient,
    quantity,
    smoker_resources,
    smoking,
    years_ago,
)

SERVICE = "/cds-services/lung-screening"
BASE_URL, ISSUER = "https://cds.example.org", "https://ehr.example.org"
ELIGIBLE = hook(patient(), smoking("current"), pack_years(30))
FAILED = {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "code": "timeout"}]}


def summaries(api, call):
    cards = api.post(SERVICE, call).expect(200).json["cards"]
    assert all(len(card["summary"]) < 140 and card["source"]["label"] for card in cards)
    return " ".join(card["summary"] for card in cards)


def test_discovery(api):
    (service,) = Client(api.url).get("/cds-services").expect(200).json["services"]
    assert (service["hook"], service["id"]) == ("patient-view", "lung-screening")
    assert service["prefetch"]["patient"] == "Patient/{{context.patientId}}"
    assert "code=http://loinc.org|72166-2," in service["prefetch"]["smoking"]


def smoked(a_day, years):
    return [quantity("63640-7", a_day, "/d"), quantity("88029-4", years, "a")]


def quit_years_ago(years):
    return [smoking("former"), observation("74010-0", valueDateTime=years_ago(years))]


INCHES_AS_CM = quantity("8302-2", 70, "cm")
OVER_30 = observation("401201003", valueQuantity={"value": 30, "comparator": ">"})


def born_in_year(years_back):
    return patient(birthDate=years_ago(years_back)[:4])


def quit_in_year(years_back):
    return [smoking("former"), observation("74010-0", valueDateTime=years_ago(years_back)[:4])]


@pytest.mark.parametrize(
    "call, summary",
    [
        (ELIGIBLE, "Eligible"),
        (hook(patient(50), *quit_years_ago(15), pack_years(20)), "Eligible"),
        (hook(patient(50), *quit_years_ago(16), pack_years(20)), None),
        (hook(patient(49), smoking("current"), pack_years(30)), None),
        (hook(patient(81), smoking("current"), pack_years(30)), None),
        (hook(patient(6)), None),
        (hook(patient(), smoking("never")), None),
        (hook(patient(), smoking("current"), pack_years(15)), None),
        (hook(patient(deceasedBoolean=True), smoking("current"), pack_years(30)), None),
        (hook(*smoker_resources(), conditions=bundle(condition("254637007"))), None),
        (hook(patient(), smoking("current"), pack_years(15, years_ago(8))), "updating"),
        (hook(patient(), *quit_years_ago(2), pack_years(15, years_ago(20))), "updating"),
        (hook(patient(), *quit_years_ago(8), pack_years(15, years_ago(8))), None),
        (hook(patient(), *quit_years_ago(16), pack_years(15, years_ago(20))), None),
        (hook(patient(), *quit_years_ago(2), pack_years(10, "2000"), *smoked(20, 40)), "Eligible"),
        (hook(patient(), *quit_years_ago(2), pack_years(25, "2000"), *smoked(5, 40)), "Eligible"),
        (hook(born_in_year(6)), None),
        (hook(born_in_year(35), smoking("current"), pack_years(5, years_ago(4))), None),
        (hook(born_in_year(62), smoking("current"), pack_years(5, years_ago(4))), "updating"),
        (hook(born_in_year(90), smoking("current"), *smoked(40, 60)), None),
        (hook(patient(30), smoking("never"), pack_years(2)), None),
        (hook(patient(), *quit_in_year(18), pack_years(40, years_ago(22))), None),
        (hook(patient(), *quit_in_year(18), pack_years(15, years_ago(22))), None),
        (hook(patient(), *quit_in_year(5), pack_years(15, years_ago(22))), "updating"),
        (hook(patient(), smoking("current"), OVER_30, *smoked(20, 40)), "Eligible"),
        (hook(patient(), smoking("current"), OVER_30, *smoked(5, 40)), "history needed"),
        (hook(patient(78), *quit_years_ago(17), *smoked(40, 45), INCHES_AS_CM), "Record needs"),
        (hook(patient(), smoking("current"), pack_years(30), INCHES_AS_CM), "Eligible"),
        (hook(patient(), smoking("never"), INCHES_AS_CM), None),
        (hook(patient(), smoking("former"), pack_years(30)), "history needed"),
        (hook(patient(), smoking("?")), "history needed"),
        (hook(patient(), smoking("never"), pack_years(30)), "checking"),
        (hook(patient(), smoking("never"), smoking("current", "2015")), "checking"),
    ],
)
def test_cards(api, call, summary):
    said = summaries(api, call)
    assert summary in said if summary else not said


def test_a_high_risk_outside_the_criteria(api):
    call = hook(patient(78), *quit_years_ago(17), *smoked(40, 45), *smoker_resources()[5:])
    assert "above the screening threshold" in summaries(api, call)


def test_absent_prefetch_is_not_empty_prefetch(api):
    absent = hook(patient())
    del absent["prefetch"]["smoking"]
    for call in (absent, hook(patient(), smoking=FAILED), hook(patient(), FAILED)):
        assert "smoking" in api.post(SERVICE, call).expect(412).json["issue"][0]["details"]["text"]
    for nothing in (None, bundle()):
        (card,) = api.post(SERVICE, hook(patient(), smoking=nothing)).expect(200).json["cards"]
        assert "history needed" in card["summary"] and "Do you smoke" in card["detail"]
    api.post(SERVICE, hook(patient(), patient=None)).expect(412)
    api.post(SERVICE, hook(patient(), patient=patient(id="p2"))).expect(422)


def test_a_card_says_if_diagnoses_were_not_seen(api):
    page = {**bundle(condition("13645005")), "link": [{"relation": "next", "url": "urn:page:2"}]}
    for conditions, seen in ((None, True), (FAILED, False), (page, False)):
        call = hook(*smoker_resources(), conditions=conditions)
        assert ("not all sent" not in api.post(SERVICE, call).json["cards"][0]["detail"]) == seen


def test_the_specifications_messages(api):
    def message(name):
        return json.loads(shared(f"data/fhir/cds-hooks/spec_{name}.json").read_text())

    call = message("01_request")
    api.post(SERVICE, call).expect(412)
    call["prefetch"] = {"patient": call["prefetch"]["patientToGreet"], "smoking": None}
    assert api.post(SERVICE, call).json == message("09_response")  # born in 1925
    assert b"patientId" in api.post(SERVICE, message("22_request")).expect(400).body


def test_feedback_is_tied_to_the_score_behind_the_card(daemon):
    api = daemon.api
    (card,) = api.post(SERVICE, ELIGIBLE).json["cards"]
    assert uuid.UUID(card["uuid"]).version == 4
    score = card["extension"]["oncorisk.scores"]["uspstf-2021"]["id"]
    past = api.get(f"/v1/scores/{score}").json
    assert (past["subject"], past["user"]) == ("Patient/p1", "Practitioner/7")

    item = {"card": card["uuid"], "outcomeTimestamp": "2024-03-18T09:30:00Z"}
    accepted = {**item, "outcome": "accepted", "acceptedSuggestions": [{"id": "any"}]}
    reason = {"reason": card["overrideReasons"][0], "userComment": CANARY}
    overridden = {**item, "outcome": "overridden", "overrideReason": reason}
    before = api.entry_count()
    api.post(f"{SERVICE}/feedback", {"feedback": [accepted, overridden]}).expect(200)
    entries = list(api.entries(before))
    assert [entry["status"] for entry in entries] == ["accepted", "overridden"]
    details = json.dumps(entries)
    assert "declined" in details and CANARY not in details

    for bad in ({"card": str(uuid.uuid4())}, {"card": "x"}, {"acceptedSuggestions": None}):
        api.post(f"{SERVICE}/feedback", {"feedback": [{**accepted, **bad}]}).expect(400)
    other = api.new_client("elsewhere", "score")
    other.post(f"{SERVICE}/feedback", {"feedback": [accepted]}).expect(400)


def base64url(number, size):
    return base64.urlsafe_b64encode(number.to_bytes(size, "big")).rstrip(b"=").decode()


KEYS = {
    "RS384": rsa.generate_private_key(65537, 2048),
    "ES384": ec.generate_private_key(ec.SECP384R1()),
}


def clients_file(folder, **changes):
    modulus = KEYS["RS384"].public_key().public_numbers().n
    point = KEYS["ES384"].public_key().public_numbers()
    x, y = base64url(point.x, 48), base64url(point.y, 48)
    keys = [
        {"kid": "RS384", "kty": "RSA", "n": base64url(modulus, 256), "e": "AQAB", **changes},
        {"kid": "ES384", "kty": "EC", "crv": "P-384", "x": x, "y": y},
    ]
    clients = [{"client": "the-ehr", "issuer": ISSUER, "keys": keys}]
    (folder / "clients.json").write_text(json.dumps({"base_url": BASE_URL, "clients": clients}))
    return folder / "clients.json"


def token(algorithm="RS384", key=None, kid=None, **changes):
    now = int(time.time())
    claims = {"iss": ISSUER, "aud": BASE_URL + SERVICE, "iat": now, "exp": now + 300}
    claims = {**claims, "jti": str(uuid.uuid4()), **changes}
    return jwt.encode(claims, key or KEYS.get(algorithm), algorithm, {"kid": kid or algorithm})


@pytest.fixture(scope="module")
def trusting(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trusting")
    with Daemon(folder, "--cds-clients", clients_file(folder)) as running:
        yield running


@pytest.mark.parametrize("algorithm", KEYS)
def test_a_signed_token_is_good_once_and_names_its_client(trusting, algorithm):
    ehr = Client(trusting.url, token(algorithm, aud=["urn:other", BASE_URL + SERVICE]))
    (card,) = ehr.post(SERVICE, ELIGIBLE).expect(200).json["cards"]
    assert b"used before" in ehr.post(SERVICE, ELIGIBLE).expect(401).body
    item = {"card": card["uuid"], "outcome": "overridden", "outcomeTimestamp": "2024-03-18"}
    ehr = Client(trusting.url, token(algorithm, aud=f"{BASE_URL}{SERVICE}/feedback"))
    ehr.post(f"{SERVICE}/feedback", {"feedback": [item]}).expect(200)
    recorded = {(entry.get("client"), entry["action"]) for entry in trusting.api.entries()}
    assert {("the-ehr", "advise"), ("the-ehr", "feedback")} <= recorded


def test_other_tokens_are_refused(trusting, api):
    now = int(time.time())
    header, claims, signature = token().split(".")
    refused = {
        token(exp=now - 600): "expired",
        token(exp=now + 86400): "within an hour",
        token(exp=None): "needs exp",
        token(iat=now + 600): "not valid yet",
        token(nbf=now + 600): "not valid yet",
        token(aud=BASE_URL): "aud",
        token(jti=None): "jti",
        token(iss="https://other.example.org"): "not signed",
        token("ES384", ec.generate_private_key(ec.SECP384R1())): "not signed",
        token("ES384", kid="RS384"): "not signed",
        token("RS256", KEYS["RS384"], "RS384"): "not signed",
        token("HS384", "AQAB", "RS384"): "not signed",
        token("none", kid="RS384"): "not signed",
        f"{header}.{token().split('.')[1]}.{signature}": "not signed",
        f"{header}.{claims}.": "not signed",
        f"{header}.{claims}": "not signed",
        token("ES384").rpartition(".")[0] + ".": "not signed",
        f"e30.{claims}.{signature}": "not signed",
        "..": "not a JWT",
    }
    for text, cause in refused.items():
        assert cause in Client(trusting.url, text).post(SERVICE, ELIGIBLE).expect(401).body.decode()
    Client(trusting.url, token(aud=f"{BASE_URL}/v1/models")).get("/v1/models").expect(401)
    Client(api.url, token()).post(SERVICE, ELIGIBLE).expect(401)


@pytest.mark.parametrize(
    "change, cause",
    [({"d": "AQAB"}, "private"), ({"kty": "oct"}, "RSA or P-384"), ({"n": "AQAB"}, "2048 bits")],
)
def test_a_bad_key_stops_the_start(tmp_path, change, cause):
    flags = ["--data", tmp_path / "data", "--listen", "127.0.0.1:0"]
    flags += ["--cds-clients", clients_file(tmp_path, **change)]
    assert cause in oncorisk(*flags, status=1, program="oncoriskd").stderr
