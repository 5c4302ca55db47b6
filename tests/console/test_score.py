"""Scoring one patient."""
import json
import os
import subprocess

from selenium.webdriver import Keys

from tests.support.artefacts import constant, small_logistic


def last_result(api):
    return api.post("/v1/scores/search", {"limit": 1}).expect(200).json["scores"][0]


def test_a_patient_by_keyboard_alone(api, page):
    api.publish(small_logistic())
    page.go("#/score/small")
    assert page.focused().text == "Score a patient"
    page.keys(Keys.TAB * 2, "MRN-7", Keys.TAB, Keys.SPACE, Keys.TAB * 2, "31,5", Keys.ENTER)
    page.see("21.8%")  # logistic(-2 + 0.5 + 0.05 * 4.5) = 0.2184
    assert "High" in page.focused().text
    page.see("About 22 in 100")
    assert page.text(".bars li").split() == ["Copd", "+0.5", "Bmi", "+0.225"]
    result = last_result(api)
    assert (result["subject"], result["inputs"]) == ("MRN-7", {"copd": True, "bmi": 31.5})

    page.type("Bmi", 20)
    assert "21.8%" not in page.text()
    page.press("Fill in an example")
    assert page.find("input", "Patient reference").get_property("value") == ""


def test_an_unknown_answer_gives_bounds_and_a_question(page):
    page.check("score-empty")
    page.press("Fill in an example")
    page.tick("Relatives with lung cancer: unknown")
    page.press("Score")
    # Every centred term is 0 but the cigarettes', -1.8226 * (0.5 - 0.40215): the log odds are
    # -4.7108, or 0.5872 more with a relative. Those are 0.8917% and 1.5927%, rounded outwards.
    page.see("0.891% to 1.6%")
    page.see("No band")
    page.check("score-bounded")
    page.press("How many of your parents")
    assert page.focused().accessible_name == "Relatives with lung cancer: unknown"


def test_mistakes_are_shown_at_their_fields(page):
    page.press("Fill in an example")
    page.type("Age", "old")
    page.type("Cigarettes", "1,000")
    page.press("Score")
    page.see("check 2 answers")
    assert "from 18 to 110" in page.text("[data-input=age] .field-error")
    page.check("score-errors")

    page.press("Fill in an example")
    page.type("Cigarettes", 0)
    page.press("Score")
    page.see("This model is not for this patient")


def test_every_shipped_example_gives_what_the_api_gives(api, page):
    for model in api.get("/v1/models").json["models"]:
        name, kind = model["name"], model["outputs"][model["primary_output"]]["type"]
        page.go(f"#/score/{name}")
        page.press("Score an example patient")
        shown, verdict = last_result(api), page.text(".verdict")
        example = api.get(f"/v1/models/{name}").json["example"]["inputs"]
        assert (shown["model"], shown["outputs"]) == (name, api.score(name, example)["outputs"])
        assert ("%" in page.text(".headline")) == (kind == "absolute_risk")
        assert (f"{model['evidence'].title()} model." in verdict) == (
            model["evidence"] != "published"
        )
        if name in ("lccm", "glioma-grs5", "lung-pathway-demo", "nlst", "lung-pretest"):
            page.check(f"score-{name}")


def test_rounding_never_puts_a_value_on_the_wrong_side_of_a_cut(api, page):
    bands = {"of": "index", "cuts": [1.51], "names": ["under", "over"]}
    api.publish({**constant("near", 1.50996), "bands": bands})
    page.go("#/score/near")
    page.press("Score")
    assert page.text(".headline").split() == ["1.50996", "Under"]


def run_shown_command(api, page):
    page.follow("The same call with curl")
    command = page.text("details pre")
    assert api.key not in command
    env = {**os.environ, "KEY": api.key, "no_proxy": "*"}
    done = subprocess.run(command, shell=True, env=env, cwd=page.folder, capture_output=True)
    return json.loads(done.stdout)


def test_the_curl_line_makes_the_same_call(api, page):
    subject = 'O\'Neil $(echo x) "`y`" \\'
    page.press("Fill in an example")
    page.type("Patient reference", subject)
    page.press("Score")
    shown, again = last_result(api), run_shown_command(api, page)
    assert (again["subject"], again["outputs"]) == (subject, shown["outputs"])


def test_the_scale_does_not_give_a_band_that_was_withheld(page):
    page.go("#/score/lccm")
    page.press("Fill in an example")
    page.type("Vessels", 0)
    page.type("Years since quitting", 10)
    page.press("Score")
    assert "Likely benign" in page.text(".scale")
    page.type("Years since quitting", 40)
    page.press("Score")
    page.see("No band")
    assert page.text(".scale .key") == "This patient"


def test_every_output_has_its_interval_or_else_the_bounds_of_an_estimate(api, page):
    model = small_logistic(covariance=[[0.01, 0, 0], [0, 0, 0], [0, 0, 0]])
    model["inputs"]["copd"]["estimate"] = "bmi > 30"
    model["outputs"]["twice"] = {"type": "index", "value": "2 * probability", "meaning": "Double."}
    model["outputs"]["probability"]["primary"] = True
    api.publish(model)
    page.go("#/score/small")
    page.press("Score an example patient")
    page.see("95% confidence interval: 10% to 14.2%")  # logistic(-2 -+ 0.196): 10.01, 14.14
    page.tick("Copd: unknown")
    page.press("Score")
    page.see("could give 11.9% to 18.3%")  # logistic(-2), logistic(-1.5)
    assert "could give 0.238 to 0.365" in page.rows("Other outputs")[0][0]
    assert "confidence" not in page.text()
