"""Filling a log quickly, and looking at its files."""
import contextlib
import json
import sqlite3

from tests.support.artefacts import NODULE

GENERATION = 16384


def flood(daemon, subjects, retries=False, connections=200):
    """Scores each subject, with many requests in flight so that they share commits."""
    subjects = list(subjects)
    with contextlib.ExitStack() as stack:
        streams = [
            stack.enter_context(stack.enter_context(daemon.socket()).makefile("rwb"))
            for _ in range(connections)
        ]
        for first in range(0, len(subjects), connections):
            turn = list(zip(streams, subjects[first : first + connections]))
            for place, (stream, subject) in enumerate(turn, first):
                body = json.dumps({"subject": subject, "inputs": NODULE})
                retry = f"Idempotency-Key: {subject}-{place}\r\n" if retries else ""
                stream.write(
                    f"POST /v1/models/lccm/score HTTP/1.1\r\nHost: test\r\n{retry}"
                    f"Authorization: Bearer {daemon.key}\r\nContent-Type: application/json\r\n"
                    f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
                )
                stream.flush()
            for stream, _ in turn:
                assert stream.readline().split()[1] == b"200"
                for line in iter(stream.readline, b"\r\n"):
                    if line.startswith(b"Content-Length"):
                        length = int(line.split()[1])
                stream.read(length)


def select(daemon, sql, *values):
    with daemon.database() as database:
        return database.execute(sql, values).fetchall()


def stored_bytes(folder):
    """Call it with no connection open: closing a file drops this process's locks on it."""
    return b"".join(path.read_bytes() for path in sorted(folder.iterdir()) if path.is_file())


@contextlib.contextmanager
def tampering(path):
    """A connection to a copy of a database, with its guards against accidents removed."""
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous = OFF")
        triggers = database.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger'")
        for (name,) in triggers.fetchall():
            database.execute(f"DROP TRIGGER {name}")
        yield database
