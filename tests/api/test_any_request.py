"""No request gets a 5xx or a reply that openapi.yaml does not describe.

Each route's working call is spoiled at random, with values that its schemas allow and values that
they do not. The client checks every reply against the file.
"""
import copy
import gzip
import json
import random

import pytest

from tests.support import contract
from tests.support.paths import LONG_FORM
from tests.support.programs import CANARY
from tests.support.tour import Tour, bodies_of, parameters_of

pytestmark = pytest.mark.sweep
NUMBERS = [
    0,
    1,
    2,
    3,
    -1,
    0.5,
    -0.0,
    255,
    2**31,
    2**53,
    2**63 - 1,
    2**64,
    1e308,
    -1e308,
    5e-324,
]
TEXTS = ["", " ", "lccm", "plcom2012", "glioma-grs5", "admin", "years_quit", "NA", "=1+1", "%s%n"]
TEXTS += ["a" * 65, "é" * 300, "\0", "\r\n", "<b>\"'", "../..", "\ud7ff🫁", CANARY, "1,2", "x=y:z"]
TEXTS += ["2027-01-01", "0000-00-00", "9999-12-31T23:59:59Z", "1-0000000000", "true", "1e999"]
ANYTHING = [*NUMBERS, *TEXTS, None, True, False, [], {}, [[]], [None], {"": {}}]
MEDIA_TYPES = ["application/json", "application/fhir+json", "text/csv", "application/x-ndjson"]
MEDIA_TYPES += ["multipart/form-data; boundary=x", "multipart/form-data", "text/html", "*/*", ""]


def value_for(schema, chance):
    schema = contract.resolved(schema if isinstance(schema, dict) else {})
    kind = schema.get("type")
    kind = chance.choice(kind) if isinstance(kind, list) else kind
    if chance.random() < 0.15:
        kind = schema = {}
    if "enum" in schema:
        return chance.choice(schema["enum"])
    if kind == "object":
        wanted = [*schema.get("required", []), *sample(schema.get("properties", {}), chance)]
        return {key: value_for(schema.get("properties", {}).get(key), chance) for key in wanted}
    if kind == "array":
        return [value_for(schema.get("items"), chance) for _ in range(chance.randrange(4))]
    if kind in ("integer", "number"):
        ends = [
            schema[end] + d for end in ("minimum", "maximum") if end in schema for d in (-1, 0, 1)
        ]
        return chance.choice(ends + NUMBERS)
    pool = TEXTS if kind == "string" else [True, False] if kind == "boolean" else ANYTHING
    return copy.deepcopy(chance.choice(pool))


def sample(items, chance):
    return chance.sample(list(items), min(len(items), chance.randrange(3)))


def spots(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    )
    for key in keys:
        yield value, key
        yield from spots(value[key])


def spoil_json(body, schema, chance):
    found = list(spots(body))
    if not found or chance.random() < 0.3:
        drawn = value_for(schema, chance)
        return {**drawn, **body} if isinstance(drawn, dict) and isinstance(body, dict) else [drawn]
    parent, key = chance.choice(found)
    if chance.random() < 0.2:
        del parent[key]
    else:
        kind = {str: "string", int: "integer", float: "number"}.get(type(parent[key]))
        parent[key] = value_for({"type": kind}, chance)
    return body


def spoil_table(text, chance):
    rows = [line.split(",") for line in text.splitlines() or [""]]
    rows += [list(rows[-1]) for _ in range(chance.choice([0, 0, 30]))]
    for row in chance.sample(rows, 1 + len(rows) // 8):
        row[chance.randrange(len(row))] = str(chance.choice(NUMBERS + TEXTS))
    return "".join(",".join(row) + "\n" for row in rows)


def spoil_bytes(body, chance):
    data = (body if isinstance(body, str) else json.dumps(body)).encode()
    cut = chance.randrange(len(data) + 1)
    spoilt = [data[:cut], data[:cut] + b'\xff"' + data[cut:], gzip.compress(data)[:cut], data * 2]
    return chance.choice([*spoilt, gzip.compress(data), data.decode().encode("utf-16")])


def spoil_parameter(call, parameter, chance):
    name, value = parameter["name"], value_for(parameter.get("schema"), chance)
    text = value if isinstance(value, str) else json.dumps(value)
    if parameter["in"] == "header":
        call.headers[name] = text.encode("unicode_escape").decode()
    elif parameter["in"] == "path":
        call.parts[name] = text or "-"
    else:
        call.query[name] = value if isinstance(value, list) else text


def spoiled(call, chance):
    route, call = (call.method, call.path), copy.deepcopy(call)
    parameters = parameters_of(route)
    schema = next(iter(bodies_of(route).values()), {}).get("schema")
    for _ in range(chance.choice([1, 1, 2, 3])):
        roll = chance.random()
        if roll < 0.1:
            call.headers[chance.choice(["Accept", "Content-Type"])] = chance.choice(MEDIA_TYPES)
        elif parameters and (roll < 0.5 or call.body is None):
            spoil_parameter(call, chance.choice(parameters), chance)
        elif isinstance(call.body, str):
            call.body = spoil_table(call.body, chance)
        else:
            call.body = spoil_json(call.body, schema, chance)
    if call.body is not None and chance.random() < 0.1:
        call.body = spoil_bytes(call.body, chance)
    return call


def check_routes(daemon, routes):
    tour = Tour(daemon.api)
    for route in routes:
        chance, call = random.Random(str(route)), tour.call(route)
        breadth = len(parameters_of(route)) + 8 * len(bodies_of(route)) + 1
        for _ in range(breadth * (200 if LONG_FORM else 4)):
            sent = spoiled(call, chance)
            assert sent.send(daemon.api).status < 500, sent


def test_any_read(daemon):
    check_routes(daemon, [route for route in contract.OPERATIONS if route[0] == "GET"])


@pytest.mark.parametrize(
    "route", [route for route in contract.OPERATIONS if route[0] != "GET"], ids=" ".join
)
def test_any_other_call(daemon, route):
    """Each on a daemon of its own, since it may withdraw a model or revoke a key."""
    check_routes(daemon, [route])
