"""Impact reports, recalls and replays."""
import collections
import json
import random

import pytest

from tests.support.artefacts import logistic, small_logistic
from tests.support.genetics import (
    BASE,
    SCORE_G,
    genotypes_of,
    pathway_model,
    polygenic,
    random_variants,
)
from tests.support.programs import CANARY
from tests.support.records import flood
from tests.support.standards import bundle, concept, observation, patient, quantity

VERSIONS = "/v1/models/small/versions"


def impact(api, version, query=""):
    return api.post(f"{VERSIONS}/{version}/impact{query}").expect(200).json


def recall(api, to):
    return api.post(f"{VERSIONS}/1/recall?to={to}").expect(200).json


def reasons(api, to):
    return {row["subject"]: row["why"] for row in recall(api, to)["subjects"]}


def cells(report):
    return {(cell["before"], cell["after"]): cell["count"] for cell in report["bands"]}


def with_input(name, declaration, value, weight, neutral):
    """The small model with one more input, whose term is 0 at `neutral`."""
    artefact = small_logistic()
    artefact["inputs"][name] = declaration
    artefact["terms"].append({"name": name, "value": value, "weight": weight})
    artefact["checks"][0]["inputs"][name] = neutral
    return artefact


def test_the_report_and_the_recall_agree_with_a_calculation_by_hand(daemon):
    def risk(weight, patient):
        return logistic(-2 + weight * patient["copd"] + 0.05 * (patient["bmi"] - 27))

    def band(weight, patient):
        return "high" if risk(weight, patient) >= 0.15 else "low"

    api, seeded = daemon.api, random.Random(5)
    api.publish(small_logistic())
    patients = [{"copd": seeded.random() < 0.5, "bmi": seeded.uniform(15, 40)} for _ in range(150)]
    ids = [api.score("small", p, subject=f"P{n}")["id"] for n, p in enumerate(patients)]
    api.try_score("small", {"copd": True, "bmi": 500}).expect(422)
    api.upload(small_logistic(copd_weight=0.1))
    api.post("/v1/models/small/score?version=2", {"inputs": patients[0]}).expect(200)

    report = impact(api, 2)
    shifts = [risk(0.1, p) - risk(0.5, p) for p in patients]
    moved = [n for n, p in enumerate(patients) if band(0.5, p) != band(0.1, p)]
    assert (report["results"], report["replayed"], report["changed"]) == (150, 150, len(moved))
    assert cells(report) == collections.Counter((band(0.5, p), band(0.1, p)) for p in patients)
    assert report["shifts"] == [
        {
            "output": "probability",
            "compared": 150,
            "rose": 0,
            "fell": sum(p["copd"] for p in patients),
            "mean": pytest.approx(sum(shifts) / 150),
            "min": pytest.approx(min(shifts)),
            "max": 0,
        }
    ]
    rows = recall(api, 2)["subjects"]
    assert moved and [(row["subject"], row["id"]) for row in rows] == [
        (f"P{n}", ids[n]) for n in moved
    ]
    assert [row["after"]["value"] for row in rows] == pytest.approx(
        [risk(0.1, patients[n]) for n in moved]
    )
    assert impact(api, 1, "?from=2")["results"] == 1


def test_an_admin_gets_sums_and_only_an_auditor_gets_subjects(daemon):
    api = daemon.api
    admin, auditor = api.new_client("it", "admin"), api.new_client("board", "audit")
    api.publish(small_logistic())
    score = api.score("small", {"copd": True, "bmi": 27}, subject=CANARY, user=CANARY)
    api.upload(small_logistic(copd_weight=0.1))
    start = api.entry_count()
    report = json.dumps(impact(admin, 2))
    assert CANARY not in report and score["id"] not in report
    admin.post(f"{VERSIONS}/1/recall?to=2").expect(403)
    assert reasons(auditor, 2) == {CANARY: "band"}
    entries = list(api.entries(start))
    assert [(entry["client"], entry["action"], entry["status"]) for entry in entries] == [
        ("it", "impact", "done"),
        ("it", "recall", "refused"),
        ("board", "recall", "done"),
    ]
    assert CANARY not in json.dumps(entries)


def test_a_comparison_that_would_pass_for_an_all_clear_is_refused(daemon):
    api = daemon.api
    api.publish(small_logistic())
    api.upload(small_logistic(copd_weight=0.1))
    api.post(f"{VERSIONS}/1/impact").expect(409)
    api.post(f"{VERSIONS}/1/recall").expect(409)
    api.post(f"{VERSIONS}/1/recall", {"to": 2}).expect(422)
    api.withdraw("small", 2).expect(200)
    api.post(f"{VERSIONS}/1/recall?to=2").expect(410)
    api.withdraw("small", 1, breaking=True).expect(200)
    assert "no active version" in api.post(f"{VERSIONS}/1/recall").expect(404).json["detail"]


