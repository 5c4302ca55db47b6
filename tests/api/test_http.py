"""The connection itself: framing, limits, deadlines, TLS, CORS and the drain."""
import signal
import ssl
import subprocess

import pytest

from tests.support.artefacts import NODULE
from tests.support.client import Client
from tests.support.faults import FaultyDaemon
from tests.support.programs import Daemon, oncorisk, wait_until
from tests.support.wire import BODY, SCORE, head, read_reply, send, send_score

LIMIT = 1 << 20


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("size, status", [(LIMIT - 1, 200), (LIMIT, 200), (LIMIT + 1, 413)])
def test_the_body_limit_is_exact(api, size, status, chunked):
    body = BODY.ljust(size)
    reply = api.post(SCORE, iter([body[:1000], body[1000:]]) if chunked else body).expect(status)
    assert status == 200 or str(LIMIT) in reply.json["detail"]


def test_expect_is_refused_before_the_body_is_sent(shared_daemon):
    request = head(shared_daemon, "Expect: 100-continue", f"Content-Length: {LIMIT + 1}")
    assert read_reply(send(shared_daemon, request)).status == 413


@pytest.mark.parametrize(
    "headers",
    [
        ["Content-Length: 5", "Content-Length: 6"],
        ["Content-Length: 5", "Transfer-Encoding: chunked"],
        ["Transfer-Encoding: gzip"],
        ["Content-Length : 5"],
    ],
)
def test_ambiguous_framing_is_refused(shared_daemon, headers):
    reply = read_reply(send(shared_daemon, head(shared_daemon, *headers))).expect(400)
    assert reply.headers["Connection"] == "close"


@pytest.mark.parametrize(
    "name, status", [("lccm%00x", 400), ("lccm%zz", 400), ("lccm%2F..", 404), ("%6cccm", 200)]
)
def test_the_path_is_split_before_it_is_decoded(api, name, status):
    api.post(f"/v1/models/{name}/score", BODY).expect(status)


@pytest.mark.parametrize("count", [128, 256])
def test_many_sockets_ready_at_once_are_all_answered(daemon, count):
    connections = [daemon.socket() for _ in range(count)]
    daemon.process.send_signal(signal.SIGSTOP)
    for connection in connections:
        connection.sendall(head(daemon, f"Content-Length: {len(BODY)}") + BODY)
    daemon.process.send_signal(signal.SIGCONT)
    assert len({read_reply(connection).json["id"] for connection in connections}) == count


@pytest.mark.parametrize("start", [b"POST /v1/", b"POST / HTTP/1.1\r\nX: ", None])
def test_a_dripping_client_meets_the_deadline(tmp_path, start):
    with Daemon(tmp_path, "--request-timeout", 0.3) as daemon:
        connection = send(daemon, start or head(daemon, "Content-Length: 1000"))
        connection.settimeout(0.05)
        for _ in range(500):
            try:
                connection.sendall(b"x")
                assert connection.recv(1) == b""
                return
            except TimeoutError:
                continue
            except ConnectionError:
                return
        pytest.fail("the client was never cut off")


@pytest.mark.threads
def test_a_stalled_disk_gives_503_at_the_deadline_and_health_still_answers(tmp_path):
    with FaultyDaemon(tmp_path, "--request-timeout", 0.5) as daemon:
        daemon.faults.hold_syncs = 1
        waiting = send_score(daemon)
        send_score(daemon).close()
        daemon.api.get("/healthz").expect(200)
        assert read_reply(waiting).expect(503).headers["Retry-After"] == "1"
        daemon.faults.hold_syncs = 0
        wait_until(lambda: daemon.api.try_score("lccm", NODULE).status == 200)


@pytest.mark.threads
def test_sigterm_drops_readiness_and_finishes_what_was_accepted(tmp_path):
    with FaultyDaemon(tmp_path) as daemon:
        idle, partial = daemon.socket(), send(daemon, head(daemon, "Content-Length: 1000") + b"{")
        daemon.faults.hold_syncs = 1
        accepted = [send_score(daemon) for _ in range(5)]
        wait_until(lambda: b"queue_length 5\n" in daemon.api.get("/metrics").body)
        daemon.process.terminate()
        wait_until(lambda: daemon.api.get("/readyz").status == 503)
        daemon.api.try_score("lccm", NODULE).expect(503)
        daemon.faults.hold_syncs = 0
        assert [read_reply(connection).status for connection in accepted] == [200] * 5
        assert daemon.process.wait(timeout=30) == 0
        assert idle.recv(1) == partial.recv(1) == b""


def test_tls(tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(make.split() + names, check=True, capture_output=True)
    with Daemon(tmp_path, "--tls-cert", certificate, "--tls-key", key) as daemon:
        client = Client(daemon.url, daemon.key, tls=ssl.create_default_context(cafile=certificate))
        assert client.post(SCORE, BODY.ljust(200_000)).json["band"] == "follow-up"
        old = f"openssl s_client -tls1_1 -cipher DEFAULT@SECLEVEL=0 -connect {daemon.url[8:]}"
        assert subprocess.run(old.split(), input=b"", capture_output=True).returncode != 0


def test_plain_http_is_refused_off_loopback_before_anything_is_bound(tmp_path):
    flags = ["--data", tmp_path / "data", "--listen", "0.0.0.0:0"]
    assert "--behind-proxy" in oncorisk(*flags, program="oncoriskd", status=1).stderr
    assert not (tmp_path / "data").exists()


def test_cors_admits_only_the_listed_origins_errors_included(tmp_path):
    good, bad = {"Origin": "https://app.example"}, {"Origin": "https://app.example.evil"}
    preflight = {"Access-Control-Request-Method": "POST"}
    with Daemon(
        tmp_path, env={"ONCORISK_CORS_ORIGINS": "https://a.example, https://app.example"}
    ) as daemon:
        stranger = Client(daemon.url)
        allowed = stranger.call("OPTIONS", SCORE, headers={**good, **preflight}).expect(204)
        assert "Idempotency-Key" in allowed.headers["Access-Control-Allow-Headers"]
        stranger.call("OPTIONS", SCORE, headers={**bad, **preflight}).expect(403)
        refused = stranger.post(SCORE, BODY, good).expect(401)
        assert refused.headers["Access-Control-Allow-Origin"] == good["Origin"]
        assert "Access-Control-Allow-Origin" not in daemon.api.post(SCORE, BODY, bad).headers
