"""Running evaluations, and comparing them with a peer's."""
import json

import pytest

from tests.support.paths import ROOT
from tests.support.programs import oncorisk

FIXTURES = ROOT / "tests/fixtures/validation"


def evaluate(source, options, *more):
    """`source` is a path, or else the file's text."""
    path, text = ("-", source) if isinstance(source, str) else (source, None)
    done = oncorisk("evaluate", path, *options.split(), *more, "--json", stdin=text)
    return json.loads(done.stdout)


def differences(ours, theirs, path=""):
    """Where ours does not have what theirs has, to 1e-8."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key, value in theirs.items():
            yield from differences(ours.get(key, "absent"), value, f"{path}.{key}")
    elif isinstance(theirs, list) and isinstance(ours, list) and len(ours) == len(theirs):
        for index, pair in enumerate(zip(ours, theirs)):
            yield from differences(*pair, f"{path}.{index}")
    elif not isinstance(theirs, (int, float)):
        if ours != theirs:
            yield path, ours, theirs
    elif ours != pytest.approx(theirs, rel=1e-8, abs=1e-8):
        yield path, ours, theirs


def codes(statistics):
    return {warning["code"] for warning in statistics["warnings"]}


def omitted(statistics):
    return {item["what"] for item in statistics["omitted"]}