def test_a_candidate_gets_inputs_that_the_old_version_ignored_and_the_rest_are_listed(daemon):
    api = daemon.api
    api.publish(small_logistic())
    for subject, more in {
        "old": {"age": 80},
        "young": {"age": 50},
        "unsaid": {},
        "gone": {},
    }.items():
        api.score("small", {"copd": False, "bmi": 27, **more}, subject=subject)
    api.score("small", {"copd": False, "bmi": 27, "age": None}, subject="unknown")
    api.post("/v1/erasures", {"client": "admin", "subject": "gone"}).expect(200)
    api.upload(with_input("age", {"type": "number", "min": 18, "max": 99}, "age - 50", 0.1, 50))
    report = impact(api, 2)
    assert (report["results"], report["not_replayed"], report["erased"]) == (5, 2, 1)
    assert report["obstacles"] == [{"input": "age", "count": 1}]
    assert cells(report) == {("low", "low"): 1, ("low", "high"): 1, ("low", None): 1}
    assert reasons(api, 2) == {
        "old": "band",
        "unsaid": "not_replayed",
        None: "erased",
        "unknown": "band",
    }


def test_stored_values_move_by_meaning_and_never_by_position_or_into_another_unit(daemon):
    def graded(*values, **bmi):
        artefact = with_input(
            "grade", {"type": "category", "values": values}, "grade == 'poor'", 1, "good"
        )
        artefact["inputs"]["bmi"].update({"unit": "kg/m2", **bmi})
        artefact["inputs"] = (
            dict(reversed(artefact["inputs"].items())) if bmi else artefact["inputs"]
        )
        return artefact

    api = daemon.api
    api.publish(graded("good", "fair", "poor"))
    for grade, bmi in [("good", 20), ("fair", 27), ("poor", 27), (None, 70)]:
        api.score("small", {"copd": False, "bmi": bmi, "grade": grade}, subject=str(grade))

    def under(artefact):
        return reasons(api, api.upload(artefact).expect(201).json["version"])

    assert under(graded("poor", "good", "fair", max=80)) == {}
    assert under(graded("good", "poor")) == {"fair": "not_replayed"}
    assert under(graded("good", "fair", "poor", max=60)) == {"None": "not_replayed"}
    assert (
        list(under(graded("good", "fair", "poor", unit="lb/in2")).values()) == ["not_replayed"] * 4
    )


def test_what_a_record_proved_of_an_unknown_category_still_holds(daemon):
    def by_smoking(*values):
        declaration = {"type": "category", "values": values}
        return with_input("smoking_status", declaration, "smoking_status != 'never'", 1, "never")

    api = daemon.api
    api.publish(by_smoking("never", "former", "current"))
    former_or_current = observation("72166-2", valueCodeableConcept=concept("77176002"))
    denial = observation("13645005", valueBoolean=False)
    record = bundle(patient(), former_or_current, denial, quantity("39156-5", 27, "kg/m2"))
    api.post("/fhir/$assess?model=small", record).expect(200)
    api.upload(by_smoking("current", "former", "never")).expect(201)
    # An ever-smoker has logistic(-1), which is high. A never-smoker's logistic(-2) would be low.
    assert cells(impact(api, 2)) == {("high", "high"): 1}


def test_without_bands_a_recall_goes_by_outputs_and_by_who_the_model_applies_to(daemon):
    def unbanded(weight, limit):
        rule = {"when": f"bmi > {limit}", "input": "bmi", "detail": "Not studied."}
        return small_logistic(copd_weight=weight, bands=None, not_applicable=[rule])

    api = daemon.api
    api.publish(unbanded(0.5, 40))
    patients = {"same": (False, 27), "moved": (True, 27), "bounded": (None, 27)}
    for subject, (copd, bmi) in {**patients, "in": (False, 45), "out": (True, 60)}.items():
        api.try_score("small", {"copd": copd, "bmi": bmi}, subject=subject)
    api.upload(unbanded(0.6, 50))
    assert reasons(api, 2) == {"moved": "outputs", "bounded": "outputs", "in": "band"}
    assert cells(impact(api, 2))[("not_applicable", None)] == 1


@pytest.mark.threads
def test_a_recall_of_several_pages_lists_each_subject_once_and_in_order(daemon):
    api, subjects = daemon.api, [f"S{n}" for n in range(4500)]
    flood(daemon, subjects)
    api.upload(small_logistic("lccm"))
    api.checked = False
    rows = api.post("/v1/models/lccm/versions/1/recall?to=2").expect(200).json["subjects"]
    assert sorted(row["subject"] for row in rows) == sorted(subjects)
    numbers = [int(row["id"].split("-")[0]) for row in rows]
    assert numbers == sorted(numbers)
    found = daemon.command("audit", "search", "--limit", 450, "--model", "lccm", "--json").stdout
    assert [score["id"] for score in json.loads(found)["scores"]] == [
        r["id"] for r in rows[:-451:-1]
    ]


