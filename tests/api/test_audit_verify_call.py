"""The daemon's check of its own log."""
import contextlib
import sqlite3

from tests.support.artefacts import NODULE
from tests.support.programs import Daemon


def test_a_sound_log_is_intact_and_the_check_is_logged(daemon):
    entries = daemon.api.entry_count()
    found = daemon.api.post("/v1/audit/verify").expect(200).json
    assert found == {"intact": True, "entries": entries, "erased": 0, "fault": None}
    assert [entry["action"] for entry in daemon.api.entries(entries)] == ["verify"]


def test_an_edited_entry_is_named(tmp_path):
    daemon = Daemon(tmp_path).start()
    try:
        number = int(daemon.api.score("lccm", NODULE)["id"].split("-")[0])
        daemon.api.score("lccm", NODULE)
        daemon.stop()
        with contextlib.closing(sqlite3.connect(daemon.data / "oncorisk.db")) as database:
            triggers = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'"
            guards = database.execute(triggers).fetchall()
            for name, _ in guards:
                database.execute(f"DROP TRIGGER {name}")
            database.execute("UPDATE audit SET client = 'other' WHERE number = ?", [number])
            for _, definition in guards:
                database.execute(definition)
            database.commit()
        found = daemon.start().api.post("/v1/audit/verify").expect(200).json
        assert not found["intact"] and f"entry {number} " in found["fault"]
    finally:
        daemon.kill()
