"""Each standard interface beside the native one, and an inference batch beside FastAPI."""
import json
import random

from tests.bench import baseline
from tests.bench.baseline import scores
from tests.bench.figures import Figure, seconds
from tests.bench.footprint import beside_scores
from tests.bench.load import in_turns
from tests.support.client import Client
from tests.support.programs import Daemon
from tests.support.standards import SMOKER, bundle, hook, quantity, smoker_resources, tensors

SCORE = "/v1/models/plcom2012/score"
NATIVE = {"subject": "MRN-@@", "inputs": SMOKER}


def numbered(message):
    """Each request is about a patient of its own, as the native ones are."""
    return json.dumps(message, separators=(",", ":")).replace("p1", "p@@")


def single_figures(daemon):
    def load(path, body, headers=()):
        return scores(daemon.url, daemon.key, path, body, headers=headers)

    def figure(what, ours, peer, theirs):
        ours, theirs = in_turns(ours, theirs)
        return Figure(what, ours.rate, "/s", peer, theirs.rate, 0.5)

    record = numbered(bundle(*smoker_resources()))
    row = tensors([{**SMOKER, "subject": "MRN-@@"}])
    call = numbered(hook(*smoker_resources()))
    for what, *ours in [
        ("Inference protocol, one row", "/v2/models/plcom2012/infer", row),
        ("Score as a RiskAssessment", SCORE, NATIVE, ["Accept: application/fhir+json"]),
        ("FHIR Bundle, one model", "/fhir/$assess?model=plcom2012", record),
        ("CDS Hooks, two models", "/cds-services/lung-screening", call),
    ]:
        yield figure(what, load(*ours), "native score", load(SCORE, NATIVE))

    # A record's silence is an unknown, which the native call has to spell out.
    unknown = dict.fromkeys(
        "passive_smoke emphysema pneumonia hay_fever extrathoracic_cancer occupational_exposure "
        "asbestos dust cancer_relatives smoking_cancer_relatives".split()
    )
    native = load("/v1/assess", {**NATIVE, "inputs": {**SMOKER, **unknown, "lung_disease": True}})
    yield figure("FHIR Bundle, every model", load("/fhir/$assess", record), "native assess", native)


def batch_figures(daemon, peer):
    """FastAPI gets the rows as one JSON array, checks each with pydantic, and keeps no audit."""
    ours, theirs = Client(daemon.url, daemon.key, checked=False), Client(peer, checked=False)
    one_by_one = scores(peer, "")(duration=3).rate
    seeded = random.Random(9)

    def rate(client, path, message, count):
        body, headers = json.dumps(message).encode(), {"Content-Type": "application/json"}
        client.connection().close()  # it may have idled out
        return count / seconds(lambda: client.post(path, body, headers).expect(200), runs=2)

    for count in (10_000, 100_000):
        rows = [
            {
                "years_quit": round(seeded.uniform(0, 15), 1),
                "vessel_count": seeded.randrange(25),
                "nodule_count": seeded.randrange(1, 9),
            }
            for _ in range(count)
        ]
        what = f"Inference batch of {count:,} rows"
        batched = rate(ours, "/v2/models/lccm/infer", tensors(rows), count)
        array = rate(theirs, "/v1/models/lccm/batch", rows, count)
        yield Figure(what, batched, "rows/s", "FastAPI, one array, no audit", array, 20)
        yield Figure(what, batched, "rows/s", "FastAPI, a call a row, no audit", one_by_one, 20)


def bundle_figures(daemon):
    def body_of(megabytes):
        older = [quantity("39156-5", 30, "kg/m2", "2019-05-01")] * (megabytes * 4300)
        return json.dumps(bundle(*older, *smoker_resources())).encode()

    def send(body):
        Client(daemon.url, daemon.key, checked=False).post("/fhir/$assess", body).expect(200)

    for megabytes in (50, 5):
        body = body_of(megabytes)
        yield Figure(f"FHIR Bundle of {megabytes} MB", 1000 * seconds(lambda: send(body)), "ms")

    yield from beside_scores(daemon, lambda: send(body), "5 MB bundles")


def run(folder):
    with Daemon(folder) as daemon, baseline.fastapi() as peer:
        yield from batch_figures(daemon, peer)
        yield from single_figures(daemon)
        yield from bundle_figures(daemon)
