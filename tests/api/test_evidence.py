"""Edited history, cut tails and signed heads."""
import ctypes
import hashlib
import http.server
import json
import queue
import shutil
import sqlite3
import struct
import threading
from types import SimpleNamespace

import pytest

from tests.support import second_verifier as second
from tests.support.artefacts import NODULE, small_logistic
from tests.support.paths import LONG_FORM
from tests.support.programs import Daemon, oncorisk, wait_until
from tests.support.records import select, tampering

SCORES = 40


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """A stopped daemon whose log has every kind of entry, with its export and two signed heads."""
    folder = tmp_path_factory.mktemp("evidence")
    with Daemon(folder) as daemon:
        api = daemon.api
        api.publish(small_logistic())
        api.new_client("Zürich", "score").score("lccm", NODULE, subject="erased")
        api.delete("/v1/keys/2").expect(200)
        api.post("/v1/erasures", {"client": "Zürich", "subject": "erased"}).expect(200)
        early_head = api.get("/v1/audit/head").expect(200).json
        oncorisk("backup", "--data", daemon.data, folder / "early.db")
        for i in range(SCORES):
            api.score("lccm", NODULE, {"Idempotency-Key": str(i)}, subject=str(i))
        export = api.get("/v1/audit/export").expect(200).body.decode()
        (folder / "head.json").write_text(daemon.command("audit", "head").stdout)
    head = json.loads((folder / "head.json").read_text())
    return SimpleNamespace(
        folder=folder,
        data=daemon.data,
        export=export,
        early_head=early_head,
        head=head,
        head_file=folder / "head.json",
        last=head["number"],
        score=head["number"] - 10,
    )


def edited(log, folder, sql=""):
    """A copy of the data folder after some SQL."""
    shutil.copytree(log.data, folder / "data", dirs_exist_ok=True)
    with tampering(folder / "data/oncorisk.db") as database:
        database.executescript(sql)
    return folder / "data"


def verify(*arguments, **options):
    done = oncorisk("audit", "verify", *arguments, **options)
    return done.stdout + done.stderr


def both_name(number, data, log=None):
    anchor = ["--head", log.head_file] if log else []
    assert f"entry {number} " in verify("--data", data, *anchor, status=1)
    entries = second.read_database(data / "oncorisk.db")
    assert second.first_bad_entry(entries, log and log.head) == number


def test_both_verifiers_accept_the_log_and_its_export(log):
    report = verify("--data", log.data, "--head", log.head_file)
    assert f"1 to {log.last} match" in report and "unanchored" not in report
    assert second.first_bad_entry(second.read_database(log.data / "oncorisk.db"), log.head) is None
    (log.folder / "early.json").write_text(json.dumps(log.early_head, indent=2))
    report = verify("--export", "-", "--head", log.folder / "early.json", stdin=log.export)
    assert "1 are erased" in report and f"The {SCORES} after it are unanchored" in report
    assert second.first_bad_entry(second.read_export(log.export), log.early_head) is None


def test_a_record_can_be_read_from_the_manual_alone(daemon):
    inputs = {"copd": True, "bmi": 27.5}
    daemon.api.publish(small_logistic())
    score = daemon.api.score("small", inputs, {"Idempotency-Key": "once"}, subject="0042")
    ((subject, retry, part),) = select(
        daemon, "SELECT subject, retry, part FROM audit WHERE part NOT NULL"
    )
    secret = bytes.fromhex((daemon.data / "secret.key").read_text())
    cipher, lookup = (
        hashlib.blake2b(digest_size=32, key=secret, salt=bytes([id]), person=b"oncorisk").digest()
        for id in (1, 2)
    )

    def keyed(message):
        return hashlib.blake2b(lookup + message, digest_size=16).digest()

    assert subject == keyed(b"subject\0admin\0" + b"0042")
    body = json.dumps({"inputs": inputs, "subject": "0042"}).encode()
    first = keyed(b"retry\0admin\0once")
    assert retry == first + keyed(first + b"/v1/models/small/score\0\0" + body)

    plain, size = ctypes.create_string_buffer(len(part) - 33), ctypes.c_ulonglong
    decrypt = ctypes.CDLL("libsodium.so").crypto_aead_xchacha20poly1305_ietf_decrypt
    nonce = part[1:17] + bytes(8)
    assert (
        decrypt(plain, None, None, part[17:], size(len(part) - 17), None, size(0), nonce, cipher)
        == 0
    )
    release = oncorisk("--version").stdout.split()[1]
    assert part[0] == 1 and plain.raw == b"".join(
        [
            *map(second.string, ["0042", None, release]),
            bytes([0b0101, 2, 0]) + struct.pack("<d", 27.5),  # both given; true; a fraction
            bytes([0, 0, 1, 0]) + struct.pack("<d", score["outputs"]["probability"]),
            bytes([2, 0, 0]),  # the second band; nothing to ask; no warnings
        ]
    )


def altered(value, column):
    if isinstance(value, bytes):
        return bytes([value[0] ^ 1]) + value[1:]
    if value is not None:
        return value + type(value)(1)
    return {"key": 1, "version": 1, "client": "", "detail": ""}.get(column, bytes(32))


