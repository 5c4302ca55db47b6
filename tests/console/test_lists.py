"""Scoring a list."""
import csv
import io
import random

from selenium.webdriver import Keys

from tests.support.artefacts import small_logistic

# Under small_logistic: 11.9%, 18.2%, 29.9%, 11.9% to 18.2%, and an error.
SAVED = """Chest clinic, spring

Patient;lungs;BMI;Postcode
a;fine;27;X1
b;bad;27;X2
"c, ""the"" third";bad;40,0;X3
d;;27;X4
e;fine;400;X5
"""


def test_a_list_from_file_to_download(api, page):
    api.publish(small_logistic())
    page.go("#/lists/small")
    page.give_file("clinic.csv", SAVED)
    page.see("Needs a column")
    page.choose("Column for Patient reference", "Patient")
    page.choose("Column for Copd", "lungs")
    page.choose("Copd “fine” means", "No")
    page.choose("Copd “bad” means", "Yes")
    page.see("Other columns: Postcode.")
    page.press("Score the list")
    assert page.text(".tiles dd").split() == ["5", "3", "1", "0", "1"]
    assert page.text(".bars .number").split("\n") == ["1 (20%)", "2 (40%)", "2 (40%)"]
    assert page.rows("Rows with errors")[0][0] == "e"
    page.check("lists-small")

    assert page.text(".explorer .headline") == "2"
    page.see("1 more might be")
    page.type("Threshold", 10)
    assert page.text(".explorer .headline") == "4"
    page.find("input", "Move the threshold").send_keys(Keys.END)
    assert page.text(".explorer .headline") == "0"

    page.press("Download the results")
    rows = list(csv.DictReader(io.StringIO(page.downloaded("clinic-small.csv").decode())))
    assert [row["band"] for row in rows] == ["low", "high", "high", "", ""]

    entries = api.entry_count()
    page.press("Score the list")
    page.see("Download the results")
    assert api.entry_count() == entries


def test_the_threshold_agrees_with_the_bands_on_a_long_list(page):
    page.go("#/lists/plcom2012")
    page.press("Download a template")
    [example] = csv.DictReader(io.StringIO(page.downloaded("plcom2012-template.csv").decode()))
    chance, text = random.Random(1), io.StringIO()
    writer = csv.DictWriter(text, example)
    writer.writeheader()
    for number in range(20_000):
        changes = {"subject": f'"{number}",\n', "age": chance.randint(55, 74)}
        changes |= {"years_smoked": chance.randint(10, 40), "bmi": chance.randint(18, 40)}
        if number % 1000 == 0:
            changes[chance.choice(["copd", "cigarettes_per_day"])] = ""
        writer.writerow(example | changes)
    page.give_file("long.csv", text.getvalue())
    page.press("Score the list")
    page.see("of 20,000 patients")
    above = page.text(".bars li:nth-child(2) .number").split()[0]
    assert page.text(".explorer .headline") == above != "0"
    page.check("lists-long")


def test_a_slow_upload_shows_progress_and_can_be_cancelled(api, page):
    page.go("#/lists/lccm")
    page.give_file("slow.csv", "years_quit,vessel_count,nodule_count\n" + "3,9,2\n" * 1_000_000)
    entries = api.entry_count()
    page.driver.set_network_conditions(latency=0, throughput=20_000)
    try:
        page.find("button", "Score the list").click()
        page.until(lambda: 0 < page.find("progress", "Progress").get_property("value") < 1, "a bar")
        page.press("Cancel")
    finally:
        page.driver.delete_network_conditions()
    page.see("Cancelled.")
    assert "started" not in [entry["status"] for entry in api.entries(entries)]


def test_a_dropped_file_that_is_no_list_says_why(page):
    page.go("#/lists")
    page.run(
        "const dataTransfer = new DataTransfer();"
        "dataTransfer.items.add(new File(['{\"age\": 62}\\n'], 'list.ndjson'));"
        "document.querySelector('.drop-zone').dispatchEvent(new DragEvent('drop', {dataTransfer}))"
    )
    page.see("The console takes CSV")


def test_the_threshold_says_for_whom_the_cuts_do_not_hold(page):
    page.go("#/lists/lccm")
    page.give_file("nodules.csv", "years_quit,vessel_count,nodule_count\n40,0,2\n3,9,2\n3,,2\n")
    page.press("Score the list")
    page.see("The band was withheld from 1 patient.")


def test_where_one_code_is_refused_the_others_can_be_given_a_meaning_too(api, page):
    api.publish(small_logistic())
    page.go("#/lists/small")
    page.give_file("coded.csv", "subject,copd,bmi\na,1,27\nb,2,27\n")
    page.choose("Copd “2” means", "Yes")
    page.choose("Copd “1” means", "No")
    page.press("Score the list")
    page.press("Download the results")
    rows = csv.DictReader(io.StringIO(page.downloaded("coded-small.csv").decode()))
    assert [row["band"] for row in rows] == ["low", "high"]
