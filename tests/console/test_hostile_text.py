"""Text from models, patients and files stays text, and stays inside the page."""
from tests.support.artefacts import small_logistic

HOSTILE = "<img src=x onerror=alert(1) class=planted>'\"</pre>&amp;"
UNBROKEN = "W" * 200


def hostile_model():
    text = f"{HOSTILE} {UNBROKEN}"
    model = small_logistic(title=text, assumes=[text])
    model["about"] = {"outcome": text, "citation": "javascript:alert(1)", text: {"a": text}}
    model["inputs"]["bmi"] |= dict.fromkeys(["title", "description", "unit", "question"], text)
    model["inputs"]["constructor"] = {
        "type": "category",
        "values": [HOSTILE, "b"],
        "optional": True,
    }
    model["outputs"]["probability"]["meaning"] = text
    model["terms"][1]["source"] = text
    model["bands"]["names"] = [HOSTILE, "constructor"]
    model["warnings"] = [{"code": "always", "when": "bmi > 0", "detail": text}]
    return model


def test_every_view_shows_it_as_text(api, page):
    def check(name):
        page.see(HOSTILE)
        assert page.count(".planted, [href^=javascript]") == 0
        page.check(f"hostile-{name}")

    api.publish(hostile_model())
    page.go("#/score/small")
    page.press("Fill in an example")
    page.type("Patient reference", HOSTILE)
    page.press("Score")
    check("score")

    page.go("#/lists/small")
    cell = '"' + HOSTILE.replace('"', '""') + '"'
    page.give_file("<b>.csv", f"subject,copd,bmi,{cell}\n{cell},{cell},27,1\n2,no,27,1\n")
    page.press("Score the list")
    check("list")

    page.go("#/models/small")
    check("card")

    page.go("#/audit")
    page.type("Patient reference", HOSTILE)
    page.press("Search")
    page.press("Entry")
    check("entry")