def test_large_entries_that_overflow_a_page_are_all_replayed(daemon):
    api = daemon.api
    api.publish(small_logistic())
    for n in range(12):
        api.score("small", {"copd": True, "bmi": 27, "sex": "x" * 1000000}, subject=str(n))
    api.upload(small_logistic(copd_weight=0.1))
    assert [row["subject"] for row in recall(api, 2)["subjects"]] == [str(n) for n in range(12)]


def test_a_replay_uses_the_results_own_version_and_adds_no_result(daemon):
    api = daemon.api
    api.publish(small_logistic())
    scores = [api.score("small", {"copd": copd, "bmi": 27}, subject="A") for copd in (True, None)]
    api.try_score("small", {"copd": 1.5, "bmi": 27}).expect(422)
    *_, invalid = api.entries()
    api.publish(small_logistic(copd_weight=0.1))
    for score in scores:
        replay = api.post(f"/v1/scores/{score['id']}/replay").expect(200).json
        assert replay["identical"] and replay["original"] == score
        assert replay["replayed"].items() <= score.items()
    assert impact(api, 2, "?from=1")["results"] == 2
    api.post(f"/v1/scores/{invalid['id']}/replay").expect(409)
    path = f"/v1/scores/{scores[0]['id']}/replay"
    api.new_client("other", "score").post(path).expect(404)
    api.post("/v1/erasures", {"client": "admin", "subject": "A"}).expect(200)
    api.post(path).expect(410)


def genetic_shift(api, artefact):
    """How far a candidate moves the one stored result, or which input keeps it from a replay."""
    version = api.upload(artefact).expect(201).json["version"]
    report = api.post(f"/v1/models/{artefact['name']}/versions/{version}/impact").expect(200).json
    return report["shifts"][0]["mean"] if report["shifts"] else report["obstacles"][0]["input"]


def test_stored_genotypes_are_matched_afresh_to_a_candidates_variants(daemon):
    api = daemon.api
    api.publish(polygenic())
    score = api.score("g", {"genotypes": {**BASE, "rs5": "CC"}})
    assert api.post(f"/v1/scores/{score['id']}/replay").json["identical"]
    rs1, *rest = SCORE_G
    rs5 = ["rs5", "5", 5000, "C", "T", "T", 0.3, 0.25]
    assert genetic_shift(api, polygenic(variants=[*rest, [*rs1[:-1], 0.7]])) == pytest.approx(0.5)
    assert genetic_shift(api, polygenic(variants=[*rest, rs5])) == pytest.approx(2 * 0.25 - 0.2)

    def changes(version):
        listed = api.get(f"/v1/models/g/versions/{version}/difference").json["changes"]
        return [(change["path"], change["change"]) for change in listed]

    assert changes(2) == [("variants.rs1.weight", "changed")]
    assert changes(3) == [("variants.rs5", "added"), ("variants.rs1", "removed")]


def test_a_large_score_is_replayed_only_while_its_stored_sums_still_hold(daemon):
    api, variants = daemon.api, random_variants(1200, seed=1)
    first = polygenic(variants=variants, min_coverage=0.5)
    api.publish(first)
    api.score("g", {"genotypes": genotypes_of(first, [1] * 1100)})
    shifted = {
        **first,
        "intercept": 3,
        "checks": [{"inputs": {}, "copies": [0], "outputs": {"score": 3}}],
    }
    assert genetic_shift(api, shifted) == pytest.approx(3)
    assert genetic_shift(api, polygenic(variants=variants, min_coverage=0.99)) == "genotypes"
    halved = [[*row[:-1], row[-1] / 2] for row in variants]
    assert genetic_shift(api, polygenic(variants=halved, min_coverage=0.5)) == "genotypes"
    assert api.get("/v1/models/g/versions/4/difference").json["change_count"] == 1200


def test_a_change_in_the_pathways_shows_in_the_difference(daemon):
    api, artefact = daemon.api, pathway_model(1100, 8, 4, 2, seed=1)
    api.publish(artefact)
    inputs = {"age": 60, "sex": "male", "pack_years": 30}
    score = api.score("pathway", {**inputs, "genotypes": genotypes_of(artefact, [1] * 1100)})
    assert api.post(f"/v1/scores/{score['id']}/replay").json["identical"]
    artefact["pathways"][0][0] = "Renamed"
    assert genetic_shift(api, artefact) == 0
    changes = api.get("/v1/models/pathway/versions/2/difference").json["changes"]
    assert changes == [{"path": "pathways", "change": "changed"}]
