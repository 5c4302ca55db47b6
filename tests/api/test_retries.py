"""Idempotency-Key."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.artefacts import NODULE, small_logistic
from tests.support.faults import FaultyDaemon

PATIENT = {"copd": True, "bmi": 27}


def under(key):
    return {"Idempotency-Key": key}


def test_a_retry_gets_the_first_answer_even_after_a_switch_and_a_restart(daemon):
    daemon.api.publish(small_logistic())
    first = daemon.api.try_score("small", PATIENT, under('"k"')).expect(200)
    daemon.api.publish(small_logistic(copd_weight=1))
    count = daemon.restart().api.entry_count()
    again = daemon.api.try_score("small", PATIENT, under("k"))
    assert (again.body, again.headers["Idempotent-Replayed"]) == (first.body, "true")
    assert daemon.api.entry_count() == count


def test_a_key_belongs_to_one_request_of_one_client(api):
    ours, theirs = api.new_client("retry-a", "score"), api.new_client("retry-b", "score")
    first = ours.score("lccm", NODULE, under("k"))
    other = ours.try_score("lccm", {**NODULE, "years_quit": 4}, under("k")).expect(422)
    assert "Idempotency-Key" in other.json["detail"]
    assert theirs.score("lccm", NODULE, under("k"))["id"] != first["id"]
    assert api.new_client("retry-a", "score").score("lccm", NODULE, under("k")) == first


def test_a_refusal_is_repeated_too(daemon):
    first = daemon.api.try_score("lccm", {"years_quit": -1}, under("k")).expect(422)
    count = daemon.api.entry_count()
    assert daemon.api.try_score("lccm", {"years_quit": -1}, under("k")).body == first.body
    assert daemon.api.entry_count() == count


@pytest.mark.threads
def test_racing_retries_make_one_entry(daemon):
    count = daemon.api.entry_count()
    with ThreadPoolExecutor(8) as pool:
        ids = pool.map(
            lambda i: daemon.api.score("lccm", NODULE, under(f"k{i // 8}"))["id"], range(80)
        )
        assert len(set(ids)) == 10
    assert daemon.api.entry_count() == count + 10


def test_a_key_lasts_24_hours(tmp_path):
    with FaultyDaemon(tmp_path) as daemon:
        first = daemon.api.score("lccm", NODULE, under("k"))
        daemon.faults.clock_offset_s = 23 * 3600
        assert daemon.api.score("lccm", NODULE, under("k")) == first
        daemon.faults.clock_offset_s = 24 * 3600 + 1
        assert daemon.api.score("lccm", NODULE, under("k"))["id"] != first["id"]
