"""One patient a request, with the key check and the durable audit on."""
import statistics

from tests.bench import baseline
from tests.bench.baseline import SCORE_BODY, SCORE_PATH
from tests.bench.figures import Figure
from tests.bench.footprint import footprint
from tests.bench.load import Load, wrk
from tests.support.programs import Daemon


def side_by_side(urls, key, rounds, **options):
    """Takes turns, so that a slow spell of the machine falls on both. Gives each one's medians."""
    runs = [
        [wrk(url + SCORE_PATH, key, SCORE_BODY, duration=3, **options) for url in urls]
        for _ in range(rounds)
    ]
    return [
        Load(*(statistics.median(values) for values in zip(*(vars(r).values() for r in own))))
        for own in zip(*runs)
    ]


def run(folder):
    with Daemon(folder) as daemon, baseline.fastify(folder, daemon) as peer:
        urls, key = [daemon.url, peer], daemon.key
        side_by_side(urls, key, 1)  # lets the peer's compiler warm up

        ours, theirs = side_by_side(urls, key, 5)
        yield Figure("Scores, 64 connections", ours.rate, "/s", "fastify", theirs.rate, 2)
        yield Figure("Their p99", ours.p99_ms, "ms", "fastify", theirs.p99_ms, 1)
        with baseline.fastapi() as plain:
            rate = wrk(plain + SCORE_PATH, key, SCORE_BODY, duration=3).rate
        yield Figure("Scores, 64 connections", ours.rate, "/s", "FastAPI, no audit", rate)

        ours, theirs = side_by_side(urls, key, 3, connections=1)
        yield Figure("Scores, one connection", ours.rate, "/s", "fastify", theirs.rate, 1)
        ours, theirs = side_by_side(urls, key, 2, retries=True)
        yield Figure(
            "Scores, each with an idempotency key", ours.rate, "/s", "fastify", theirs.rate, 1
        )
        for connections in (128, 256):
            (ours,) = side_by_side(urls[:1], key, 1, connections=connections)
            yield Figure(
                f"Slowest reply, {connections} connections", ours.max_ms, "ms", at_most=250
            )
        yield from footprint(daemon, "after those loads")
