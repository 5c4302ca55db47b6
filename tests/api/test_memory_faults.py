"""When an allocation fails, the outcome is an error or the exact right answer."""
import http.client
import itertools
import json
import re

import pytest

from tests.support import contract
from tests.support.artefacts import small_logistic
from tests.support.client import Client
from tests.support.faults import FaultyDaemon
from tests.support.genetics import BASE, polygenic
from tests.support.genotype_files import bgzip, form, vcf
from tests.support.paths import LONG_FORM, ROOT
from tests.support.programs import oncorisk
from tests.support.standards import SMOKER
from tests.support.tour import Call, Tour

pytestmark = pytest.mark.sweep
FOREVER = 1 << 62
PATIENT = {"copd": True, "bmi": 27}
FITS = {
    "logistic": "--outcome cancer --predictors age,smoker,size".split(),
    "cox": "--outcome died --time months --predictors age,smoker,size".split(),
}
PASSING = re.compile(rb"\d+-[0-9a-f]{10}|\d{4}-\d\d-\d\dT[\d:.]+Z|[0-9a-f]{8}-[0-9a-f-]{27}")


def starved(faults, place, lasting, action):
    """Fails the action's allocation number `place` and, if `lasting`, all after it. The reply is
    None if there was not even memory for a refusal."""
    faults.fail_allocations_from = first = faults.allocations + place
    faults.fail_allocations_to = FOREVER if lasting else first
    try:
        return action()
    except (ConnectionError, http.client.HTTPException):
        return None
    finally:
        faults.fail_allocations_to = 0


