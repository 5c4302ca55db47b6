"""Closed-loop load from wrk, on loopback and for a fixed time."""
import json
import os
import statistics
import subprocess
from dataclasses import astuple, dataclass
from pathlib import Path


@dataclass
class Load:
    rate: float
    p99_ms: float
    max_ms: float


def wrk(url, key, body, connections=64, duration=5, retries=False, headers=()):
    """Posts `body`, in which each @@ becomes a number that no other request has."""
    done = subprocess.run(
        ["wrk", "-t1", f"-c{connections}", f"-d{duration}s", "--timeout", "20s"]
        + ["-s", Path(__file__).with_name("post.lua"), "-H", f"Authorization: Bearer {key}"]
        + [word for header in headers for word in ("-H", header)]
        + [url],
        env={
            **os.environ,
            "BODY": body if isinstance(body, str) else json.dumps(body),
            "RETRIES": os.urandom(8).hex() if retries else "",
        },
        check=True,
        capture_output=True,
        text=True,
    )
    result = json.loads(done.stdout.splitlines()[-1])
    assert result.pop("failures") == 0, done.stdout
    return Load(**result)


def in_turns(*loads, rounds=9):
    """Each load's medians. They take short turns, so a slow spell of the machine falls on all."""
    runs = [[load(duration=1) for load in loads] for _ in range(rounds)]
    return [
        Load(*(statistics.median(values) for values in zip(*map(astuple, own))))
        for own in zip(*runs)
    ]
