"""The route table and openapi.yaml say the same."""
import re

import pytest

from tests.support import contract
from tests.support.client import Client
from tests.support.paths import ROOT

ROLES = ["score", "audit", "admin", "metrics"]


def test_every_route_is_in_both():
    table = (ROOT / "server/api/routes.c").read_text()
    served = set(re.findall(r'\{"([A-Z]+)",\s+"(/[^"]*)"', table))
    assert served == set(contract.OPERATIONS)


def test_the_daemon_serves_the_same_file(api):
    assert Client(api.url).get("/openapi.yaml").body == (ROOT / "openapi.yaml").read_bytes()


@pytest.mark.parametrize("role", [None, *ROLES])
def test_each_route_admits_exactly_its_documented_roles(api, role):
    client = api.new_client(f"only-{role}", role) if role else Client(api.url)
    for (method, path), operation in contract.OPERATIONS.items():
        status = client.call(method, re.sub(r"\{\w+\}", "999999", path)).status
        if operation.get("security") == [] or role in operation["x-roles"]:
            assert status not in (401, 403), (method, path)
        else:
            assert status == (403 if role else 401), (method, path)