COLUMNS = "format time client key action status version detail subject retry part digest hash"


@pytest.mark.sweep
@pytest.mark.parametrize("column", COLUMNS.split())
def test_an_altered_column_is_named(log, tmp_path, column):
    """In one row of each shape or, in the long form, in all."""
    data = edited(log, tmp_path)
    update = f"UPDATE audit SET {column} = ? WHERE number = ?"
    shapes = "action, client IS NULL, digest IS NULL"
    grouping = "number" if LONG_FORM else shapes
    with tampering(data / "oncorisk.db") as database:
        rows = database.execute(f"SELECT max(number), {column} FROM audit GROUP BY {grouping}")
        for number, value in rows.fetchall():
            database.execute(update, (altered(value, column), number))
            both_name(number, data)
            database.execute(update, (value, number))


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM audit WHERE number = {n}",
        "UPDATE audit SET number = 9999 WHERE number = {n}",
        # Swapped with the next.
        "UPDATE audit SET number = 0 WHERE number = {n};"
        "UPDATE audit SET number = {n} WHERE number = {n} + 1;"
        "UPDATE audit SET number = {n} + 1 WHERE number = 0",
        # A copy of the one before, inserted.
        "CREATE TEMP TABLE rest AS SELECT * FROM audit WHERE number >= {n} - 1;"
        "UPDATE rest SET number = number + 1; INSERT OR REPLACE INTO audit SELECT * FROM rest",
        "UPDATE audit SET action = 'scores', status = 'cored' WHERE number = {n}",
        "UPDATE audit SET subject = substr(subject, 1, 15),"
        " retry = CAST(substr(subject, 16) || retry AS BLOB) WHERE number = {n}",
        "UPDATE audit SET subject = NULL, retry = NULL, part = NULL WHERE number = {n}",
    ],
)
def test_a_moved_or_missing_row_or_byte_is_named(log, tmp_path, sql):
    both_name(log.score, edited(log, tmp_path, sql.format(n=log.score)))


def test_an_erasure_that_was_not_logged_is_named(log, tmp_path):
    digest = json.loads(log.export.splitlines()[log.score - 1])["digest"]
    blank = f"subject = NULL, retry = NULL, part = NULL, digest = x'{digest}'"
    both_name(
        log.score, edited(log, tmp_path, f"UPDATE audit SET {blank} WHERE number = {log.score}")
    )


def test_erased_data_that_was_put_back_is_named(daemon, tmp_path):
    daemon.api.score("lccm", NODULE, subject="a")
    number = daemon.api.entry_count()
    oncorisk("backup", "--data", daemon.data, tmp_path / "before.db")
    daemon.command("erase", "admin", "a")
    daemon.stop()
    sql = f"ATTACH '{tmp_path}/before.db' AS old; REPLACE INTO audit SELECT * FROM old.audit"
    report = verify("--data", edited(daemon, tmp_path / "copy", sql), status=1)
    assert f"entry {number} holds data that entry {number + 1} erased" in report


@pytest.mark.parametrize(
    "sql, complaint",
    [
        ("UPDATE versions SET model = 'other' WHERE id = 1", "entry 2 does not match"),
        ("UPDATE versions SET uploaded_by = 1 WHERE id = 1", "entry 2 disagrees"),
        ("INSERT INTO versions VALUES (NULL, 'new', 1, zeroblob(32), 0, 1)", "a model version"),
        ("UPDATE activations SET version = 2 WHERE id = 1", "entry 3 disagrees"),
        ("DELETE FROM activations WHERE id = (SELECT max(id) FROM activations)", "of activations"),
        ("INSERT INTO activations VALUES (NULL, 1, 0)", "an activation that the log lacks"),
        ("UPDATE keys SET roles = 15 WHERE id = 2", "the table of keys"),
        ("UPDATE keys SET hash = zeroblob(32) WHERE id = 1", "entry 1 disagrees"),
        ("UPDATE keys SET revoked_at = NULL", "has in force"),
        ("UPDATE keys SET revoked_at = 1", "a key's revocation that the log lacks"),
        ("INSERT INTO keys VALUES (3, 'x', 15, zeroblob(32), 0, NULL)", "a key that the log lacks"),
    ],
)
def test_a_table_that_disagrees_with_the_log_is_named(log, tmp_path, sql, complaint):
    assert complaint in verify("--data", edited(log, tmp_path, sql), status=1)


def test_an_altered_model_is_named_and_not_served(log, tmp_path):
    data = edited(
        log,
        tmp_path,
        "UPDATE artefacts SET bytes = CAST(replace(CAST(bytes AS TEXT), '0.05', '0.06') AS BLOB)"
        " WHERE version = (SELECT id FROM versions WHERE model = 'small')",
    )
    both_name(
        next(e["number"] for e in second.read_export(log.export) if e.get("model") == "small"), data
    )
    daemon = Daemon(tmp_path).start()
    try:
        daemon.api.try_score("small", {"copd": True, "bmi": 30}).expect(503)
        daemon.api.score("lccm", NODULE)
    finally:
        daemon.stop()


