"""The audit log and the keys."""
import json

from selenium.webdriver import Keys

from tests.support.artefacts import NODULE
from tests.support.client import Client


def test_search_open_and_replay(api, page):
    api.score("lccm", NODULE, subject="MRN-1")
    for number in range(30):
        api.score("lccm", NODULE, subject=f"other-{number}")
    page.follow("Audit")
    page.press("Search")
    assert len(page.rows("Results")) == 25
    page.check("audit-search")
    page.press("Older")
    assert [row[2] for row in page.rows("Results")][-2:] == ["other-0", "MRN-1"]

    page.type("Patient reference", "MRN-1" + Keys.ENTER)
    page.until(lambda: len(page.rows("Results")) == 1, "one result")
    page.keys(Keys.TAB * 2, Keys.ENTER)
    page.see("0.905")  # logistic(1.053 - 0.178 * 3 + 0.238 * 9 - 0.203 * 2)
    page.press("Replay")
    page.see("Identical.")
    page.check("audit-entry")
    page.keys(Keys.ESCAPE)
    assert page.focused().text.startswith("Entry ")
    assert "MRN" not in page.driver.current_url + page.driver.title


def test_the_log_and_its_chain(api, page):
    number = int(api.score("lccm", NODULE, subject="MRN-1")["id"].split("-")[0])
    page.go("#/audit/log")
    page.press("Verify the chain")
    page.see(f"The chain is intact. All {number} entries")
    page.check("audit-log")
    page.press("Download the signed head")
    assert json.loads(page.downloaded(f"head-{number}.json"))["number"] == number

    page.press(f"Entry {number}")
    assert "MRN-1" not in page.text()
    page.press("Open the result")
    page.see("MRN-1")


def test_a_key_is_created_shown_once_and_revoked(api, page):
    page.follow("Keys")
    page.type("Client", "chest-clinic")
    page.tick("Audit")
    page.press("Create the key")
    clinic = Client(api.url, page.text(".secret pre"))
    assert clinic.get("/v1/keys/current").expect(200).json["roles"] == ["score", "audit"]
    page.check("keys")

    page.press("Revoke key 2")
    page.press("Revoke key 2")
    page.see("Revoked")
    clinic.get("/v1/keys/current").expect(401)
    assert clinic.key not in page.text()


def test_a_revoked_key_is_signed_out(api, blank_page):
    page = blank_page.sign_in(api.new_client("clinic", "score"))
    api.delete("/v1/keys/2").expect(200)
    page.find("button", "Score an example patient").click()
    page.find("input", "API key")
    assert "Result" not in page.text()
