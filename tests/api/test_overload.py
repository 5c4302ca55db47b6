"""Too many clients, and clients that idle, drip, never read or vanish."""
import contextlib
import itertools
import signal
import socket
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import contract
from tests.support.artefacts import NODULE
from tests.support.client import Client
from tests.support.faults import FaultyDaemon
from tests.support.paths import LONG_FORM
from tests.support.programs import Daemon, wait_until
from tests.support.records import flood
from tests.support.tour import Tour
from tests.support.wire import SCORE, head, need_descriptors, read_reply, send, send_score

MAX_QUEUED = 4096
UNFINISHED = {
    "idle": b"",
    "head": b"POST /v1/models/lccm/score HTTP/1.1\r\nX-Slow: ",
    "body": f"POST {SCORE} HTTP/1.1\r\nHost: x\r\nContent-Length: 100000\r\n\r\n".encode(),
    "unread": b"GET /openapi.yaml HTTP/1.1\r\nHost: x\r\n\r\n" * 100,
}


def crowd(stack, daemon, kind, count):
    connections = []
    for _ in range(count):
        connection = stack.enter_context(socket.socket())
        # Small, so that an unread reply stays with the daemon.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        connection.connect(("127.0.0.1", int(daemon.url.rpartition(":")[2])))
        connection.sendall(UNFINISHED[kind])
        connections.append(connection)
    return connections


def drip(connections):
    for connection in connections:
        with contextlib.suppress(ConnectionError):
            connection.send(b"x")


@pytest.mark.threads
def test_a_full_queue_refuses_at_once_and_recovers(tmp_path):
    need_descriptors(2 * MAX_QUEUED)
    with FaultyDaemon(tmp_path) as daemon, contextlib.ExitStack() as stack:
        before = daemon.api.entry_count()
        daemon.faults.hold_syncs = 1
        waiting = [stack.enter_context(send_score(daemon)) for _ in range(MAX_QUEUED)]
        wait_until(lambda: daemon.gauge("audit_queue_length") == MAX_QUEUED)
        drip([each for kind in ("head", "body") for each in crowd(stack, daemon, kind, 20)])
        crowd(stack, daemon, "unread", 20)
        for vanishing in waiting[100:]:
            vanishing.close()
        refused = daemon.api.try_score("lccm", NODULE).expect(503)
        assert refused.headers["Retry-After"] and "too many" in refused.json["detail"]
        daemon.api.get("/healthz").expect(200)
        daemon.faults.hold_syncs = 0
        assert {read_reply(connection).status for connection in waiting[:100]} == {200}
        wait_until(lambda: daemon.gauge("audit_queue_length") == 0)
        assert daemon.api.entry_count() >= before + MAX_QUEUED
        daemon.api.score("lccm", NODULE)
        assert daemon.is_sanitized() or daemon.status_field("VmHWM") < 150_000


def test_a_client_that_never_reads_meets_the_deadline(tmp_path):
    with Daemon(tmp_path, "--request-timeout", 0.3) as daemon, contextlib.ExitStack() as stack:
        crowd(stack, daemon, "unread", 3)
        wait_until(lambda: daemon.gauge("connections") == 1)


def test_an_upload_that_is_broken_off_frees_its_file_before_the_deadline(tmp_path):
    with Daemon(tmp_path, "--request-timeout", 3600) as daemon:
        daemon.process.send_signal(signal.SIGSTOP)
        send(daemon, head(daemon, "Content-Length: 200000") + bytes(70000)).close()
        daemon.process.send_signal(signal.SIGCONT)
        daemon.api.get("/healthz")
        wait_until(lambda: daemon.gauge("connections") == 1 and not daemon.stray_descriptors())


@pytest.mark.parametrize("kind", UNFINISHED)
def test_more_strangers_than_descriptors_do_not_lock_a_client_out(tmp_path, kind):
    """No deadline comes to the rescue here."""
    with Daemon(tmp_path, "--request-timeout", 3600, open_files=300) as daemon:
        with contextlib.ExitStack() as stack:
            upload = send(daemon, head(daemon, "Content-Length: 2") + b"{")
            daemon.api.get("/healthz")
            for _ in range(20):
                crowd(stack, daemon, kind, 20)
                read_reply(send_score(daemon)).expect(200)
            upload.sendall(b"}")
            read_reply(upload).expect(422)


