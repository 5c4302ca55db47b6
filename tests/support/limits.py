"""The table in docs/limits.md, and a register of ways to try its rows."""
import re
from collections import namedtuple

from tests.support.paths import ROOT

UNITS = {None: 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}
Limit = namedtuple("Limit", "under over status")
Trial = namedtuple("Trial", "attempt long memory_mib seconds")
TRIALS = {}


def read_table():
    """Each row by its first cell; None where its limit is not one number."""
    rows = re.findall(r"^\| (.+) \| (.+) \| (.+) \|$", (ROOT / "docs/limits.md").read_text(), re.M)
    table = {}
    for what, limit, past in rows[1:]:
        table[what] = None
        if found := re.fullmatch(r"(About )?([\d,]+)(?: (.iB))?", limit):
            value = int(found[2].replace(",", "")) * UNITS[found[3]]
            sides = (value * 9 // 10, value * 11 // 10) if found[1] else (value, value + 1)
            table[what] = Limit(*sides, int(past.split()[-1]))
    return table


LIMITS = read_table()


def trial(what, long=False, memory_mib=150, seconds=10):
    """Registers attempt(daemon, size), which gives a reply or the arguments of a command."""

    def register(attempt):
        TRIALS[what] = Trial(attempt, long, memory_mib, seconds)
        return attempt

    return register
