"""Holds replies to openapi.yaml."""
import functools
import re

import jsonschema
import yaml

from tests.support.paths import ROOT

SPEC = yaml.load((ROOT / "openapi.yaml").read_text(), yaml.CSafeLoader)
RESOLVER = jsonschema.RefResolver.from_schema(SPEC)
OPERATIONS = {
    (method.upper(), path): operation
    for path, item in SPEC["paths"].items()
    for method, operation in item.items()
    if method != "parameters"
}


def resolved(node):
    return RESOLVER.resolve(node["$ref"])[1] if "$ref" in node else node


@functools.cache
def route_of(method, path):
    """The documented route, preferring a literal part to a parameter."""
    matches = [
        route
        for route in OPERATIONS
        if route[0] == method
        and re.fullmatch(re.sub(r"\\{\w+\\}", "[^/]+", re.escape(route[1])), path)
    ]
    return min(matches, key=lambda route: route[1].count("{"), default=None)


def validate(instance, schema):
    # A resolver of its own, since one keeps a stack and tests validate from several threads.
    resolver = jsonschema.RefResolver.from_schema(SPEC)
    jsonschema.Draft202012Validator(schema, resolver=resolver).validate(instance)


def check_reply(method, target, reply):
    route = route_of(method, target.partition("?")[0])
    if not route:
        assert method in ("HEAD", "OPTIONS") or 400 <= reply.status < 500, f"undocumented {target}"
        return
    responses = OPERATIONS[route]["responses"]
    response = responses.get(str(reply.status)) or responses.get(f"{reply.status // 100}XX")
    assert response, f"{route} gave an undocumented {reply.status}: {reply.body[:300]}"
    content = resolved(response).get("content", {})
    if not content:
        assert not reply.body
        return
    media_type = reply.headers.get_content_type()
    assert media_type in content, f"{route} gave an undocumented {media_type}"
    if media_type.endswith(("/json", "+json")) and "schema" in content[media_type]:
        validate(reply.json, content[media_type]["schema"])