@pytest.mark.soak
@pytest.mark.unsanitized
def test_idle_and_dripping_connections_do_not_lock_a_client_out(daemon):
    idle, dripping, turns = (10000, 1000, 450) if LONG_FORM else (1000, 100, 3)
    need_descriptors((idle + dripping) * 8 // 5)
    with contextlib.ExitStack() as stack:
        crowd(stack, daemon, "idle", idle)
        slow = [
            each for kind in ("head", "body") for each in crowd(stack, daemon, kind, dripping // 2)
        ]
        wait_until(lambda: daemon.gauge("connections") > idle + dripping)
        waits = []
        for _ in range(turns):
            drip(slow)
            started = time.monotonic()
            read_reply(send_score(daemon)).expect(200)
            waits.append(time.monotonic() - started)
            time.sleep(0.1)
        assert daemon.status_field("VmHWM") < 40_000 + 16 * (idle + dripping)
        print(f"slowest score {max(waits):.3f} s, peak {daemon.status_field('VmHWM')} kB")
        if LONG_FORM:  # which outlasts the deadline
            assert daemon.gauge("connections") == 1


@pytest.mark.soak
@pytest.mark.skipif(not LONG_FORM, reason="it waits for 75 s; run `make soak`")
def test_a_connection_is_kept_for_75_seconds_after_a_request(daemon):
    started = time.monotonic()
    with send(daemon, head(daemon, target="/healthz", method="GET")) as connection:
        connection.settimeout(120)
        assert b" 200 " in connection.makefile("rb").read()
    assert time.monotonic() - started >= 75


@pytest.mark.soak
@pytest.mark.unsanitized
def test_memory_and_descriptors_stay_flat_under_a_mixed_load(daemon):
    seconds = 600 if LONG_FORM else 3
    tour, stop = Tour(daemon.api), threading.Event()
    # Keys are held in memory, so making them without end is meant to take more of it.
    calls = [tour.call(route) for route in contract.OPERATIONS if route != ("POST", "/v1/keys")]

    def call_every_route():
        client = Client(daemon.url, daemon.key, checked=False)
        for call in itertools.takewhile(lambda _: not stop.is_set(), itertools.cycle(calls)):
            if call.path == "/v1/audit/export":
                call.query["after"] = max(0, client.entry_count() - 1000)
            if call.path.endswith("/monitoring"):  # it holds its model's results while it runs
                call.parts["name"] = "mayo"
            assert call.send(client).status < 500

    def score_and_vanish():
        for turn in itertools.takewhile(lambda _: not stop.wait(0.1), itertools.count()):
            flood(daemon, (f"{turn}-{i}" for i in range(100)), retries=True, connections=20)
            send_score(daemon).close()
            send(daemon, head(daemon, "Content-Length: 200000") + bytes(100000)).close()

    samples = []
    with ThreadPoolExecutor() as pool:
        loads = [
            pool.submit(load) for load in (call_every_route, call_every_route, score_and_vanish)
        ]
        while len(samples) < 120 and not any(load.done() for load in loads):
            time.sleep(seconds / 120)
            samples.append((daemon.status_field("RssAnon"), len(daemon.descriptors())))
        stop.set()
    [load.result() for load in loads]
    daemon.api.connection().close()  # it has idled out
    early_kb, late_kb = (
        statistics.median(kb for kb, _ in s) for s in (samples[30:60], samples[90:])
    )
    most_descriptors = max(count for _, count in samples)
    print(f"{early_kb} kB, then {late_kb} kB; at most {most_descriptors} descriptors")
    print(f"{daemon.api.entry_count()} entries; kB over time: {[kb for kb, _ in samples[::10]]}")
    assert late_kb < early_kb * 1.1 + 8000 and most_descriptors < 100
