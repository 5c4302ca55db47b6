"""Outcomes of past scores, and what monitoring makes of them."""
import datetime
import json
import math
import random
import re
import statistics

import pytest

from tests.support.artefacts import NODULE, constant, shipped
from tests.support.faults import FaultyDaemon
from tests.support.lists import SMOKER, as_csv, post_list, rows_of, smokers
from tests.support.programs import CANARY, wait_until
from tests.support.records import select, stored_bytes
from tests.support.validation import codes, evaluate

START = datetime.datetime(2020, 1, 15, 12, tzinfo=datetime.timezone.utc)
SIX_YEARS = 2191


def date(day):
    return (START + datetime.timedelta(day)).date().isoformat()


def go_to(daemon, day):
    now = datetime.datetime.now(datetime.timezone.utc)
    daemon.faults.clock_offset_s = int((START + datetime.timedelta(day) - now).total_seconds())


@pytest.fixture
def site(tmp_path):
    """A daemon whose clock starts on day 0."""
    daemon = FaultyDaemon(tmp_path)
    go_to(daemon, 0)
    with daemon:
        yield daemon


def tell(api, score, event, day):
    return api.post(f"/v1/scores/{score}/outcome", {"event": event, "date": date(day)})


def tell_all(api, text):
    return api.post("/v1/outcomes", text.encode(), {"Content-Type": "text/csv"})


def versions(api, model, query=""):
    return api.get(f"/v1/models/{model}/monitoring{query}").expect(200).json["versions"]


def score_all(api, rows):
    return rows_of(post_list(api, "plcom2012", as_csv(rows)).expect(200).body)


def test_monitoring_is_an_evaluation_of_first_scores_at_the_horizon(site, tmp_path):
    draw, patients = random.Random(2), list(smokers(1300))
    first = score_all(site.api, patients)
    go_to(site, 365)
    again = score_all(site.api, ({**row, "age": row["age"] + 1} for row in patients[:500]))
    go_to(site, 3000)
    followed = [
        {
            **row,
            "y": int(draw.random() < 8 * float(row["probability"])),
            "days": draw.randint(365, 3000),
        }
        for row in first[:1200]
    ]
    ids = [row["id"] for row in again + first[500:]]
    posts = (
        {"ID": id, "Event": row["y"], "Date": date(row["days"])} for id, row in zip(ids, followed)
    )
    (tmp_path / "outcomes.csv").write_text(as_csv(posts, delimiter=";"))
    assert "Recorded: 1200." in site.command("outcomes", tmp_path / "outcomes.csv").stdout

    (version,) = versions(site.api, "plcom2012")
    assert (version["results"], version["subjects"], version["horizon_days"]) == (
        1800,
        1300,
        SIX_YEARS,
    )
    assert version["outcomes"] == dict(known=1200, missing=100, overdue=100, event_before_score=0)
    live = version["statistics"]
    offline = evaluate(
        as_csv(followed), f"--outcome y --score probability --time days --horizon {SIX_YEARS}"
    )
    assert live["censored"] == sum(not r["y"] and r["days"] < SIX_YEARS for r in followed) > 0
    for path in ("auc", "c_index", "calibration slope", "calibration observed_over_expected"):
        ours, theirs = live, offline
        for key in path.split():
            ours, theirs = ours[key], theirs[key]
        assert ours["ci"] == pytest.approx(theirs["ci"], abs=1e-9)
    assert "missing_outcomes" in codes(live)
    assert f"{live['auc']['value']:.3f} (" in site.command("models", "monitor", "plcom2012").stdout
    assert "calibration" not in versions(site.api, "plcom2012", "?horizon_years=3")[0]["statistics"]
    assert versions(site.api, "plcom2012", f"?from={date(1)}")[0]["subjects"] == 500


