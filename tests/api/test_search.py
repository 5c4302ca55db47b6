"""Looking up past results."""
import datetime

import pytest

from tests.support.artefacts import NODULE, small_logistic
from tests.support.programs import CANARY

LOW, HIGH = {"copd": False, "bmi": 27}, {"copd": True, "bmi": 27}


def search(api, **query):
    return api.post("/v1/scores/search", query)


def found(api, **query):
    return [score["id"] for score in search(api, **query).expect(200).json["scores"]]


def test_a_subject_is_found_at_once_with_what_was_given(daemon):
    api = daemon.api
    api.score("lccm", NODULE, subject="042")
    score = api.score("lccm", NODULE, subject="0042")
    page = search(api, subject="0042").expect(200).json
    assert page == {"scores": [api.get(f"/v1/scores/{score['id']}").json], "next": None}
    assert found(api, subject="nobody") == []


def test_subjects_belong_to_their_client(daemon):
    north, south = (daemon.api.new_client(name, "score") for name in ("north", "south"))
    rotated, auditor = daemon.api.new_client("north", "score"), daemon.api.new_client("a", "audit")
    first, second = (
        client.score("lccm", NODULE, subject="0042")["id"] for client in (north, south)
    )
    assert found(rotated, subject="0042") == found(north) == [first]
    assert found(auditor, subject="0042") == found(auditor) == [second, first]
    assert found(auditor, subject="0042", client="south") == [second]
    search(north, subject="0042", client="south").expect(403)
    assert "did you mean south" in search(auditor, client="suoth").expect(422).errors["/client"]


def test_filters_combine(daemon):
    api = daemon.api
    api.publish(small_logistic())
    low, high = (api.score("small", inputs, subject="a")["id"] for inputs in (LOW, HIGH))
    api.publish(small_logistic(copd_weight=0.6))
    newer = api.score("small", HIGH, subject="b")["id"]
    bounded = api.score("small", {"copd": None, "bmi": 27}, subject="a")["id"]
    other = api.score("lccm", NODULE, subject="a")["id"]
    assert found(api, subject="a") == [other, bounded, high, low]
    assert found(api, model="small", version=1) == [high, low]
    assert found(api, band="high") == [newer, high]
    assert found(api, subject="a", model="small", band="low") == [low]
    assert found(api, status="bounded") == [bounded]
    assert found(api, subject="b", band="low") == []


def test_from_is_included_and_to_is_not(daemon):
    score = daemon.api.score("lccm", NODULE)
    moment = datetime.datetime.fromisoformat(score["scored_at"])
    elsewhere = moment.astimezone(datetime.timezone(datetime.timedelta(hours=-5, minutes=-30)))
    just_after = (elsewhere + datetime.timedelta(milliseconds=1)).isoformat()
    for same in (score["scored_at"], elsewhere.isoformat()):
        assert found(daemon.api, **{"from": same, "to": just_after}) == [score["id"]]
        assert found(daemon.api, to=same) == []
    assert found(daemon.api, **{"from": just_after}) == []
    assert found(daemon.api, **{"from": moment.date().isoformat()}) == [score["id"]]


@pytest.mark.parametrize("query", [{}, {"subject": "a"}])
def test_pages_hold_every_result_once_while_more_are_scored(daemon, query):
    ids = [daemon.api.score("lccm", NODULE, subject="a")["id"] for _ in range(7)]
    seen, page = [], {"next": None}
    while not seen or page["next"]:
        page = search(daemon.api, **query, limit=3, cursor=page["next"]).expect(200).json
        seen += [score["id"] for score in page["scores"]]
        daemon.api.score("lccm", NODULE, subject="a")
    assert seen == ids[::-1]


def test_a_search_is_logged_with_what_it_showed_and_not_what_it_asked(daemon):
    daemon.api.score("lccm", NODULE, subject=CANARY)
    number = daemon.api.entry_count()
    found(daemon.api, subject=CANARY, band="follow-up")
    (entry,) = daemon.api.entries(after=number)
    assert (entry["action"], entry["detail"]) == ("search", f'{{"entries":[{number}]}}')
    assert "digest" in entry


@pytest.mark.parametrize(
    "query, pointer",
    [
        ({"subject": ""}, "/subject"),
        ({"subject": 42}, "/subject"),
        ({"subjcet": "a"}, "/subjcet"),
        ({"version": 1}, "/version"),
        ({"model": "lccm", "version": 0}, "/version"),
        ({"model": "lccm", "band": "followup"}, "/band"),
        ({"status": "done"}, "/status"),
        ({"from": "2027-02-30"}, "/from"),
        ({"from": "01/02/2027"}, "/from"),
        ({"to": "2027-01-02T10:00:00"}, "/to"),
        ({"from": "2027-01-02", "to": "2027-01-02"}, "/to"),
        ({"limit": 201}, "/limit"),
        ({"cursor": 0}, "/cursor"),
    ],
)
def test_a_mistake_is_named_and_does_not_look_like_no_results(api, query, pointer):
    assert list(search(api, **query).expect(422).errors) == [pointer]


def test_an_unknown_model_or_version_is_not_found(api):
    assert "did you mean lccm" in search(api, model="lcmm").expect(404).json["detail"]
    search(api, model="lccm", version=99).expect(404)
