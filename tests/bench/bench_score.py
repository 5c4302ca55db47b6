"""One patient a request, with the key check and the durable audit on."""
from tests.bench import baseline
from tests.bench.baseline import scores
from tests.bench.figures import Figure
from tests.bench.footprint import footprint, resident_megabytes
from tests.bench.load import in_turns
from tests.support.programs import Daemon


def run(folder):
    with Daemon(folder) as daemon, baseline.fastify(folder, daemon) as peer:

        def side_by_side(rounds=9, **options):
            loads = (scores(url, daemon.key, **options) for url in (daemon.url, peer))
            return in_turns(*loads, rounds=rounds)

        side_by_side(3)  # lets the peer's compiler warm up
        ours, theirs = side_by_side(31)
        yield Figure("Scores, 64 connections", ours.rate, "/s", "fastify", theirs.rate, 2)
        yield Figure("Their p99", ours.p99_ms, "ms", "fastify", theirs.p99_ms, 1)
        with baseline.fastapi() as plain:
            ours, theirs = in_turns(*(scores(u, daemon.key) for u in (daemon.url, plain)), rounds=3)
        yield Figure("Scores, 64 connections", ours.rate, "/s", "FastAPI, no audit", theirs.rate)

        for what, options in [
            ("Scores, one connection", {"connections": 1}),
            ("Scores, each with an idempotency key", {"retries": True}),
        ]:
            ours, theirs = side_by_side(**options)
            yield Figure(what, ours.rate, "/s", "fastify", theirs.rate, 1)
        yield from footprint(daemon, "after those loads")

        for connections in (128, 256):
            slowest = scores(daemon.url, daemon.key, connections=connections)(duration=3).max_ms
            yield Figure(f"Slowest reply, {connections} connections", slowest, "ms", at_most=250)
        yield Figure("Peak resident memory, 256 connections", resident_megabytes(daemon), "MB")
