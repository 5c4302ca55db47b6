"""Upload by URL, from mocks on loopback that misbehave. Address rules are among the unit tests."""
import contextlib
import hashlib
import http.server
import json
import threading

import pytest

from tests.support.artefacts import small_logistic
from tests.support.programs import Daemon, oncorisk

ARTEFACT = json.dumps(small_logistic(about={"notes": ["x" * 100000]})).encode()
SHA256 = hashlib.sha256(ARTEFACT).hexdigest()
MARKER = b"text-from-the-other-server"


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        with contextlib.suppress(ConnectionError):
            getattr(self, self.path[1:])()

    def good(self):
        self.answer(200, ARTEFACT, Content_Length=len(ARTEFACT))

    def other(self):
        self.answer(200, MARKER)

    def missing(self):
        self.answer(404, MARKER)

    def cut(self):
        self.answer(200, ARTEFACT[:-10], Content_Length=len(ARTEFACT))

    def cut_without_length(self):
        self.answer(200, ARTEFACT[:-10])

    def redirect(self):
        self.answer(302, b"", Location=f"{self.server.elsewhere}/good")

    def hang(self):
        self.server.closing.wait(60)

    def endless(self):
        self.answer(200, b"")
        for _ in range(1000):
            self.wfile.write(b" " * 65536)

    def log_message(self, *_):
        pass


class Mock(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url, self.connections, self.closing = f"http://{self.host}", 0, threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def verify_request(self, *_):
        self.connections += 1
        return True

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


def fetch(daemon, url, sha256=SHA256):
    return daemon.api.post("/v1/models/small/versions/fetch", {"url": url, "sha256": sha256})


@pytest.fixture
def mock():
    with Mock() as running:
        yield running


def test_a_bad_upstream_stores_nothing_and_leads_nowhere_else(tmp_path, mock):
    with Mock() as second, Mock() as proxy:
        mock.elsewhere = second.url
        env = {name: proxy.url for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY")}
        hosts = ",".join(server.host for server in (mock, second, proxy))
        flags = ["--fetch-hosts", hosts, "--fetch-timeout", 2, "--fetch-max-mib", 1]
        with Daemon(tmp_path, *flags, env={**env, "no_proxy": "", "NO_PROXY": ""}) as daemon:
            for path, status, said in [
                ("hang", 502, "timed out"),
                ("endless", 502, "longer than 1048576"),
                ("redirect", 502, "redirects"),
                ("missing", 502, "404"),
                ("cut", 502, "10 bytes"),
                ("cut_without_length", 422, "/sha256"),
                ("other", 422, "/sha256"),
            ]:
                reply = fetch(daemon, f"{mock.url}/{path}").expect(status)
                assert said in reply.json["detail"] and MARKER not in reply.body
            daemon.api.get("/v1/models/small/versions").expect(404)
            assert (
                fetch(daemon, f"{mock.url}/good", SHA256.upper()).expect(201).json["sha256"]
                == SHA256
            )
        assert second.connections == proxy.connections == 0


def test_nothing_is_fetched_by_default(shared_daemon, api, mock):
    assert "--fetch-hosts" in fetch(shared_daemon, f"{mock.url}/good").expect(403).json["detail"]
    assert mock.connections == 0


def test_only_a_listed_host_and_port_is_contacted(tmp_path, mock):
    with Mock() as unlisted, Daemon(tmp_path, "--fetch-hosts", mock.host) as daemon:
        (tmp_path / "small.json").write_bytes(ARTEFACT)
        fetch(daemon, f"{unlisted.url}/good").expect(403)
        fetch(daemon, f"http://{mock.host}@{unlisted.host}/good").expect(403)
        for url in (
            f"file://{tmp_path}/small.json",
            f"{mock.host}/good",
            f"ftp://{mock.host}/good",
        ):
            assert list(fetch(daemon, url).expect(422).errors) == ["/url"]
        assert list(fetch(daemon, f"{mock.url}/good", "abc").expect(422).errors) == ["/sha256"]
        assert mock.connections == unlisted.connections == 0

        push = ["models", "push", "small", f"{mock.url}/good"]
        daemon.command(*push, status=2)
        assert "would be version 1" in daemon.command(*push, "--sha256", SHA256, "--dry-run").stdout
        assert "not yet active" in daemon.command(*push, "--sha256", SHA256).stdout


def test_a_listed_name_with_a_private_address_is_refused_before_connecting(tmp_path, mock):
    host = f"localhost:{mock.server_port}"
    with Daemon(tmp_path, "--fetch-hosts", host) as daemon:
        assert "--fetch-private" in fetch(daemon, f"http://{host}/good").expect(403).json["detail"]
    assert mock.connections == 0


def test_a_list_of_urls_in_place_of_hosts_stops_the_start(tmp_path, mock):
    flags = ["--data", tmp_path, "--listen", "127.0.0.1:0", "--fetch-hosts", mock.url]
    assert "whole hosts" in oncorisk(*flags, program="oncoriskd", status=2).stderr
