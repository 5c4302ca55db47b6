"""Small artefacts and patients whose answers can be worked out by hand."""
import json
import math

from tests.support.paths import BUILD

NODULE = {"years_quit": 3, "vessel_count": 9, "nodule_count": 2}


def logistic(x):
    return 1 / (1 + math.exp(-x))


def shipped(name):
    return json.loads((BUILD / "models" / f"{name}.json").read_text())


def small_logistic(name="small", copd_weight=0.5, **members):
    """logit = -2 + 0.5 copd + 0.05 (bmi - 27)."""
    return {
        "format": 1,
        "name": name,
        "kind": "logistic",
        "inputs": {"copd": {"type": "boolean"}, "bmi": {"type": "number", "min": 10, "max": 90}},
        "outputs": {"probability": {"type": "absolute_risk", "meaning": "A made-up risk."}},
        "intercept": -2,
        "terms": [
            {"name": "copd", "value": "copd", "weight": copd_weight},
            {"name": "bmi", "value": "bmi - 27", "weight": 0.05},
        ],
        "bands": {"of": "probability", "cuts": [0.15], "names": ["low", "high"]},
        "checks": [{"inputs": {"copd": False, "bmi": 27}, "outputs": {"probability": 0.119202922}}],
        **members,
    }


def constant(name, value):
    return {
        "format": 1,
        "name": name,
        "kind": "linear",
        "intercept": value,
        "outputs": {"index": {"type": "index", "meaning": "A constant."}},
        "checks": [{"inputs": {}, "outputs": {"index": value}}],
    }
