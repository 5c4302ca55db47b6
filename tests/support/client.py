"""An HTTP client that checks every reply against openapi.yaml."""
import functools
import http.client
import json
import threading
from urllib.parse import urlsplit

from tests.support import contract


def refuse_constant(name):
    raise AssertionError(f"the reply holds {name}")


class Reply:
    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()

    @functools.cached_property
    def json(self):
        return json.loads(self.body, parse_constant=refuse_constant)

    @property
    def errors(self):
        """Each bad field's pointer, with what is said of it."""
        return {error["pointer"]: error["detail"] for error in self.json["errors"]}

    def expect(self, status):
        assert self.status == status, self.body[:1000]
        return self


class Client:
    """One kept-alive connection for each thread. A body that is not bytes is sent as JSON."""

    def __init__(self, url, key=None, checked=True, tls=None):
        self.url, self.key, self.checked, self.tls = url, key, checked, tls
        self.local = threading.local()

    def connection(self):
        if not hasattr(self.local, "connection"):
            address = urlsplit(self.url).netloc
            self.local.connection = (
                http.client.HTTPSConnection(address, timeout=120, context=self.tls)
                if self.tls
                else http.client.HTTPConnection(address, timeout=120)
            )
        return self.local.connection

    def call(self, method, target, body=None, headers=None):
        headers = dict(headers or {})
        if self.key:
            headers.setdefault("Authorization", f"Bearer {self.key}")
        if isinstance(body, (dict, list)):
            body = json.dumps(body).encode()
            headers.setdefault("Content-Type", "application/json")
        connection = self.connection()
        try:
            connection.request(method, target, body, headers)
            reply = Reply(connection.getresponse())
        except (OSError, http.client.HTTPException):
            connection.close()
            raise
        if self.checked:
            contract.check_reply(method, target, reply)
        return reply

    get = functools.partialmethod(call, "GET")
    post = functools.partialmethod(call, "POST")
    put = functools.partialmethod(call, "PUT")
    delete = functools.partialmethod(call, "DELETE")

    def try_score(self, model, inputs, headers=None, **members):
        return self.post(f"/v1/models/{model}/score", {"inputs": inputs, **members}, headers)

    def score(self, model, inputs, headers=None, **members):
        return self.try_score(model, inputs, headers, **members).expect(200).json

    def upload(self, artefact):
        return self.post(f"/v1/models/{artefact['name']}/versions", artefact)

    def activate(self, model, version, **members):
        return self.put(f"/v1/models/{model}/active", {"version": version, **members})

    def withdraw(self, model, version, reason="A test.", **members):
        path = f"/v1/models/{model}/versions/{version}/withdraw"
        return self.post(path, {"reason": reason, **members})

    def publish(self, artefact):
        """Uploads and activates, and returns the version."""
        reply = self.upload(artefact)
        assert reply.status in (200, 201), reply.body
        self.activate(artefact["name"], reply.json["version"], breaking=True).expect(200)
        return reply.json["version"]

    def new_client(self, name, *roles):
        key = self.post("/v1/keys", {"client": name, "roles": roles}).expect(201).json["key"]
        return Client(self.url, key, self.checked, self.tls)

    def entry_count(self):
        return self.get("/v1/audit?limit=1").expect(200).json["total"]

    def entries(self, after=0):
        while after is not None:
            page = self.get(f"/v1/audit?after={after}&limit=1000").expect(200).json
            yield from page["entries"]
            after = page["next"]
