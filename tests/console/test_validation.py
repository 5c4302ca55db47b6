"""Validation on a cohort, and monitoring."""
import random

from tests.support.artefacts import logistic, small_logistic


def test_a_candidate_is_validated_against_the_active_version(api, page):
    api.publish(small_logistic(copd_weight=0))
    api.upload(small_logistic()).expect(201)
    # Of the 10 cases 8 have COPD, and of the 10 controls 3: the AUC is (0.8 + 0.7) / 2.
    rows = ["yes,27,1"] * 8 + ["no,27,1"] * 2 + ["yes,27,0"] * 3 + ["no,27,0"] * 7 + ["no,27,"]
    page.go("#/models/small/versions/2")
    page.follow("Validate on a cohort")
    page.give_file("cohort.csv", "\n".join(["copd,bmi,cancer", *rows]))
    page.choose("Outcome column", "cancer")
    page.press("Validate")
    measures = {row[0].split("\n")[0]: row[1] for row in page.rows("Measures")}
    assert (measures["AUC"], measures["Gain in AUC"]) == ("0.75", "0.25")
    assert page.text(".tiles dd").split() == ["20", "10", "1"]
    page.press("Download the full report")
    assert b"<svg" in page.downloaded("small-validation.html")


def test_a_cohort_with_follow_up_gets_every_plot(api, page):
    model = small_logistic()
    model["outputs"]["probability"]["horizon_years"] = 5
    api.publish(model)
    chance, rows = random.Random(1), ["copd,bmi,died,years"]
    for _ in range(2000):
        copd, bmi = chance.randint(0, 1), chance.randint(15, 60)
        died = chance.random() < logistic(-2 + 0.5 * copd + 0.05 * (bmi - 27))
        rows.append(f"{copd},{bmi},{died:d},{chance.uniform(0, 5) if died else 6:.2f}")
    page.go("#/models/small/validation")
    page.give_file("cohort.csv", "\n".join(rows))
    page.choose("Outcome column", "died")
    page.choose("Follow-up column", "years")
    page.choose("Follow-up is in", "Years")
    page.press("Validate")
    titles = ["Discrimination", "Calibration", "Distribution", "Decision curve", "Survival"]
    assert page.text(".plots figcaption").split("\n") == titles
    page.check("validation")


def test_monitoring_takes_outcomes(api, page):
    page.go("#/models/lccm/monitoring")
    page.see("Nothing to monitor yet")
    rows = ["id,event,date"]
    for vessels, event in [(1, "no"), (2, "no"), (3, "yes"), (4, "no"), (5, "yes"), (6, "")]:
        inputs = {"years_quit": 3, "vessel_count": vessels, "nodule_count": 2}
        result = api.score("lccm", inputs, subject=f"P{vessels}")
        rows.append(f"{result['id']},{event},{result['scored_at'][:10]}")
    page.give_file("outcomes.csv", "\n".join(rows))
    page.see("Recorded 5 outcomes")
    assert page.text(".tiles dd").split()[:3] == ["6", "5", "1"]
    assert page.rows("Measures")[0][1] == "0.833"  # five of the six pairs are in order
    page.check("monitoring")


def test_a_survival_is_monitored_as_the_risk_that_it_leaves(api, page):
    model = small_logistic()
    model["outputs"]["probability"] |= {"type": "survival", "horizon_years": 5}
    api.publish(model)
    api.score("small", {"copd": False, "bmi": 27})
    page.go("#/models/small/monitoring")
    assert page.rows("Results by month")[0][2] == "88.1%"  # 1 - logistic(-2)
    page.see("Absolute risk within 5 years")
