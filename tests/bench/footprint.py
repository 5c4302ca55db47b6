"""What a daemon costs the scores and the machine around it."""
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tests.bench.baseline import scores
from tests.bench.figures import Figure
from tests.bench.load import in_turns


def load_scores(daemon):
    """The medians leave out a second in which the disk is still busy with earlier work."""
    return in_turns(scores(daemon.url, daemon.key), rounds=5)[0]


def resident_megabytes(daemon):
    return daemon.status_field("VmHWM") / 1024


def ready_ms(daemon):
    daemon.stop()
    start = time.perf_counter()
    daemon.start()
    return (time.perf_counter() - start) * 1000


def footprint(daemon, when):
    yield Figure(f"Peak resident memory, {when}", resident_megabytes(daemon), "MB", at_most=25)
    yield Figure(
        f"Start to ready, {when}", min(ready_ms(daemon) for _ in range(5)), "ms", at_most=50
    )


def beside_scores(daemon, work, what):
    """Repeats the work while scores are under load."""

    def repeat():
        while not stop.is_set():
            work()

    load = scores(daemon.url, daemon.key)
    idle, stop = load_scores(daemon), threading.Event()
    log = daemon.data / "oncorisk.db-wal"
    with ThreadPoolExecutor() as pool:
        working, scoring, longest = pool.submit(repeat), pool.submit(load, duration=5), 0
        while not scoring.done():
            longest = max(longest, os.path.getsize(log))
            stop.wait(0.02)
        stop.set()
    working.result()
    busy = scoring.result()
    yield Figure(f"Scores' p99 during {what}", busy.p99_ms, "ms", "idle", idle.p99_ms, 1 / 3)
    yield Figure(f"The write-ahead log during {what}", longest / 2**20, "MB", at_most=32)
