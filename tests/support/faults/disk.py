"""What a disk could hold if the power failed at some step of a trace (trace.c).

A file is sure to have what was written before its last sync. Of what came after, any sector may
have arrived. A new file is sure to exist only once its folder was synced.
"""
from collections import namedtuple
from pathlib import Path

SECTOR = 512
Step = namedtuple("Step", "kind name offset data")
FOLDER = "."

# Whether each unsynced write arrives, and then each of its sectors.
LOSSES = {"dropped": (0, 0), "reordered": (0.5, 1), "torn": (1, 0.9)}


def read_trace(path, folder):
    steps = []
    with open(path, "rb") as trace:
        while line := trace.readline():
            kind, offset, size, name = line.decode().rstrip("\n").split(" ", 3)
            name = str(Path(name).relative_to(folder))
            steps.append(Step(kind, name, int(offset), trace.read(int(size))))
    return steps


def put(contents, offset, data):
    contents.extend(bytes(max(0, offset - len(contents))))
    contents[offset : offset + len(data)] = data


def files_after_cut(files, steps, loss, chance):
    """From the synced `files` at the start, by name, and the steps that were completed."""
    write_odds, sector_odds = LOSSES[loss]
    last_sync = {step.name: place for place, step in enumerate(steps) if step.kind == "sync"}
    kept, lost = {name: bytearray(data) for name, data in files.items()}, set()
    for place, step in enumerate(steps):
        if step.kind == "sync":
            continue
        if step.name not in kept and place > last_sync.get(FOLDER, -1) and loss == "dropped":
            lost.add(step.name)
        contents = kept.setdefault(step.name, bytearray())
        synced = place < last_sync.get(step.name, -1)
        if not synced and chance.random() >= write_odds:
            continue
        if step.kind == "truncate":
            put(contents, step.offset, b"")
            del contents[step.offset :]
        elif synced:
            put(contents, step.offset, step.data)
        else:
            for start in range(-(step.offset % SECTOR), len(step.data), SECTOR):
                if chance.random() < sector_odds:
                    piece = step.data[max(start, 0) : start + SECTOR]
                    put(contents, step.offset + max(start, 0), piece)
    return {name: data for name, data in kept.items() if name not in lost}
