"""Whatever the daemon has acknowledged survives a power cut at any moment."""
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.artefacts import NODULE, constant
from tests.support.client import Client
from tests.support.faults import FaultyDaemon, disk
from tests.support.lists import post_list, rows_of
from tests.support.paths import LONG_FORM
from tests.support.programs import CANARY, Daemon

pytestmark = [pytest.mark.sweep, pytest.mark.unsanitized]
LIST = "years_quit,vessel_count,nodule_count\n" + "3,9,2\n" * 40


class Run:
    """A traced daemon's day, with the step of the trace by which each promise had been made."""

    def __init__(self, folder, sync_normally):
        self.daemon, self.receipts = FaultyDaemon(folder), []
        self.daemon.start().stop()
        self.files = {path.name: path.read_bytes() for path in self.daemon.data.iterdir()}
        self.daemon.faults.tracing, self.daemon.faults.sync_normally = 1, sync_normally
        with self.daemon, ThreadPoolExecutor(4) as pool:
            self.api = Client(self.daemon.url, self.daemon.key, checked=False)
            for turn in range(3):
                list(pool.map(self.score, range(40)))
                self.administer(turn)
            self.daemon.kill()
        self.steps = disk.read_trace(self.daemon.trace_path, self.daemon.data)

    def note(self, kind, *values):
        self.receipts += [(self.daemon.faults.traced, kind, value) for value in values]

    def score(self, _):
        self.note("entry", self.api.score("lccm", NODULE, subject=CANARY)["id"])

    def administer(self, turn):
        api = self.api
        # Large, so that a checkpoint follows and the write-ahead log starts again.
        artefact = constant("flat", turn) | {"about": {"notes": "x" * 900_000}}
        self.note("version", api.publish(artefact))
        self.note("key", api.new_client(f"clinic-{turn}", "score").key)
        self.note("entry", *(row["id"] for row in rows_of(post_list(api, "lccm", LIST).body)))
        if turn == 1:
            erased = api.score("lccm", NODULE, subject="erased")["id"]
            api.post("/v1/erasures", {"client": "admin", "subject": "erased"}).expect(200)
            self.note("erasure", erased)

    def cuts(self):
        """Just before each sync ends, the most is at stake."""
        syncs = [place for place, step in enumerate(self.steps) if step.kind == "sync"]
        return [*syncs, len(self.steps)]

    def check_cut(self, cut, loss, folder):
        files = disk.files_after_cut(self.files, self.steps[:cut], loss, random.Random(cut))
        (folder / "data").mkdir(parents=True)
        for name, contents in files.items():
            (folder / "data" / name).write_bytes(contents)
        with Daemon(folder) as daemon:
            api = Client(daemon.url, daemon.key, checked=False)
            entries = {entry["id"] for entry in api.entries()}
            holds = {
                "entry": entries.__contains__,
                "version": lambda n: api.get("/v1/models/flat").json.get("version", 0) >= n,
                "key": lambda key: Client(api.url, key, False).get("/v1/models").status == 200,
                "erasure": lambda id: api.get(f"/v1/scores/{id}").status == 410,
            }
            for step, kind, value in self.receipts:
                assert step > cut or holds[kind](value), f"lost an acknowledged {kind}"
            api.score("lccm", NODULE)
        shutil.rmtree(folder)


def test_a_power_cut_at_any_sync_loses_nothing_acknowledged(tmp_path):
    run = Run(tmp_path / "traced", sync_normally=False)
    cuts = run.cuts()
    checkpoints = [cut for cut in cuts[:-1] if run.steps[cut].name == "oncorisk.db"]
    assert len(checkpoints) >= 3
    trials = [(cut, loss) for cut in cuts for loss in disk.LOSSES]
    if not LONG_FORM:
        trials = random.Random(1).sample(trials, 10) + [(cuts[-1], "dropped")]
        trials += [(cut, "torn") for cut in checkpoints[1:3]]
    for cut, loss in trials:
        run.check_cut(cut, loss, tmp_path / f"{loss}-at-{cut}")


def test_the_same_check_fails_under_synchronous_normal(tmp_path):
    run = Run(tmp_path / "traced", sync_normally=True)
    with pytest.raises(AssertionError, match="lost an acknowledged"):
        for cut in run.cuts():
            run.check_cut(cut, "dropped", tmp_path / str(cut))
