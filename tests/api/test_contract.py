"""The route table and openapi.yaml say the same."""
import re

import pytest

from tests.support import contract
from tests.support.client import Client
from tests.support.paths import ROOT
from tests.support.tour import Tour

ROLES = ["score", "audit", "admin", "metrics"]


def test_every_route_is_in_both():
    table = (ROOT / "server/api/routes.c").read_text()
    served = set(re.findall(r'\{"([A-Z]+)",\s+"(/[^"]*)"', table))
    assert served == set(contract.OPERATIONS)


def test_the_daemon_serves_the_same_file(api):
    assert Client(api.url).get("/openapi.yaml").body == (ROOT / "openapi.yaml").read_bytes()


def test_every_documented_example_works(daemon):
    tour = Tour(daemon.api)
    for route in contract.OPERATIONS:
        reply = tour.call(route).send(daemon.api)
        # Fetching is off by default.
        assert reply.status < 300 or b"--fetch-hosts" in reply.body, (route, reply.body)


@pytest.mark.parametrize("role", [None, "revoked", *ROLES])
def test_each_route_admits_exactly_its_documented_roles(daemon, role):
    tour, client = Tour(daemon.api), Client(daemon.url)
    if role:
        client = daemon.api.new_client("admin", *([role] if role in ROLES else ROLES))
    if role == "revoked":
        daemon.api.delete(f"/v1/keys/{client.get('/v1/keys/current').json['id']}").expect(200)
    for route, operation in contract.OPERATIONS.items():
        reply = tour.call(route).send(client)
        if operation.get("security") == [] or role in operation["x-roles"]:
            assert reply.status < 300 or b"--fetch-hosts" in reply.body, (route, reply.body)
        else:
            assert reply.status == (403 if role in ROLES else 401), route
