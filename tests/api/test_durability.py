"""No score leaves without its record, whatever the process or the disk does."""
import http.client
import itertools
import random
import resource
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.artefacts import NODULE, constant
from tests.support.client import Client
from tests.support.faults import FaultyDaemon
from tests.support.lists import post_list, rows_of
from tests.support.paths import LONG_FORM
from tests.support.programs import CANARY, wait_until

# Enough pages to bring on a checkpoint.
LARGE = constant("large", 1) | {"about": {"notes": "x" * 900_000}}


def score_until_cut(client, name, receipts):
    for count in itertools.count():
        try:
            reply = client.score("lccm", NODULE, {"Idempotency-Key": f"{name}-{count}"})
        except (OSError, http.client.HTTPException):
            return
        receipts[f"{name}-{count}"] = reply["id"]


@pytest.mark.sweep
@pytest.mark.unsanitized
def test_kill_9_under_load_loses_no_acknowledged_score(daemon):
    chance, receipts = random.Random(1), {}
    for kill in range(150 if LONG_FORM else 25):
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


def test_a_limit_on_file_size_is_survived_like_a_full_disk(daemon):
    api, unlimited = daemon.api, resource.RLIM_INFINITY
    size = (daemon.data / "oncorisk.db-wal").stat().st_size
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size, unlimited))
    api.upload(LARGE).expect(503)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert api.upload(LARGE).expect(201).json["version"] == 1


def varied_writes(api):
    """Commits, a checkpoint, a batch and a purge. Yields each reply with the ids it promises."""
    for step in ("score", "upload", "score", "batch", "erase", "score"):
        if step == "score":
            reply = api.try_score("lccm", NODULE, subject=CANARY)
            yield reply, [reply.json["id"]] if reply.status == 200 else []
        elif step == "batch":
            reply = post_list(api, "lccm", "years_quit,vessel_count,nodule_count\n3,9,2\n")
            yield reply, [row["id"] for row in rows_of(reply.body)] if reply.status == 200 else []
        elif step == "upload":
            yield api.upload(LARGE), []
        else:
            yield api.post("/v1/erasures", {"client": "admin", "subject": CANARY}), []


def count_in_varied_writes(folder, counter):
    with FaultyDaemon(folder) as daemon:
        before = getattr(daemon.faults, counter)
        assert all(reply.status < 300 for reply, _ in varied_writes(daemon.api))
        return getattr(daemon.faults, counter) - before


def promised_ids(api):
    replies = list(varied_writes(api))
    assert {reply.status for reply, _ in replies} <= {200, 201, 202, 404, 503}  # 404: none to erase
    return {id for _, ids in replies for id in ids}


@pytest.mark.sweep
def test_a_disk_that_fills_at_any_write_loses_nothing_and_recovers(tmp_path):
    count = count_in_varied_writes(tmp_path / "count", "writes")
    for spared in range(0, count, 3 if LONG_FORM else count // 8):
        with FaultyDaemon(tmp_path / str(spared)) as daemon:
            daemon.faults.spared_writes, daemon.faults.disk_full = spared, 1
            promised = promised_ids(daemon.api)
            daemon.faults.disk_full = 0
            promised.add(daemon.api.score("lccm", NODULE)["id"])
            daemon.api.get("/readyz").expect(200)
            assert promised <= {entry["id"] for entry in daemon.api.entries()}
        shutil.rmtree(daemon.data)


@pytest.mark.sweep
@pytest.mark.parametrize("failures", [1, 1000])
def test_whichever_sync_fails_it_is_the_last(tmp_path, failures):
    count = count_in_varied_writes(tmp_path / "count", "syncs")
    for spared in range(failures % 2, count - 1, 1 if LONG_FORM else 2):
        with FaultyDaemon(tmp_path / str(spared)) as daemon:
            faults, before = daemon.faults, daemon.faults.syncs
            faults.spared_syncs, faults.fail_syncs = spared, failures
            promised = promised_ids(daemon.api)
            daemon.api.try_score("lccm", NODULE).expect(503)
            daemon.api.get("/readyz").expect(503)
            assert faults.syncs == before + spared + 1
            daemon.kill()
            faults.fail_syncs = 0
            assert promised <= {entry["id"] for entry in daemon.start().api.entries()}
