"""Runs every bench_*.py here, or those named, and prints one table. Exits 1 on a missed target."""
import importlib
import sys
import tempfile
from pathlib import Path

from tests.bench.figures import print_table
from tests.support.paths import BUILD


def main(names):
    names = names or sorted(path.stem[6:] for path in Path(__file__).parent.glob("bench_*.py"))
    figures = []
    for name in names:
        # Under build/, since /tmp may be memory, where a sync costs nothing.
        with tempfile.TemporaryDirectory(dir=BUILD, prefix="bench-") as folder:
            for figure in importlib.import_module(f"tests.bench.bench_{name}").run(Path(folder)):
                print(f"{name}: {' | '.join(figure.cells())}", file=sys.stderr, flush=True)
                figures.append(figure)
    print_table(figures)
    return int(not all(figure.met for figure in figures))


sys.exit(main(sys.argv[1:]))
