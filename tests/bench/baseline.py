"""The peer services, each as a context that gives its address."""
import contextlib
import functools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.bench.load import wrk
from tests.support.artefacts import NODULE

PEERS = Path(__file__).with_name("peers")
SCORE_PATH = "/v1/models/lccm/score"
SCORE_BODY = {"subject": "MRN-@@", "inputs": NODULE}


def scores(url, key, path=SCORE_PATH, body=SCORE_BODY, **options):
    """A load for in_turns."""
    return functools.partial(wrk, url + path, key, body, **options)


@contextlib.contextmanager
def serving(command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@contextlib.contextmanager
def fastify(folder, daemon):
    """The baseline, which takes the daemon's key and mimics its reply."""
    if not (PEERS / "node_modules").exists():
        subprocess.run(["npm", "ci"], cwd=PEERS, check=True, stdout=sys.stderr)
    with tempfile.TemporaryDirectory(dir=folder) as own:
        reply = daemon.api.score("lccm", NODULE, subject="MRN-0")
        Path(own, "reply.json").write_text(json.dumps(reply))
        with serving(["node", PEERS / "baseline.js", own, daemon.key]) as url:
            yield url


def fastapi():
    return serving([sys.executable, PEERS / "plain_fastapi.py"])
