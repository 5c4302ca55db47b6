"""`train pathway` at the paper's size: 4,700 pathways and 100 resamplings. It takes minutes."""
from tests.bench.bench_omics import training


def run(folder):
    yield from training(folder, "pathway", 3786, 300000, most_seconds=600)
