"""A working call of every route in openapi.yaml, made from the examples there."""
import dataclasses
import re
from urllib.parse import quote, urlencode

from tests.support import contract, standards
from tests.support.artefacts import NODULE, shipped
from tests.support.lists import post_list
from tests.support.programs import CANARY

SCREENING = "/cds-services/lung-screening"


@dataclasses.dataclass
class Call:
    method: str
    path: str
    parts: dict  # of the path
    query: dict
    headers: dict
    body: object

    @property
    def target(self):
        path = self.path.format(**{k: quote(str(v), safe="") for k, v in self.parts.items()})
        return f"{path}?{urlencode(self.query, doseq=True)}" if self.query else path

    def send(self, client):
        body = self.body.encode() if isinstance(self.body, str) else self.body
        return client.call(self.method, self.target, body, self.headers)


def parameters_of(route):
    shared = contract.SPEC["paths"][route[1]].get("parameters", [])
    listed = contract.OPERATIONS[route].get("parameters", []) + shared
    return [contract.resolved(parameter) for parameter in listed]


def bodies_of(route):
    """What the route takes, by media type."""
    return contract.resolved(contract.OPERATIONS[route].get("requestBody", {})).get("content", {})


def example_of(node):
    schema = contract.resolved(node.get("schema", {}))
    return node.get("example", schema.get("examples", [None])[0])


class Tour:
    """Gives a daemon what the calls refer to: results, a key and three versions of lccm."""

    def __init__(self, api):
        for title in ("Second", "Third"):
            api.upload(shipped("lccm") | {"title": title}).expect(201)
        api.activate("lccm", 2).expect(200)
        result = api.score("lccm", NODULE, subject=CANARY)
        score, outcome = result["id"], {"event": True, "date": result["scored_at"][:10]}
        api.post(f"/v1/scores/{score}/outcome", outcome).expect(200)
        api.activate("lccm", 1).expect(200)
        api.score("lccm", NODULE, subject="MRN-0042")
        batch = post_list(api, "lccm", "years_quit,vessel_count,nodule_count\n3,9,2\n").expect(200)
        key = api.post("/v1/keys", {"client": "spare", "roles": ["score"]}).expect(201).json["id"]
        self.ids = {"keys": key, "batches": batch.headers["Oncorisk-Batch-Id"], None: score}
        hook = standards.hook(*standards.smoker_resources())
        (card,) = api.post(SCREENING, hook).expect(200).json["cards"]
        feedback = {"card": card["uuid"], "outcomeTimestamp": "2027-01-01T09:30:00Z"}
        # Bodies that are too long for an example, or that name something of this daemon's.
        self.bodies = {
            "/v1/models/{name}/versions": shipped("lccm") | {"title": "Fourth"},
            "/v1/models/{name}/versions/fetch": {"url": api.url, "sha256": "0" * 64},
            "/v1/scores/{id}/outcome": outcome,
            "/v1/outcomes": f"id,event,date\n{score},yes,{outcome['date']}\n",
            "/fhir/$assess": standards.bundle(*standards.smoker_resources()),
            SCREENING: hook,
            f"{SCREENING}/feedback": {"feedback": [{**feedback, "outcome": "overridden"}]},
        }

    def call(self, route):
        method, path = route
        known = {
            "id": self.ids.get(re.split("/", path + "//")[2], self.ids[None]),
            "version": 3 if path.endswith("/withdraw") else 2,
        }
        call = Call(method, path, {}, {}, {}, None)
        for parameter in filter(lambda found: found.get("required"), parameters_of(route)):
            name = parameter["name"]
            value = known.get(name, example_of(parameter))
            assert value is not None, f"openapi.yaml needs an example of {name} for {route}"
            {"path": call.parts, "query": call.query}[parameter["in"]][name] = value
        for media_type, content in bodies_of(route).items():
            call.headers["Content-Type"] = media_type
            call.body = self.bodies.get(path, example_of(content))
            assert call.body is not None, f"openapi.yaml needs an example body for {route}"
            break
        return call
