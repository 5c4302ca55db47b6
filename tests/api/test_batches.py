"""Batches on the record: entries, retries, reading again, and being cut short."""
import gzip
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.artefacts import NODULE
from tests.support.faults import FaultyDaemon
from tests.support.lists import SMOKER, as_csv, post_list, rows_of, smokers
from tests.support.programs import CANARY, wait_until
from tests.support.records import select, stored_bytes

MIXED = [
    {"subject": CANARY, **SMOKER},
    {"subject": "0042", **SMOKER, "lung_cancer_relatives": None},
    {"subject": "=young", **SMOKER, "age": 50, "cigarettes_per_day": 1},
    {"subject": "none", **SMOKER, "cigarettes_per_day": 0},
    {"subject": "bad", **SMOKER, "years_smoked": 70},
]
LONG_ROWS = 100000
LONG = "subject,years_quit,vessel_count,nodule_count\n" + "".join(
    f"{number},3,9,2\n" for number in range(LONG_ROWS)
)


def turns(daemon):
    """The statuses of the batches' own entries."""
    sql = "SELECT status FROM audit WHERE status IN ('started', 'aborted', 'resumed', 'complete')"
    return [status for (status,) in select(daemon, sql)]


def scored_count(daemon):
    return select(daemon, "SELECT count(*) FROM audit WHERE status = 'scored'")[0][0]


def our_headers(reply):
    return {name: value for name, value in reply.headers.items() if name.startswith("Oncorisk")}


def test_each_row_has_its_entry(daemon):
    api, before = daemon.api, daemon.api.entry_count()
    body = gzip.compress(as_csv({**row, "home phone": 1} for row in MIXED).encode())
    reply = post_list(api, "plcom2012", body, headers={"Content-Encoding": "gzip"}).expect(200)
    rows = rows_of(reply.body)
    first, *entries, last = api.entries(before)
    assert (first["status"], last["status"]) == ("started", "complete")
    assert [(row["id"], row["status"]) for row in rows] == [(e["id"], e["status"]) for e in entries]
    assert int(reply.headers["Content-Length"]) == len(reply.body)
    assert our_headers(reply) == {
        "Oncorisk-Batch-Id": first["id"],
        "Oncorisk-Counts": "rows=5, scored=2, estimated=0, bounded=1, not_applicable=1, "
        "invalid=1, erased=0, to_ask=1",
        "Oncorisk-Bands": "below-threshold=2, above-threshold=0",
        "Oncorisk-Unused-Columns": "home%20phone",
    }
    (found,) = api.post("/v1/scores/search", {"subject": "=young"}).expect(200).json["scores"]
    assert found["id"] == rows[2]["id"] and found["inputs"]["age"] == 50
    daemon.stop()
    assert CANARY.encode() not in stored_bytes(daemon.data)


@pytest.mark.parametrize(
    "media_type, body",
    [("text/csv", as_csv(MIXED)), ("application/x-ndjson", "\n".join(map(json.dumps, MIXED)))],
    ids=["csv", "ndjson"],
)
def test_a_retry_and_a_read_give_the_same_bytes(daemon, media_type, body):
    first = post_list(daemon.api, "plcom2012", body, "k", media_type).expect(200)
    api = daemon.restart().api
    count = api.entry_count()
    again = post_list(api, "plcom2012", body, "k", media_type).expect(200)
    assert api.entry_count() == count and again.headers["Idempotent-Replayed"] == "true"
    read = api.get(first.headers["Location"]).expect(200)
    assert [entry["action"] for entry in api.entries(count)] == ["read"]
    assert first.body == again.body == read.body
    assert our_headers(first) == our_headers(again) == our_headers(read)
    post_list(api, "plcom2012", body + "\n", "k", media_type).expect(422)


def test_a_batch_is_marked_once_its_version_is_withdrawn(daemon):
    api, body = daemon.api, as_csv(MIXED)
    first = post_list(api, "plcom2012", body, "k").expect(200)
    assert "Oncorisk-Withdrawn" not in first.headers
    api.withdraw("plcom2012", 1, breaking=True).expect(200)
    read = api.get(first.headers["Location"]).expect(200)
    assert (read.headers["Oncorisk-Withdrawn"], read.body) == ("true", first.body)


def test_only_its_client_and_auditors_read_a_batch(api):
    reply = post_list(api.new_client("a", "score"), "plcom2012", as_csv(MIXED)).expect(200)
    location = reply.headers["Location"]
    api.new_client("a", "score").get(location).expect(200)
    api.new_client("b", "audit").get(location).expect(200)
    api.new_client("b", "score").get(location).expect(404)
    api.get(location + "0").expect(404)
    api.get(f"/v1/batches/{rows_of(reply.body)[0]['id']}").expect(404)
    api.get(location.replace("batches", "scores")).expect(404)


