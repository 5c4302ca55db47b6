"""Requests as bytes on a socket, for clients that misbehave."""
import http.client
import json
import resource

import pytest

from tests.support.artefacts import NODULE
from tests.support.client import Reply

SCORE = "/v1/models/lccm/score"
BODY = json.dumps({"inputs": NODULE}).encode()


def head(daemon, *headers, target=SCORE, method="POST"):
    first = [f"{method} {target} HTTP/1.1", "Host: x", f"Authorization: Bearer {daemon.key}"]
    return "\r\n".join([*first, *headers, "", ""]).encode()


def send(daemon, data):
    connection = daemon.socket()
    connection.sendall(data)
    return connection


def send_score(daemon):
    return send(daemon, head(daemon, f"Content-Length: {len(BODY)}") + BODY)


def read_reply(connection):
    with connection:
        response = http.client.HTTPResponse(connection)
        response.begin()
        return Reply(response)


def need_descriptors(count):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most < count:
        pytest.skip(f"this needs {count} open files, and the hard limit is {most}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
