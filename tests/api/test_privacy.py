"""Erasure, expiry and rate limits."""
import json
import random

import pytest

from tests.support.artefacts import NODULE
from tests.support.client import Client
from tests.support.lists import SMOKER
from tests.support.programs import CANARY, Daemon, oncorisk, wait_until
from tests.support.records import GENERATION, flood, select, stored_bytes, tampering


def erase(api, subject, client="admin"):
    return api.post("/v1/erasures", {"client": client, "subject": subject})


def scores_of(api, subject, **query):
    return api.post("/v1/scores/search", {"subject": subject, **query}).expect(200).json["scores"]


def number_of(score):
    return int(score["id"].partition("-")[0])


def traces(daemon, numbers):
    """The stored bytes of these entries that erasure must remove, as each index holds them too."""
    found = []
    for number in numbers:
        ((subject, retry, part),) = select(
            daemon, "SELECT subject, retry, part FROM audit WHERE number = ?", number
        )
        found += [part[1:17], part[-16:]]
        found += [subject, subject[1:5] + (number % GENERATION).to_bytes(2, "little")]
        found += [retry[:6], retry[16:]] if retry else []
    return found


def test_erasure_leaves_no_byte_in_the_files(daemon):
    api, auditor = daemon.api, daemon.api.new_client("auditor", "audit")
    kept = api.score("lccm", NODULE, subject="someone else")
    first = api.entry_count() + 1
    score = api.score("lccm", NODULE, {"Idempotency-Key": "once"}, subject=CANARY)
    api.try_score("lccm", {"years_quit": -1}, subject=CANARY).expect(422)
    scores_of(api, CANARY)
    scores_of(auditor, CANARY)
    scores_of(auditor, CANARY, client="admin")
    gone = traces(daemon, range(first, first + 5))
    before = stored_bytes(daemon.data)
    assert sum(trace in before for trace in gone) == 17 and CANARY.encode() not in before

    reply = erase(api, CANARY).expect(200).json
    assert (reply["erased"], reply["scores"], reply["purged"]) == (5, 2, True)
    after = stored_bytes(daemon.data)
    assert [trace for trace in gone if trace in after] == []
    *erased, logged = api.entries(after=first - 1)
    assert [logged] == reply["entries"] and all(entry["erased"] for entry in erased)
    assert json.loads(logged["detail"]) == {"ids": [entry["id"] for entry in erased]}
    api.get(f"/v1/scores/{score['id']}").expect(410)
    api.get(f"/v1/scores/{kept['id']}").expect(200)
    assert scores_of(api, CANARY) == []
    again = api.score("lccm", NODULE, {"Idempotency-Key": "once"}, subject=CANARY)
    assert again["id"] != score["id"]


def test_erasure_is_of_one_clients_subject(daemon):
    north, south = (daemon.api.new_client(name, "score") for name in ("north", "south"))
    for client in (north, south):
        client.score("lccm", NODULE, subject="0042")
    assert "scores: 1" in daemon.command("erase", "north", "0042").stdout
    assert (len(scores_of(south, "0042")), len(scores_of(north, "0042"))) == (1, 0)


def test_a_mistake_does_not_look_like_an_erasure(api):
    assert "nothing under that subject" in erase(api, "never seen").expect(404).json["detail"]
    assert "did you mean admin" in erase(api, "a", "admim").expect(422).errors["/client"]
    for body in ({}, {"subject": "a"}, {"ids": [], "client": "admin"}, {"ids": ["MRN-1"]}):
        api.post("/v1/erasures", body).expect(422)


def test_an_id_must_match_in_full(daemon):
    score = daemon.api.score("lccm", NODULE)
    others = [f"{number_of(score)}-0000000000", "999999-0000000000"]
    for other in others:
        refusal = daemon.api.post("/v1/erasures", {"ids": [score["id"], other]}).expect(422)
        assert "/ids/1" in refusal.body.decode()
    repeated = daemon.api.post("/v1/erasures", {"ids": others, "again": True})
    assert repeated.expect(200).json["erased"] == 0
    twice = [score["id"]] * 2
    assert daemon.api.post("/v1/erasures", {"ids": twice}).expect(200).json["erased"] == 1


def test_an_assessments_reasons_go_with_any_of_its_results(daemon):
    results = daemon.api.post("/v1/assess", {"inputs": SMOKER}).expect(200).json["results"]
    daemon.api.post("/v1/erasures", {"ids": [results[-1]["id"]]}).expect(200)
    erased = select(daemon, "SELECT number FROM audit WHERE digest IS NOT NULL")
    assert erased == [(number_of(results[0]) - 1,), (number_of(results[-1]),)]


