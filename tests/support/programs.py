"""The real daemon and the real command, as child processes."""
import contextlib
import json
import os
import signal
import socket
import sqlite3
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.client import Client
from tests.support.paths import BUILD

# Tests use this wherever a patient's value goes. It must never turn up in a log.
CANARY = "Canary-Patient-7f3a"
TCP_ESTABLISHED = "01"


def wait_until(condition, timeout=60):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.002)
    return value


def oncorisk(*arguments, status=0, stdin=None, env=None, program="oncorisk"):
    """Runs the command, and checks its exit status unless that is None."""
    done = subprocess.run(
        [BUILD / program, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, **(env or {})},
        timeout=600,
    )
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, done.stderr
    return done


class Daemon:
    """Keeps its data and log in `folder`. Leaving a `with` block stops it and checks its state."""

    def __init__(self, folder, *flags, env=None, open_files=None):
        self.data, self.log_path = Path(folder) / "data", Path(folder) / "daemon.log"
        self.flags, self.env = [str(flag) for flag in flags], env or {}
        self.limits = ["prlimit", f"--nofile={open_files}"] if open_files else []
        self.process = None

    def launch(self):
        self.log_path.parent.mkdir(parents=True, exist_ok=True)
        with open(self.log_path, "a") as log:
            self.log_start = log.tell()
            flags = ["--data", self.data, "--listen", "127.0.0.1:0", *self.flags]
            self.process = subprocess.Popen(
                [*self.limits, BUILD / "oncoriskd", *flags],
                stderr=log,
                env={**os.environ, **self.env},
            )

    def start(self):
        self.launch()
        self.url = wait_until(self.announced_url)
        self.key = (self.data / "admin.key").read_text().strip()
        self.api = Client(self.url, self.key)
        self.first_descriptors = set(self.descriptors())
        return self

    def announced_url(self):
        log = self.log_path.read_bytes()[self.log_start :].decode()
        assert self.process.poll() is None, log
        ready = [line for line in log.split("\n")[:-1] if '"event":"ready"' in line]
        return ready and json.loads(ready[0])["url"]

    def log(self):
        return [json.loads(line) for line in self.log_path.read_text().splitlines()]

    def command(self, *arguments, key=None, **options):
        """Runs the command as a client of this daemon."""
        env = {"ONCORISK_KEY": key or self.key}
        return oncorisk(*arguments, "--url", self.url, env=env, **options)

    def socket(self):
        address = urlsplit(self.url)
        return socket.create_connection((address.hostname, address.port), timeout=60)

    def status_field(self, name):
        """A number from /proc, such as VmRSS or VmHWM in kB."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{name}:")[1].split()[0])

    def gauge(self, name):
        lines = self.api.get("/metrics").body.decode().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"oncorisk_{name} "))

    def is_sanitized(self):
        """If so, its memory and time say nothing of the product's."""
        return "san.so" in Path(f"/proc/{self.process.pid}/maps").read_text()

    def descriptors(self):
        """What each open descriptor leads to."""
        targets = []
        for link in Path(f"/proc/{self.process.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                targets.append(os.readlink(link))
        return targets

    def stray_descriptors(self):
        """Those opened since the start, but for connected clients and the workers' readers."""
        opened = [target for target in self.descriptors() if target not in self.first_descriptors]
        stray = [target for target in opened if "/oncorisk.db" not in target]
        tables = Path(f"/proc/{self.process.pid}/net").glob("tcp*") if stray else []
        rows = [row.split() for table in tables for row in table.read_text().splitlines()]
        return set(stray) - {f"socket:[{row[9]}]" for row in rows if row[3] == TCP_ESTABLISHED}

    def check_descriptors(self):
        try:
            wait_until(lambda: not self.stray_descriptors(), timeout=40)
        except AssertionError:
            stray = self.stray_descriptors()
            self.kill()
            raise AssertionError(f"descriptors leaked: {stray}") from None
        readers = sum("/oncorisk.db" in target for target in self.descriptors())
        assert readers <= 32, "connections to the database leaked"

    def database(self):
        """For reading: only the daemon may write while it runs."""
        path = self.data / "oncorisk.db"
        return contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(timeout=60) == 0, self.log_path.read_text()[-6000:]

    def restart(self):
        self.stop()
        return self.start()

    def check_state(self):
        """Every line of the log is an event of ours, so a sanitizer's report fails this too."""
        assert CANARY not in self.log_path.read_text()
        assert all("event" in line for line in self.log())
        with self.database() as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        oncorisk("audit", "verify", "--data", self.data)

    def __enter__(self):
        return self.start()

    def __exit__(self, failure, *_):
        if failure:
            self.kill()
            print(self.log_path.read_text()[-6000:])
            return
        if self.process.returncode is None:
            self.check_descriptors()
            self.stop()
        self.check_state()
