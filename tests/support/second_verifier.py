"""A verifier that shares no code with ours. It follows docs/audit-log.md, and so tests that."""
import datetime
import hashlib
import json
import sqlite3
from contextlib import closing

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)


def whole(value):
    value %= 1 << 64
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + whole(value // 128)


def string(value):
    value = value.encode() if isinstance(value, str) else value
    return whole(0) if value is None else whole(len(value) + 1) + value


def blake2b(message):
    return hashlib.blake2b(message, digest_size=32).digest()


def milliseconds(time):
    return (datetime.datetime.fromisoformat(time) - EPOCH) // datetime.timedelta(milliseconds=1)


def entry_hash(previous, entry):
    fields = [
        (whole, "format"),
        (whole, "number"),
        (whole, "time"),
        (string, "client"),
        (whole, "key"),
        (string, "action"),
        (string, "status"),
        (string, "model"),
        (whole, "version"),
        (string, "sha256"),
        (string, "detail"),
        (string, "digest"),
    ]
    return blake2b(
        previous
        + b"".join(
            whole(entry.get(name) or 0) if form is whole else string(entry.get(name))
            for form, name in fields
        )
    )


def read_export(text):
    for line in text.splitlines():
        entry = json.loads(line)
        entry["time"] = milliseconds(entry["time"])
        for name in {"sha256", "digest", "hash"} & set(entry):
            entry[name] = bytes.fromhex(entry[name])
        yield entry


def read_database(path):
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        rows = database.execute(
            "SELECT audit.*, model, versions.number AS model_version, sha256,"
            " iif(action = 'upload', bytes, NULL) AS artefact FROM audit"
            " LEFT JOIN versions ON audit.version = id LEFT JOIN artefacts USING (version)"
            " ORDER BY audit.number"
        ).fetchall()
    for row in map(dict, rows):
        private = [row["subject"], row["retry"], row["part"]]
        has_data, row["erased"] = private != [None] * 3, row["digest"] is not None
        artefact_hash = hashlib.sha256(row["artefact"] or b"").digest()
        row["damaged"] = (
            (has_data and row["erased"])
            or (row["version"] is None) != (row["model"] is None)
            or (row["action"] == "upload" and row["model"] and artefact_hash != row["sha256"])
        )
        if has_data:
            row["digest"] = blake2b(b"".join(map(string, private)))
        yield {**row, "version": row["model_version"]}


def check_signature(head):
    message = f"oncorisk-head-1 {head['number']} {head['hash']} {milliseconds(head['signed_at'])}"
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(head["public_key"]))
    key.verify(bytes.fromhex(head["signature"]), message.encode())


def first_bad_entry(entries, head=None):
    """None if all is well."""
    previous, count, unexplained = bytes(32), 0, set()
    for count, entry in enumerate(entries, 1):
        previous = entry_hash(previous, entry)
        if entry["number"] != count or entry["hash"] != previous or entry.get("damaged"):
            return count
        if head and head["number"] == count and head["hash"] != previous.hex():
            return count
        if entry.get("erased"):
            unexplained.add(count)
        if (entry["action"], entry["status"]) == ("erase", "done"):
            unexplained -= {int(id.split("-")[0]) for id in json.loads(entry["detail"])["ids"]}
        if (entry["action"], entry["status"]) == ("expire", "done"):
            unexplained -= set(range(json.loads(entry["detail"])["through"] + 1))
    if head:
        check_signature(head)
        if count < head["number"]:
            return count + 1
    return min(unexplained, default=None)
