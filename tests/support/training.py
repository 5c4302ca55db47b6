"""What the trainers' tests share: R's answers, and the daemon's verdict on a trained artefact."""
import json

import pytest

from tests.support.lists import post_list, rows_of
from tests.support.omics import read_rows
from tests.support.paths import ROOT

IN_R = json.loads((ROOT / "tests/fixtures/training/expected.json").read_text())


def close_to(values):
    return pytest.approx(values, rel=1e-6, abs=1e-9)


def assert_weights(artefact, in_r):
    """R lists the intercept, if it has one, before the terms that were estimated."""
    terms = list(artefact["about"]["training"]["coefficients"].values())
    skipped = int(artefact["kind"] == "logistic")
    assert [term["weight"] for term in terms] == close_to(in_r["weight"][skipped:])
    assert [term["se"] for term in terms] == close_to(in_r["se"][skipped:])
    if skipped:
        assert artefact["intercept"] == close_to(in_r["weight"][0])
        assert artefact["covariance"][0][0] ** 0.5 == close_to(in_r["se"][0])


def with_interval(reply, output):
    return [reply["outputs"][output], *reply["intervals"][output]]


def cross_validated(artefact):
    return artefact["about"]["training"]["performance"]["cross_validated"]["value"]


def assert_serves_predictions(api, artefact, cohort, predictions, **query):
    """Uploads the artefact and scores the training table, whose header must be its first line."""
    api.publish(artefact)
    served = rows_of(
        post_list(api, artefact["name"], cohort.read_bytes(), **query).expect(200).body
    )
    own = read_rows(predictions)
    assert len(own) == artefact["about"]["training"]["rows"]
    for output in artefact["outputs"]:
        got = [float(served[int(row["line"]) - 2][output]) for row in own]
        assert got == pytest.approx([float(row[output]) for row in own], rel=1e-12, abs=1e-15)