def places(faults, action, sample, first=1):
    """Each allocation that the action makes or, in the short form, an even sample of them."""
    before = faults.allocations
    action()
    count = faults.allocations - before + 1
    return range(first, count + 1, count // (3000 if LONG_FORM else sample) + 1)


def content(reply):
    return reply.status, PASSING.sub(b"", reply.body)


def check_route(daemon, call, sample):
    faults, client = daemon.faults, Client(daemon.url, daemon.key, checked=False)

    def send():
        return call.send(client)

    # Before anything is cached: connections, statements, compiled models.
    for place in range(1, 2000 if LONG_FORM else 200, 1 if LONG_FORM else 50):
        reply = starved(faults, place, True, send)
        if reply and reply.status != 503:
            break
    send()
    sweep = places(faults, send, sample)
    before = send()
    for place, lasting in itertools.product(sweep, [False, True]):
        reply, after = starved(faults, place, lasting, send), send()
        said = f"{call.method} {call.path}, allocation {place}, lasting {lasting}"
        assert after.status == before.status, said
        # The process that unpacks genotypes cannot tell a shortage from reaching its own limit.
        if reply and reply.status != 503 and b"too much memory to unpack" not in reply.body:
            assert reply.status == after.status, (said, reply.body)
            assert content(reply) == content(after) or content(before) != content(after), said
        before = after
    return before.status


@pytest.mark.parametrize("part", range(4))
def test_every_route_refuses_or_answers_exactly(tmp_path, part):
    with FaultyDaemon(tmp_path) as daemon:
        tour = Tour(daemon.api)
        for route in list(contract.OPERATIONS)[part::4]:
            check_route(daemon, tour.call(route), sample=12)


def test_other_forms_of_request_and_reply_likewise(tmp_path):
    unknown = {"inputs": SMOKER | {"years_quit": None, "education": None}}
    lines = "".join(json.dumps({"inputs": row}) + "\n" for row in (SMOKER, {"age": "x"}))
    packed, form_headers = form([("genotypes", bgzip(vcf())), ("request", b'{"subject": "a"}')])
    with FaultyDaemon(tmp_path) as daemon:
        daemon.api.publish(polygenic())
        for path, headers, body in [
            ("plcom2012/score", {"Idempotency-Key": "k"}, unknown),
            ("plcom2012/score", {"Accept": "application/fhir+json"}, unknown),
            ("plcom2012/batch", {"Content-Type": "application/x-ndjson"}, lines),
            ("g/score", {}, {"inputs": {"genotypes": BASE}}),
            ("g/score", form_headers, packed),
            ("g/batch", {"Content-Type": "text/vcf"}, vcf()),
        ]:
            call = Call("POST", f"/v1/models/{path}", {}, {}, headers, body)
            assert check_route(daemon, call, sample=12) == 200


def test_a_shortage_is_never_taken_for_an_edited_log(tmp_path):
    with FaultyDaemon(tmp_path) as daemon:
        api = Client(daemon.url, daemon.key, checked=False)
        api.score("plcom2012", SMOKER, subject="a")
        api.post("/v1/erasures", {"client": "admin", "subject": "a"}).expect(200)
        api.withdraw("bach", 1, breaking=True).expect(200)
        api.new_client("clinic", "score")
        api.delete("/v1/keys/2").expect(200)

        def verify():
            return api.post("/v1/audit/verify")

        for place in places(daemon.faults, verify, sample=150):
            reply = starved(daemon.faults, place, False, verify)
            assert not reply or reply.status == 503 or reply.json["intact"], reply.body


@pytest.mark.parametrize("trainer", ["logistic", "cox"])
def test_a_fit_fails_or_writes_the_same_artefact(tmp_path, trainer):
    shim, artefact = FaultyDaemon(tmp_path), tmp_path / "model.json"
    table = ROOT / "tests/fixtures/fits/cohort.csv"
    command = ["train", trainer, table, *FITS[trainer], "--folds", 2, "-o", artefact]

    def fit():
        return oncorisk(*command, env=shim.env, status=None)

    oncorisk("train", trainer, "--help", env=shim.env)  # libraries may abort as they start
    sweep = places(shim.faults, fit, sample=12, first=shim.faults.allocations + 1)
    expected = PASSING.sub(b"", artefact.read_bytes())
    for place, lasting in itertools.product(sweep, [False, True]):
        artefact.unlink(missing_ok=True)
        done = starved(shim.faults, place, lasting, fit)
        if done.returncode == 0:
            assert PASSING.sub(b"", artefact.read_bytes()) == expected, place
        else:
            assert done.returncode == 1 and "memory" in done.stderr, (place, done)


def test_a_model_is_published_whole_or_not_at_all(tmp_path):
    """The weight has more digits than the first buffer of jansson's lexer holds."""
    weights = (0.5 + number / 7919 for number in itertools.count(1))
    with FaultyDaemon(tmp_path) as daemon:
        api = Client(daemon.url, daemon.key, checked=False)
        acknowledged = {}

        def check(version):
            path = f"/v1/models/small/versions/{version}/artefact"
            weight = api.get(path).expect(200).json["terms"][0]["weight"]
            assert acknowledged.get(version, weight) == weight
            reply = api.post(f"/v1/models/small/score?version={version}", {"inputs": PATIENT})
            assert reply.json["contributions"]["terms"]["copd"] == weight

        def publish():
            weight = next(weights)
            reply = api.upload(small_logistic(copd_weight=weight))
            assert reply.status in (201, 503), reply.body
            if reply.status == 201:
                acknowledged[reply.json["version"]] = weight
                assert api.activate("small", reply.json["version"]).status in (200, 503)

        def history():
            versions = api.get("/v1/models/small/versions").expect(200).json["versions"]
            return api.get("/v1/models/small/active").json, versions

        publish()
        for place in places(daemon.faults, publish, sample=60):
            for lasting in (False, True):
                starved(daemon.faults, place, lasting, publish)
                check(api.score("small", PATIENT)["version"])
        active, versions = history()
        api = Client(daemon.restart().url, daemon.key, checked=False)
        assert history() == (active, versions)
        for version in range(1, max(len(versions), *acknowledged) + 1):
            check(version)