def test_an_outcome_follows_the_subject_across_versions(site):
    api = site.api
    early = [api.score("plcom2012", SMOKER, subject=name)["id"] for name in "ab"]
    api.score("plcom2012", {**SMOKER, "bmi": None}, subject="c")
    unnamed = [api.score("plcom2012", SMOKER)["id"] for _ in range(2)]
    go_to(site, 100)
    api.publish(shipped("plcom2012") | {"title": "Second"})
    late = [api.score("plcom2012", SMOKER, subject=name)["id"] for name in "ab"]
    go_to(site, 200)
    tell(api, early[0], True, 50).expect(200)
    tell(api, late[0], False, 200).expect(200)
    tell(api, late[1], True, 150).expect(200)
    tell(api, unnamed[0], True, 10).expect(200)
    tell(api, unnamed[0], False, 20).expect(200)
    one, two = versions(api, "plcom2012")
    assert (one["results"], one["without_score"], one["subjects"], one["without_subject"]) == (
        5,
        1,
        4,
        2,
    )
    assert one["outcomes"] == dict(known=3, missing=1, overdue=0, event_before_score=0)
    assert one["statistics"]["events"] == 2 and "auc" not in one["statistics"]
    assert two["outcomes"] == dict(known=1, missing=0, overdue=0, event_before_score=1)
    assert versions(api, "plcom2012", "?version=1") == [one]
    corrected = api.get(f"/v1/scores/{unnamed[0]}/outcome").expect(200).json
    assert corrected == {"id": unnamed[0], "event": False, "date": date(20)}


def test_drift_needs_no_outcomes(site):
    def risks(rows):
        return [float(row["probability"]) for row in score_all(site.api, rows)]

    patients = list(smokers(600))
    earlier = risks(patients[:300])
    go_to(site, 120)
    recent = risks({**row, "copd": True, "prior_cancer": True} for row in patients[300:])
    (version,) = versions(site.api, "plcom2012")
    drift = version["drift"]
    assert version["statistics"] is None
    assert [(month["month"], month["n"]) for month in drift["months"]] == [
        ("2020-01", 300),
        ("2020-05", 300),
    ]
    assert drift["recent"]["median"] == pytest.approx(statistics.median(recent))
    higher = sum(a > b for a in recent for b in earlier) / 300**2
    assert drift["recent_is_higher"]["value"] == pytest.approx(higher)
    ranked, index = sorted(earlier + recent), 0
    for decile in (ranked[at : at + 60] for at in range(0, 600, 60)):
        new = len(set(decile) & set(recent)) + 0.5
        index += (2 * new - 61) / 305 * math.log(new / (61 - new))
    assert drift["stability_index"] == pytest.approx(index)
    assert (
        versions(site.api, "plcom2012", "?recent_days=121")[0]["drift"]["recent_is_higher"] is None
    )


def test_a_client_has_only_its_own_patients(site):
    ours, theirs = (site.api.new_client(name, "score") for name in ("ours", "theirs"))
    scores = [client.score("lccm", NODULE, subject="0042")["id"] for client in (ours, theirs)]
    tell(ours, scores[1], True, 0).expect(404)
    tell(site.api, scores[1], True, 0).expect(403)
    tell(ours, scores[0], True, 0).expect(200)
    theirs.get(f"/v1/scores/{scores[0]}/outcome").expect(404)
    theirs.get("/v1/models/lccm/monitoring?client=ours").expect(403)
    seen = [versions(client, "lccm")[0] for client in (ours, theirs, site.api)]
    assert [(one["subjects"], one["outcomes"]["known"]) for one in seen] == [(1, 1), (1, 0), (2, 1)]
    assert "no_horizon" in codes(seen[0]["statistics"])
    assert list(site.api.entries())[-1]["action"] == "monitor"


