"""Crashes and full disks in the middle of a migration, an erasure or a backup."""
import contextlib
import http.client
import itertools
import shutil
import sqlite3

import pytest

from tests.support.artefacts import NODULE
from tests.support.faults import FaultyDaemon
from tests.support.paths import ROOT
from tests.support.programs import Daemon, oncorisk, wait_until
from tests.support.records import select, stored_bytes

MIGRATIONS = [path.read_text() for path in sorted((ROOT / "migrations").glob("*.sql"))]


def schema_of(database):
    shape = database.execute("SELECT sql FROM sqlite_schema ORDER BY name").fetchall()
    return database.execute("PRAGMA user_version").fetchone()[0], shape


def migrated(path, count):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;")
        database.executescript("".join(MIGRATIONS[:count]) + f"PRAGMA user_version = {count}")
        return schema_of(database)


@pytest.mark.parametrize("applied", [0, 1])
def test_a_migration_killed_at_any_write_leaves_the_schema_wholly_old_or_new(tmp_path, applied):
    old, new = migrated(tmp_path / "old.db", applied), migrated(":memory:", len(MIGRATIONS))
    for write in itertools.count(1):
        daemon = FaultyDaemon(tmp_path / str(write))
        if applied:
            daemon.data.mkdir()
            shutil.copy(tmp_path / "old.db", daemon.data / "oncorisk.db")
            (daemon.data / "secret.key").write_text("ab" * 32)
        daemon.faults.kill_at_write = write
        daemon.launch()
        assert daemon.process.wait(timeout=60) < 0
        # A copy, since opening it here would tidy up what the next start must cope with.
        copy = shutil.copytree(daemon.data, tmp_path / f"copy-{write}")
        with contextlib.closing(sqlite3.connect(copy / "oncorisk.db")) as database:
            schema = schema_of(database)
        assert schema in (old, new)
        if write <= 8 or schema == new:
            with Daemon(daemon.data.parent) as again:
                again.api.score("lccm", NODULE)
        if schema == new:
            break
    assert write > 4


def test_an_erasure_killed_at_any_write_is_whole_and_purged_or_undone(tmp_path):
    with Daemon(tmp_path / "first") as first:
        ids = [first.api.score("lccm", NODULE, subject="a")["id"] for _ in range(2)]
        parts = select(first, "SELECT part FROM audit WHERE part NOT NULL")
    outcomes = set()
    for write in itertools.count(1):
        daemon = FaultyDaemon(tmp_path / str(write))
        shutil.copytree(first.data, daemon.data)
        with daemon:
            daemon.faults.kill_at_write = daemon.faults.writes + write
            with contextlib.suppress(OSError, http.client.HTTPException):
                daemon.api.post("/v1/erasures", {"client": "admin", "subject": "a"}).expect(200)
                daemon.faults.kill_at_write = 0
                break
            daemon.process.wait(timeout=60)
            daemon.faults.kill_at_write = 0
            api = daemon.start().api
            left = [part in stored_bytes(daemon.data) for (part,) in parts]
            outcomes.add((*left, *(api.get(f"/v1/scores/{id}").status for id in ids)))
    assert outcomes == {(True, True, 200, 200), (False, False, 410, 410)}


def test_a_backup_onto_a_full_disk_leaves_no_file(daemon, tmp_path):
    faulty, target = FaultyDaemon(tmp_path / "controls"), tmp_path / "backups"
    target.mkdir()
    faulty.faults.disk_full = 1
    done = oncorisk("backup", "--data", daemon.data, target / "new.db", env=faulty.env, status=1)
    assert "full" in done.stderr and list(target.iterdir()) == []


def test_only_what_is_older_than_the_retention_expires(tmp_path):
    with FaultyDaemon(tmp_path, "--retention-days", 30) as daemon:
        old = daemon.api.score("lccm", NODULE)["id"]
        daemon.faults.clock_offset_s = 2 * 86400
        young = daemon.api.score("lccm", NODULE)["id"]
        daemon.faults.clock_offset_s = 31 * 86400
        api = daemon.restart().api
        wait_until(lambda: api.get(f"/v1/scores/{old}").status == 410)
        api.get(f"/v1/scores/{young}").expect(200)