@pytest.mark.unsanitized
def test_search_and_erasure_through_the_indexes(daemon):
    """The erased are spread over pages that SQLite has split, and over what is not yet indexed."""
    api, chance = daemon.api, random.Random(5)
    early = api.score("lccm", NODULE, {"Idempotency-Key": "early"}, subject="early")
    pending = traces(daemon, [number_of(early)])
    erase(api, "early").expect(200)
    subjects = [f"s{i}" if chance.random() > 0.1 else "often" for i in range(GENERATION + 600)]
    flood(daemon, subjects, retries=True)
    wait_until(lambda: select(daemon, "SELECT 1 FROM subjects, retries LIMIT 1"))
    rare = [subject for subject in subjects if subject != "often"]
    for subject in chance.sample(rare, 20) + [rare[0], rare[-1]]:
        assert [score["subject"] for score in scores_of(api, subject)] == [subject]
    often = (
        "SELECT subject FROM audit WHERE part NOT NULL GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
    )
    numbers = [n for n, in select(daemon, f"SELECT number FROM audit WHERE subject = ({often})")]
    assert len(numbers) == subjects.count("often")
    gone = set(traces(daemon, numbers) + pending)
    page = scores_of(api, "often", limit=200)
    assert [number_of(score) for score in page] == numbers[:-201:-1]

    assert erase(api, "often").expect(200).json["scores"] == len(numbers)
    after = stored_bytes(daemon.data)
    starts = {trace[:6] for trace in gone}
    assert not starts.intersection(after[at : at + 6] for at in range(len(after)))
    api = daemon.restart().api
    assert scores_of(api, "often") == [] and len(scores_of(api, rare[100])) == 1
    count = api.entry_count()
    flood(daemon, subjects[:5], retries=True)
    assert api.entry_count() == count + subjects[:5].count("often")


def test_erasure_clears_a_stray_copy_in_the_index_of_retries(daemon):
    """SQLite leaves one for about one row in 2,000 as it moves them, so here one is planted."""
    number = number_of(daemon.api.score("lccm", NODULE, {"Idempotency-Key": "a"}, subject="a"))
    stray = bytes.fromhex("7a5b3c1d2e4f")
    daemon.stop()
    with tampering(daemon.data / "oncorisk.db") as database:
        database.executescript(
            f"PRAGMA secure_delete = OFF; INSERT INTO state VALUES ('retries_indexed', {number});"
            f"INSERT INTO retries VALUES (0, 0x{stray.hex()}, 9), (0, 1, 1);"
            "DELETE FROM retries WHERE number = 9"
        )
    assert stray in stored_bytes(daemon.data)
    erase(daemon.start().api, "a").expect(200)
    assert stray not in stored_bytes(daemon.data)
    assert select(daemon, "SELECT * FROM retries") == [(0, 1, 1)]


@pytest.mark.parametrize("crash", [False, True])
def test_a_purge_that_a_reader_holds_up_is_finished_later(daemon, crash):
    gone = traces(daemon, [number_of(daemon.api.score("lccm", NODULE, subject="a"))])
    with daemon.database() as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM audit").fetchall()
        assert erase(daemon.api, "a").expect(202).json["purged"] is False
        if crash:
            daemon.kill()
    if crash:
        daemon.start()
    wait_until(lambda: not any(trace in stored_bytes(daemon.data) for trace in gone))


@pytest.mark.threads
def test_old_patient_data_expires(daemon):
    flood(daemon, map(str, range(1200)), connections=50)
    last = daemon.api.entry_count()
    gone = traces(daemon, [last - 1000, last])
    daemon.flags = ["--retention-days", "1"]
    assert len(scores_of(daemon.restart().api, "7")) == 1

    daemon.flags = ["--retention-days", str(0.1 / 86400)]
    late = daemon.restart().api.score("lccm", NODULE)
    wait_until(lambda: not select(daemon, "SELECT 1 FROM audit WHERE part NOT NULL"))
    wait_until(lambda: not any(trace in stored_bytes(daemon.data) for trace in gone))
    daemon.api.get(f"/v1/scores/{late['id']}").expect(410)
    expiries = [entry for entry in daemon.api.entries(last) if entry["action"] == "expire"]
    assert 3 <= len(expiries) <= 5
    assert "1202 are erased" in oncorisk("audit", "verify", "--data", daemon.data).stdout


def test_each_key_has_a_rate_of_its_own(tmp_path):
    with Daemon(tmp_path, "--rate-limit", 3) as daemon:
        other = daemon.api.new_client("other", "score")
        replies = [other.try_score("lccm", NODULE) for _ in range(5)]
        assert [reply.status for reply in replies] == [200, 200, 200, 429, 429]
        assert 1 <= int(replies[-1].headers["Retry-After"]) <= 20
        assert [entry["action"] for entry in daemon.api.entries()][-4:-2] == ["create_key", "score"]
        other.get("/healthz").expect(200)


def test_a_key_that_waits_is_served_again(tmp_path):
    with Daemon(tmp_path, "--rate-limit", 120) as daemon:
        wait_until(lambda: daemon.api.get("/v1/keys/current").status == 429)
        wait_until(lambda: daemon.api.get("/v1/keys/current").status == 200)


def test_strangers_cannot_fill_the_log(daemon):
    before, stranger = daemon.api.entry_count(), Client(daemon.url, "ork_1_guess")
    for _ in range(50):
        stranger.try_score("lccm", NODULE).expect(401)
        stranger.get("/nowhere").expect(404)
    assert daemon.api.entry_count() == before + 1


def test_a_mistyped_action_does_not_pass_for_an_empty_list_of_erasures(api):
    refusal = api.get("/v1/audit/export?action=erased").expect(400)
    assert "did you mean erase?" in refusal.json["detail"]
    assert api.get("/v1/audit/export?action=restore").expect(200).body == b""