def test_an_edited_export_is_named(log):
    lines = log.export.splitlines()
    entry = json.loads(lines[log.score - 1])
    edits = [{name: value + 1} for name, value in entry.items() if isinstance(value, int)]
    edits += [{name: "0" * 64} for name, value in entry.items() if isinstance(value, str)]
    edits += [{"time": "2020-01-01T00:00:00.000Z"}, {"erased": True}, {"detail": ""}, {"key": 1.5}]
    for edit in edits + [{"approved": True}]:
        lines[log.score - 1] = json.dumps(entry | edit)
        assert f"entry {log.score} " in verify("--export", "-", stdin="\n".join(lines), status=1)


def test_an_export_is_read_as_people_save_it(log):
    assert "chain correctly" in verify(
        "--export", "-", stdin="\ufeff" + log.export.replace("\n", "\r\n\r\n")
    )
    assert "cut short" in verify("--export", "-", stdin=log.export[:-9], status=1)
    assert "holds no entries" in verify("--export", "-", stdin="", status=1)
    # The head was taken after the export's own entry.
    report = verify("--export", "-", "--head", log.head_file, stdin=log.export, status=1)
    assert f"entry {log.last} is missing" in report


@pytest.mark.parametrize("cut", [1, 17])
def test_a_cut_tail_shows_only_against_a_head(log, tmp_path, cut):
    data = edited(log, tmp_path, f"DELETE FROM audit WHERE number > {log.last - cut}")
    both_name(log.last - cut + 1, data, log)
    assert "unanchored" in verify("--data", data)


def test_a_log_cut_to_nothing_or_put_back_fails(log, tmp_path):
    both_name(1, edited(log, tmp_path, "DELETE FROM audit"), log)
    shutil.copy(log.folder / "early.db", tmp_path / "data/oncorisk.db")
    both_name(log.early_head["number"] + 1, tmp_path / "data", log)
    assert "unanchored" in verify("--data", tmp_path / "data")


def test_a_tail_that_was_cut_and_grown_again_fails(log, tmp_path):
    data = edited(log, tmp_path, f"DELETE FROM audit WHERE number > {log.last - 3}")
    with Daemon(tmp_path) as daemon:
        for _ in range(3):
            daemon.api.score("lccm", NODULE)
        newer = daemon.command("audit", "head").stdout
    both_name(log.last, data, log)
    heads = newer + json.dumps(log.early_head) + json.dumps(log.head)
    assert "differs from the signed head" in verify(
        "--data", data, "--head", "-", stdin=heads, status=1
    )


def test_a_dropped_write_ahead_log_fails(daemon):
    daemon.restart().api.score("lccm", NODULE)
    head = daemon.command("audit", "head").stdout
    daemon.kill()
    (daemon.data / "oncorisk.db-wal").unlink()
    assert "is missing" in verify("--data", daemon.data, "--head", "-", stdin=head, status=1)
    assert "unanchored" in verify("--data", daemon.data)


def test_a_head_must_be_unaltered_and_by_the_right_key(log, daemon):
    pinned = ["--public-key", log.head["public_key"]]
    assert "Without --public-key" in verify("--data", log.data, "--head", log.head_file)
    assert "Without" not in verify("--data", log.data, "--head", log.head_file, *pinned)
    for name in ("number", "hash", "signed_at", "signature"):
        forged = json.dumps(log.head | {name: log.early_head[name]})
        assert "altered" in verify("--data", log.data, "--head", "-", stdin=forged, status=1)
    impostor = daemon.command("audit", "head").stdout
    report = verify("--data", daemon.data, "--head", "-", *pinned, stdin=impostor, status=1)
    assert "another key" in report
    assert "no signed head" in verify("--data", log.data, "--head", "-", stdin="", status=1)


@pytest.mark.threads
def test_the_head_is_posted_on_a_timer_and_a_refusal_is_logged(tmp_path):
    received, statuses = queue.Queue(), iter([500])

    class Receiver(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            received.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(next(statuses, 204))
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/heads"
        with Daemon(tmp_path, "--head-url", url, "--head-interval", 0.1) as daemon:
            daemon.api.score("lccm", NODULE)
            count, heads = daemon.api.entry_count(), [received.get(timeout=60)]
            wait_until(lambda: heads.append(received.get(timeout=60)) or f":{count}," in heads[-1])
        server.shutdown()
    assert f"1 to {count} match" in verify(
        "--data", daemon.data, "--head", "-", stdin="".join(heads)
    )
    assert [line["event"] for line in daemon.log()].count("head_not_posted") == 1


def test_the_shell_refuses_accidents(log, tmp_path):
    shutil.copy(log.data / "oncorisk.db", tmp_path)
    database = sqlite3.connect(tmp_path / "oncorisk.db")
    for sql in (
        "DELETE FROM audit",
        "UPDATE audit SET time = 0",
        "REPLACE INTO audit SELECT * FROM audit",
    ):
        with pytest.raises(sqlite3.IntegrityError):
            database.execute(sql)
    database.close()