def test_dates_as_people_type_them(site):
    score = site.api.score("lccm", NODULE)["id"]
    go_to(site, 100)
    for typed in [
        "2020/3/25",
        "25/03/2020",
        "3/25/2020",
        "25.03.2020",
        "25-MAR-2020",
        "20200325",
        "March 25, 2020",
        "25 Mar 2020",
        "2020-03-25 00:00:00",
        "2020-03-25T23:00:00-05:00",
    ]:
        reply = site.api.post(f"/v1/scores/{score}/outcome", {"event": True, "date": typed})
        assert reply.expect(200).json["date"] == "2020-03-25", typed
    before = select(site, "SELECT count(*) FROM outcomes")
    for row, cause in [
        (f"{score},yes,03/04/2020", "column date: could have the day or the month first"),
        (f"{score},yes,2020-02-30", "column date: must be a date"),
        (f"{score},yes,25/03/20", "column date: must be a date"),
        (f"{score},yes,", "column date: must be a date"),
        (f"{score},yes,{date(-2)}", "column date: is before the day of the score"),
        (f"{score},no,{date(102)}", "column date: is in the future"),
        (f"{score},2,{date(5)}", "column event: the outcome must be 0 or 1"),
        (f"1-0000000000,no,{date(5)}", "column id: there is no such score"),
    ]:
        reply = tell_all(site.api, f"id,event,date\n{score},no,{date(9)}\n{row}\n")
        assert f"line 3, {cause}" in reply.expect(422).json["detail"]
    assert select(site, "SELECT count(*) FROM outcomes") == before


@pytest.mark.parametrize("by_subject", [True, False])
def test_erasure_takes_the_outcomes(site, by_subject):
    api = site.api
    score, other = (api.score("lccm", NODULE, subject=name)["id"] for name in (CANARY, "other"))
    for id, event in [(score, False), (other, True), (score, True)]:
        tell(api, id, event, 0).expect(200)
    entries = [entry for entry in api.entries() if entry["action"] == "outcome"]
    assert [list(json.loads(entry["detail"])) for entry in entries] == [["entry"]] * 3
    parts = [part for (part,) in select(site, "SELECT part FROM audit WHERE action = 'outcome'")]
    assert len({len(part) for part in parts}) == 1

    whom = {"client": "admin", "subject": CANARY} if by_subject else {"ids": [score]}
    erased = api.post("/v1/erasures", whom).expect(200).json
    assert (erased["erased"], erased["scores"]) == (3, 1)
    assert [part in stored_bytes(site.data) for part in parts] == [False, True, False]
    api.get(f"/v1/scores/{score}/outcome").expect(410)
    tell(api, score, True, 0).expect(410)
    reply = tell_all(api, f"id,event,date\n{score},1,{date(0)}\n{other},,\n").expect(200)
    assert reply.json == {"recorded": 0, "blank": 1, "erased": 1}
    monitored = api.get("/v1/models/lccm/monitoring").json
    assert (monitored["erased"], monitored["versions"][0]["subjects"]) == (1, 1)


def test_outcomes_expire(site):
    tell(site.api, site.api.score("lccm", NODULE, subject=CANARY)["id"], True, 0).expect(200)
    go_to(site, 40)
    site.flags += ["--retention-days", "30"]
    site.restart()
    wait_until(lambda: select(site, "SELECT count(*) FROM audit WHERE part NOT NULL") == [(0,)])
    assert versions(site.api, "lccm") == []


def test_an_event_counts_for_later_scores_when_its_own_has_expired(site):
    first = site.api.score("plcom2012", SMOKER, subject="a")["id"]
    go_to(site, 20)
    second = site.api.score("plcom2012", SMOKER, subject="a")["id"]
    go_to(site, 28)
    tell(site.api, second, False, 22).expect(200)
    tell(site.api, first, True, 25).expect(200)
    go_to(site, 40)
    site.flags += ["--retention-days", "30"]
    site.restart()
    wait_until(lambda: site.api.get(f"/v1/scores/{first}").status == 410)
    (version,) = versions(site.api, "plcom2012")
    assert (version["results"], version["subjects"], version["statistics"]["events"]) == (1, 1, 1)


def test_the_command_shows_every_version_however_many_have_results(daemon):
    for number in range(1, 41):
        daemon.api.publish(constant("flat", number / 100))
        daemon.api.score("flat", {}, subject=f"p{number}")
    printed = daemon.command("models", "monitor", "flat").stdout
    assert re.findall(r"flat v(?:ersion )?(\d+)(?!\d|:)", printed) == list(map(str, range(1, 41)))
