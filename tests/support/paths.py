"""Where the programs and the test data are."""
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("ONCORISK_BUILD", "build")
SHARED = ROOT.parent / "shared"
# `make faults` and `make soak` ask for the long form of each test that has one.
LONG_FORM = bool(os.environ.get("LONG_FORM"))


def shared(path):
    """A public data file that is not ours to ship. The test skips where it is absent."""
    import pytest

    if not (SHARED / path).exists():
        pytest.skip(f"{path} is absent from ../shared")
    return SHARED / path
