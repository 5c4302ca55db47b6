"""One measurement beside its peer's, and the target that it is held to."""
import subprocess
import time
from dataclasses import dataclass


def short(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


@dataclass
class Figure:
    """With a peer, `at_least` is how many times better we must be. Without, `at_most` caps ours."""

    what: str
    ours: float
    unit: str  # a rate ends in "/s", and more of it is better; of anything else, less is
    peer: str = ""
    theirs: float = None
    at_least: float = None
    at_most: float = None

    @property
    def ratio(self):
        return self.ours / self.theirs if self.unit.endswith("/s") else self.theirs / self.ours

    @property
    def met(self):
        if self.at_least is not None:
            return self.ratio >= self.at_least
        return self.at_most is None or self.ours <= self.at_most

    def cells(self):
        target = f"≥ {self.at_least:.2g}×" if self.at_least else ""
        target = f"≤ {short(self.at_most)} {self.unit}" if self.at_most else target
        return [
            self.what,
            f"{short(self.ours)} {self.unit}",
            f"{self.peer}: {short(self.theirs)}" if self.peer else "",
            f"{short(self.ratio)}×" if self.peer else "",
            target + ("" if self.met else ", **missed**"),
        ]


def print_table(figures):
    print("| Measure | oncorisk | Peer | Times better | Target |\n|---|---|---|---|---|")
    for figure in figures:
        print(f"| {' | '.join(figure.cells())} |")


def quietly(command):
    """Gives what the command wrote to standard error, which is shown only if it fails."""
    done = subprocess.run(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stderr


def seconds(work, runs=3):
    """The fastest of some runs of a function, or of a command given as a list."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        if callable(work):
            work()
        else:
            quietly(work)
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(command):
    """Through GNU time, since a child's own figure starts at its parent's size."""
    return int(quietly(["time", "-f", "%M", *command]).split()[-1]) / 1024
