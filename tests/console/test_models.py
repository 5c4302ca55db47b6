"""Cards, versions and changes."""
import hashlib
import json

from tests.support.artefacts import small_logistic


def upload(page, artefact):
    text = json.dumps(artefact, indent=3)
    page.press("Upload a model")
    page.give_file("model.json", text)
    return hashlib.sha256(text.encode()).hexdigest()


def active_version(api):
    return api.get("/v1/models/small/active").json["version"]


def test_a_card_has_the_equation_sources_and_limits(page):
    page.follow("Models")
    page.see("Synthetic")
    page.check("models")
    page.follow("Lung Cancer Causal Model")
    assert page.rows("Terms")[2] == ["vessel_count", "vessel_count", "0.238", "Table 2"]
    page.see("Raghu et al., Thorax 2019")
    page.see("score the nodule with the most vessels")
    page.check("model-card")


def test_upload_review_activate_and_roll_back(api, page):
    page.go("#/models")
    page.see(upload(page, small_logistic()))
    assert active_version(api) is None
    page.press("Activate")
    page.press("Activate version 1")
    page.see("History")
    api.score("small", {"copd": True, "bmi": 27})  # 18.2%, and 13.0% at a weight of 0.1
    api.score("small", {"copd": False, "bmi": 27})

    upload(page, small_logistic(copd_weight=0.1))
    assert page.rows("Changes") == [["terms.copd.weight", "Changed", "0.5", "0.1"]]
    page.press("Work out the impact")
    assert ["High", "Low Changed", "1"] in page.rows("Bands before and after")
    page.check("model-review")
    page.press("Activate")
    page.press("Activate version 2")
    page.find("button", "Roll back to version 1")
    assert active_version(api) == 2

    page.press("Roll back to version 1")
    page.check("model-roll-back")
    page.press("Roll back to version 1")
    page.find("button", "Roll back to version 2")
    assert active_version(api) == 1

    page.follow("Version 2")
    page.press("Withdraw")
    page.type("Reason", "A typo.")
    page.press("Withdraw for good")
    page.see("This version was withdrawn. A typo.")


def test_a_risky_change_is_stopped(api, page):
    api.publish(small_logistic())
    page.go("#/models")
    upload(page, small_logistic(intercept=-1))
    assert "check" in page.text("[role=alert]")
    page.press("Close")

    upload(page, small_logistic(bands={"of": "probability", "cuts": [0.1], "names": ["a", "b"]}))
    page.press("Activate")
    page.press("Activate version 2")
    assert active_version(api) == 1

    api.publish(small_logistic(copd_weight=0.3))
    page.tick("The callers are ready")
    page.press("Activate version 2")
    page.see("ersion 3 is active now")
    assert active_version(api) == 3
