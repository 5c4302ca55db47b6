"""Each row of docs/limits.md holds, on both sides, in bounded memory and time."""
import itertools
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support import contract, limit_trials
from tests.support.faults import FaultyDaemon
from tests.support.limits import LIMITS, TRIALS
from tests.support.paths import BUILD, LONG_FORM
from tests.support.programs import oncorisk
from tests.support.tour import Tour, bodies_of
from tests.support.wire import SCORE, head, send

pytestmark = pytest.mark.sweep
ELSEWHERE = {
    "Open connections": "test_overload.py",
    "Time for a request, and for its reply": "test_http.py",
    "Time between requests": "test_overload.py",
    "Calls a minute for a key": "test_privacy.py",
    "Requests waiting for a commit": "test_overload.py",
}


def test_every_row_is_accounted_for():
    rows = [what for what in LIMITS if not what.startswith("Body of")]
    assert sorted(rows) == sorted([*TRIALS, *ELSEWHERE])


def check_cost(daemon, memory_mib, seconds):
    fields = Path(f"/proc/{daemon.process.pid}/stat").read_text().split()
    spent = sum(map(int, fields[13:17])) / os.sysconf("SC_CLK_TCK")
    peak_mib = daemon.status_field("VmHWM") >> 10
    print(f"{peak_mib} MiB, {spent} s")
    assert daemon.is_sanitized() or (peak_mib <= memory_mib and spent <= seconds)


def outcome(daemon, trial, size):
    """0 for success, or else the status; and what was said."""
    made = trial.attempt(daemon, size)
    if not isinstance(made, list):
        return made.status * (made.status >= 300), made.body[:1000].decode(errors="replace")
    caps = (
        []
        if daemon.is_sanitized()
        else [f"--data={trial.memory_mib << 20}", f"--cpu={trial.seconds}"]
    )
    done = oncorisk(*caps, BUILD / "oncorisk", *made, program=shutil.which("prlimit"), status=None)
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    "what",
    [
        pytest.param(what, marks=[pytest.mark.unsanitized] if trial.long else [])
        for what, trial in TRIALS.items()
        if LONG_FORM or not trial.long
    ],
)
def test_just_under_and_just_over(tmp_path, what):
    limit, trial = LIMITS[what], TRIALS[what]
    with FaultyDaemon(tmp_path, "--request-timeout", 300) as daemon:
        status, said = outcome(daemon, trial, limit.under)
        assert status == 0, said
        status, said = outcome(daemon, trial, limit.over)
        assert status == limit.status, said
        if limit.over == limit.under + 1 and status != 503:
            assert {limit.under, limit.under >> 10, limit.under >> 20} & set(
                map(int, re.findall(r"\d+", said))
            ), said
        check_cost(daemon, trial.memory_mib, trial.seconds)
    shutil.rmtree(daemon.data)


def body_limit(path):
    listed = (w for w in LIMITS if w.startswith("Body of") and f"`{path.split('/')[-1]}`" in w)
    return LIMITS[next(listed, "Body of any other call")].under


def test_every_routes_body(daemon):
    """Each is announced. Those of up to 1 MiB, or 1 GiB in the long form, are also sent."""
    tour = Tour(daemon.api)
    for route in filter(bodies_of, contract.OPERATIONS):
        call, limit = tour.call(route), body_limit(route[1])
        for size, status in ((limit - 1, b"100"), (limit, b"100"), (limit + 1, b"413")):
            lines = ["Expect: 100-continue", f"Content-Length: {size}"]
            with send(daemon, head(daemon, *lines, target=call.target, method=route[0])) as sent:
                assert sent.recv(100).split()[1] == status, (route, size)
        body = (call.body if isinstance(call.body, str) else json.dumps(call.body)).encode()
        for size in (limit, limit + 1) if limit <= (1 << 30 if LONG_FORM else 1 << 20) else ():
            lines, rest = divmod(size - len(body), 1024)
            blank = limit_trials.repeated(b" " * 1023 + b"\n", lines)
            call.body = itertools.chain([body, b" " * rest], blank)
            assert (call.send(daemon.api).status == 413) == (size > limit), (route, size)
    check_cost(daemon, *((1500, 120) if LONG_FORM else (150, 10)))


def test_a_megabyte_of_empty_objects_takes_bounded_memory(daemon):
    daemon.api.post(SCORE, b"[" + b"{}," * 349000 + b"{}]").expect(422)
    check_cost(daemon, 150, 10)
