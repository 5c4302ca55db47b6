"""Backups, restores, and starts that must be refused."""
import json
import shutil
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.artefacts import NODULE, constant
from tests.support.programs import Daemon, oncorisk
from tests.support.records import select, tampering


def restore(daemon, backup, folder, *flags, status=0):
    """Into folder/data, with the secret and the admin key that an owner keeps."""
    (folder / "data").mkdir(parents=True)
    for name in ("secret.key", "admin.key"):
        shutil.copy(daemon.data / name, folder / "data")
    return oncorisk("restore", backup, "--data", folder / "data", *flags, status=status)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def writers_of_database(daemon):
    """A link in /proc has the write bit if its descriptor was opened for writing."""
    links = Path(f"/proc/{daemon.process.pid}/fd").iterdir()
    ours = [link for link in links if link.resolve() == daemon.data / "oncorisk.db"]
    return sum(bool(link.lstat().st_mode & stat.S_IWUSR) for link in ours)


@pytest.mark.threads
def test_activations_exports_erasures_and_a_backup_under_load(daemon, tmp_path):
    api, values, stop = daemon.api, {1: 0.1, 2: 0.2}, threading.Event()
    for value in values.values():
        api.publish(constant("flat", value))

    def score_until_stopped():
        scores = [api.score("flat", {}, subject="kept")]
        while not stop.is_set():
            scores.append(api.score("flat", {}, subject="kept"))
        return scores

    def erase_until_stopped():
        while not stop.is_set():
            api.score("flat", {}, subject="erased")
            assert api.post("/v1/erasures", {"client": "admin", "subject": "erased"}).status < 300

    with ThreadPoolExecutor() as pool:
        scorers = [pool.submit(score_until_stopped) for _ in range(3)]
        eraser = pool.submit(erase_until_stopped)
        try:
            for turn in range(4):
                api.activate("flat", turn % 2 + 1).expect(200)
                numbers = [entry["number"] for entry in api.entries()]
                assert numbers == list(range(1, len(numbers) + 1))
                export = api.get("/v1/audit/export").expect(200).body.decode()
                oncorisk("audit", "verify", "--export", "-", stdin=export)
                oncorisk("audit", "verify", "--data", daemon.data)
            assert writers_of_database(daemon) == 1
            saved = api.entry_count()
            report = oncorisk("backup", "--data", daemon.data, tmp_path / "backup.db").stdout
        finally:
            stop.set()
    eraser.result()
    scores = [score for scorer in scorers for score in scorer.result()]
    assert all(score["outputs"]["index"] == values[score["version"]] for score in scores)
    assert "secret.key" in report and (tmp_path / "backup.db").stat().st_mode & 0o777 == 0o600
    assert names(tmp_path) == ["backup.db", "daemon.log", "data"]

    restore(daemon, tmp_path / "backup.db", tmp_path / "restored", "--no-erasures")
    held = [score for score in scores if int(score["id"].partition("-")[0]) <= saved]
    with Daemon(tmp_path / "restored") as restored:
        for score in held[:: len(held) // 20 + 1]:
            past = restored.api.get(f"/v1/scores/{score['id']}").expect(200).json
            assert past.items() >= score.items()
            assert restored.api.post(f"/v1/scores/{score['id']}/replay").json["identical"]


def test_the_write_ahead_log_stays_bounded_beside_a_reader_that_is_always_behind(daemon):
    """Each commit finds the reader in an earlier snapshot, as it would a long export."""
    stop = threading.Event()

    def read_in_pages():
        with daemon.database() as first, daemon.database() as second:
            while not stop.is_set():
                first.execute("BEGIN")
                first.execute("SELECT max(number) FROM audit").fetchall()
                second.rollback()
                stop.wait(0.002)
                first, second = second, first

    with ThreadPoolExecutor() as pool:
        reader = pool.submit(read_in_pages)
        try:
            for version in range(40):
                daemon.api.upload(
                    constant("large", version) | {"about": {"notes": "x" * 10**6}}
                ).expect(201)
        finally:
            stop.set()
    reader.result()
    assert (daemon.data / "oncorisk.db-wal").stat().st_size < 30e6


@pytest.mark.parametrize("source", ["export", "replies", "folder", "later"])
def test_erasures_since_the_backup_are_applied_again(daemon, tmp_path, source):
    api, backup, listed = daemon.api, tmp_path / "backup.db", tmp_path / "erasures"
    gone, kept = (api.score("lccm", NODULE, subject=subject) for subject in ("gone", "kept"))
    oncorisk("backup", "--data", daemon.data, backup)
    ((part,),) = select(daemon, "SELECT part FROM audit WHERE number = ?", api.entry_count() - 1)
    api.score("lccm", NODULE, subject="gone")
    api.score("lccm", NODULE, subject="gone")
    reply = daemon.command("erase", "admin", "gone", "--json").stdout
    export = api.get("/v1/audit/export?action=erase").expect(200).body.decode()
    assert [json.loads(export)] == json.loads(reply)["entries"]
    listed.write_text(reply if source == "replies" else export)

    flags = ["--erasures", daemon.data if source == "folder" else listed]
    folder = tmp_path / "restored"
    restore(daemon, backup, folder, *(["--no-erasures"] if source == "later" else flags))
    assert names(folder / "data") == ["admin.key", "oncorisk.db", "secret.key"]
    assert (part in (folder / "data/oncorisk.db").read_bytes()) == (source == "later")
    with Daemon(folder) as restored:
        # It takes the number of an entry that was erased in the lost tail.
        newer = restored.api.score("lccm", NODULE, subject="newer")
        erased = restored.command("erase", "--again", listed).stdout
        assert f"Entries erased: {int(source == 'later')}," in erased
        statuses = [restored.api.get(f"/v1/scores/{s['id']}").status for s in (gone, kept, newer)]
        assert statuses == [410, 200, 200]
        assert "restore" in [entry["action"] for entry in restored.api.entries()]


def test_nothing_is_overwritten_or_left_half_made(daemon, tmp_path):
    backup, new, secret = tmp_path / "backup.db", tmp_path / "new", tmp_path / "other.key"
    oncorisk("backup", "--data", daemon.data, backup)
    secret.write_text("ab" * 32)
    right = ["--secret-file", daemon.data / "secret.key"]
    shutil.copy(backup, tmp_path / "edited.db")
    with tampering(tmp_path / "edited.db") as database:
        database.execute("UPDATE audit SET time = 0 WHERE number = 2")
    (tmp_path / "empty.db").touch()
    before = names(tmp_path)
    for arguments, complaint in [
        (["backup", backup, "--data", daemon.data], "never overwritten"),
        (["backup", new, "--data", tmp_path / "nowhere"], "No such file"),
        (["restore", backup, "--data", daemon.data, "--no-erasures"], "never overwritten"),
        (["restore", backup, "--data", new, *right], "--no-erasures"),
        (["restore", backup, "--data", new, "--no-erasures"], "is missing"),
        (
            ["restore", backup, "--data", new, "--no-erasures", "--secret-file", secret],
            "not the secret",
        ),
        (["restore", backup, "--data", new, *right, "--erasures", secret], "not a JSON object"),
        (["restore", secret, "--data", new, *right, "--no-erasures"], "not a database"),
        (
            ["restore", tmp_path / "empty.db", "--data", new, *right, "--no-erasures"],
            "not an oncorisk",
        ),
        (["restore", tmp_path / "edited.db", "--data", new, *right, "--no-erasures"], "entry 2 "),
    ]:
        done = oncorisk(*arguments, status=None)
        assert done.returncode and complaint in done.stderr and names(tmp_path) == before


@pytest.mark.parametrize("crashed", [False, True])
@pytest.mark.parametrize(
    "fault", ["is missing", "is not the secret", "64 hexadecimal", "newer release"]
)
def test_a_start_that_is_refused_changes_nothing(tmp_path, fault, crashed):
    daemon = Daemon(tmp_path).start()
    daemon.kill() if crashed else daemon.stop()
    if fault == "is missing":
        (daemon.data / "secret.key").unlink()
    elif fault == "newer release":
        with tampering(daemon.data / "oncorisk.db") as database:
            database.execute("PRAGMA user_version = 999")
    else:
        (daemon.data / "secret.key").write_text("ab" * (32 if fault == "is not the secret" else 31))

    def contents():
        files = [path for path in daemon.data.iterdir() if not path.name.endswith("-shm")]
        return {path.name: path.read_bytes() for path in files if path.stat().st_size}

    before = contents()
    done = oncorisk("--data", daemon.data, "--listen", "127.0.0.1:0", program="oncoriskd", status=1)
    assert fault in done.stderr and contents() == before