def test_erasure_reaches_a_batch(daemon):
    clinic = daemon.api.new_client("clinic", "score")
    first = post_list(clinic, "plcom2012", as_csv(MIXED), "k").expect(200)
    daemon.api.post("/v1/erasures", {"client": "clinic", "subject": CANARY}).expect(200)
    again = post_list(clinic, "plcom2012", as_csv(MIXED), "k").expect(200)
    assert again.body == clinic.get(first.headers["Location"]).body
    (erased, *rest), (was, *others) = rows_of(again.body), rows_of(first.body)
    assert (erased["status"], erased["id"], erased["subject"]) == ("erased", was["id"], "")
    assert erased["probability"] == erased["band"] == "" and rest == others


def test_a_file_that_fails_as_a_whole_leaves_only_a_refusal(daemon):
    api, before = daemon.api, daemon.api.entry_count()
    current = [{**row, "smoking_status": "current"} for row in smokers(2000)]
    needy = as_csv(current + [MIXED[0]]).replace("years_quit", "other")
    assert "line 2002" in post_list(api, "plcom2012", needy, "k").expect(422).json["detail"]
    post_list(api, "lccm", LONG + '"open', "k").expect(400)
    post_list(api, "lccm", gzip.compress(LONG.encode())[:-9], "k").expect(400)
    post_list(api, "lccm", LONG + "x" * 5_000_000).expect(413)
    post_list(api, "lccm", b"PK\x03\x04").expect(415)
    post_list(api, "lccm", "{}", media_type="application/xml").expect(415)
    for text, cause in [("\n", "is empty"), (json.dumps([NODULE], indent=1), "one JSON array")]:
        reply = post_list(api, "lccm", text, media_type="application/x-ndjson").expect(400)
        assert cause in reply.json["detail"]
    assert {entry["status"] for entry in api.entries(before)} == {"refused"}
    post_list(api, "plcom2012", as_csv(MIXED), "k").expect(200)


def start_long_batch(daemon):
    """Returns its socket, once the first rows are recorded."""
    connection = daemon.socket()
    connection.sendall(
        "POST /v1/models/lccm/batch HTTP/1.1\r\nHost: test\r\nContent-Type: text/csv\r\n"
        f"Authorization: Bearer {daemon.key}\r\nIdempotency-Key: k\r\n"
        f"Content-Length: {len(LONG)}\r\n\r\n{LONG}".encode()
    )
    wait_until(lambda: scored_count(daemon))
    return connection


@pytest.mark.threads
@pytest.mark.parametrize("cause", ["crash", "vanished client"])
def test_a_cut_batch_is_aborted_and_a_retry_finishes_it(tmp_path, cause):
    with FaultyDaemon(tmp_path) as daemon:
        with start_long_batch(daemon):
            post_list(daemon.api, "lccm", LONG, "k").expect(409)
            daemon.faults.hold_syncs = 1
        if cause == "crash":
            daemon.kill()
            daemon.faults.hold_syncs = 0
            daemon.start()
        else:
            time.sleep(0.3)  # the daemon looks at its connections ten times a second
            daemon.api.get("/healthz")
            daemon.faults.hold_syncs = 0
        wait_until(lambda: turns(daemon) == ["started", "aborted"])
        assert 0 < scored_count(daemon) < LONG_ROWS
        started = next(e for e in daemon.api.entries() if e["status"] == "started")
        location = f"/v1/batches/{started['id']}"
        assert "aborted" in daemon.api.get(location).expect(409).json["detail"]

        reply = post_list(daemon.api, "lccm", LONG, "k").expect(200)
        assert [row["subject"] for row in rows_of(reply.body)] == list(map(str, range(LONG_ROWS)))
        assert turns(daemon) == ["started", "aborted", "resumed", "complete"]
        assert scored_count(daemon) == LONG_ROWS
        assert daemon.api.get(location).expect(200).body == reply.body


@pytest.mark.threads
def test_batches_and_scores_interleave_and_keep_their_version(daemon):
    api = daemon.api
    artefact = json.loads(api.get("/v1/models/lccm/versions/1/artefact").body)
    with ThreadPoolExecutor() as pool:
        posts = [pool.submit(post_list, api, "lccm", LONG) for _ in range(2)]
        wait_until(lambda: scored_count(daemon))
        api.score("lccm", NODULE)
        api.publish({**artefact, "title": "Another"})
    for post in posts:
        reply = post.result().expect(200)
        assert len({(row["version"], row["probability"]) for row in rows_of(reply.body)}) == 1
        assert api.get(reply.headers["Location"]).expect(200).body == reply.body
