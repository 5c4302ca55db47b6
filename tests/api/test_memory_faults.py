"""When an allocation fails, the outcome is an error or the exact right answer."""
import http.client
import itertools
import re

import pytest

from tests.support import contract
from tests.support.artefacts import small_logistic
from tests.support.client import Client
from tests.support.faults import FaultyDaemon
from tests.support.paths import LONG_FORM
from tests.support.tour import Tour

pytestmark = pytest.mark.sweep
FOREVER = 1 << 62
PATIENT = {"copd": True, "bmi": 27}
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


def places(faults, action, sample):
    """Each allocation that the action makes or, in the short form, an even sample of them."""
    before = faults.allocations
    action()
    count = faults.allocations - before + 1
    return range(1, count + 1, count // (3000 if LONG_FORM else sample) + 1)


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
        if reply and reply.status != 503:
            assert reply.status == after.status, (said, reply.body)
            assert content(reply) == content(after) or content(before) != content(after), said
        before = after


@pytest.mark.parametrize("part", range(4))
def test_every_route_refuses_or_answers_exactly(tmp_path, part):
    with FaultyDaemon(tmp_path) as daemon:
        tour = Tour(daemon.api)
        for route in list(contract.OPERATIONS)[part::4]:
            check_route(daemon, tour.call(route), sample=12)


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
