"""No score leaves without its record, whatever the process or the disk does."""
import http.client
import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.artefacts import NODULE
from tests.support.client import Client
from tests.support.faults import FaultyDaemon
from tests.support.programs import wait_until


def score_until_cut(client, name, receipts):
    for count in itertools.count():
        try:
            reply = client.score("lccm", NODULE, {"Idempotency-Key": f"{name}-{count}"})
        except (OSError, http.client.HTTPException):
            return
        receipts[f"{name}-{count}"] = reply["id"]


@pytest.mark.unsanitized
def test_kill_9_under_load_loses_no_acknowledged_score(daemon):
    chance, receipts = random.Random(1), {}
    for kill in range(25):
        client, enough = Client(daemon.url, daemon.key, checked=False), len(
            receipts
        ) + chance.randint(1, 150)
        with ThreadPoolExecutor(8) as pool:
            loads = [
                pool.submit(score_until_cut, client, f"{kill}-{i}", receipts) for i in range(8)
            ]
            wait_until(lambda: len(receipts) >= enough)
            daemon.kill()
            [load.result() for load in loads]
        if kill % 3 == 0:  # and again while it recovers
            daemon.launch()
            time.sleep(chance.uniform(0, 0.03))
            daemon.kill()
        daemon.start()
    client = Client(daemon.url, daemon.key, checked=False)
    entries = list(client.entries())
    assert set(receipts.values()) <= {entry["id"] for entry in entries}
    for key, receipt in receipts.items():
        assert client.score("lccm", NODULE, {"Idempotency-Key": key})["id"] == receipt
    assert client.entry_count() == len(entries)


@pytest.mark.threads
def test_a_full_disk_gives_503_and_no_score_until_there_is_room(tmp_path):
    with FaultyDaemon(tmp_path) as daemon:
        api = daemon.api
        before = api.score("lccm", NODULE)
        daemon.faults.disk_full = 1
        with ThreadPoolExecutor(8) as pool:
            for reply in pool.map(lambda _: api.try_score("lccm", NODULE), range(16)):
                assert b"outputs" not in reply.expect(503).body
        api.post("/v1/keys", {"client": "x", "roles": ["score"]}).expect(503)
        api.get("/readyz").expect(503)
        api.get("/healthz").expect(200)
        daemon.faults.disk_full = 0
        wait_until(lambda: api.get("/readyz").status == 200)
        after = api.score("lccm", NODULE)
        assert [entry["id"] for entry in api.entries()][-2:] == [before["id"], after["id"]]
        assert len(api.get("/v1/keys").json["keys"]) == 1


@pytest.mark.parametrize("failures", [1, 1000])
def test_after_a_failed_sync_nothing_is_written_until_a_restart(tmp_path, failures):
    with FaultyDaemon(tmp_path) as daemon:
        kept = daemon.api.score("lccm", NODULE)
        daemon.faults.fail_syncs = failures
        daemon.api.try_score("lccm", NODULE).expect(503)
        daemon.faults.fail_syncs, writes = 0, daemon.faults.writes
        assert "restart" in daemon.api.try_score("lccm", NODULE).expect(503).json["detail"]
        daemon.api.get("/readyz").expect(503)
        assert daemon.faults.writes == writes
        daemon.kill()
        daemon.start().api.get(f"/v1/scores/{kept['id']}").expect(200)
        daemon.api.score("lccm", NODULE)
