"""A daemon whose disk, memory and clock a test controls. controls.h describes each control."""
import ctypes
import mmap
import re
from pathlib import Path

from tests.support.paths import BUILD
from tests.support.programs import Daemon

NAMES = re.findall(r"atomic_llong (\w+);", Path(__file__).with_name("controls.h").read_text())


class Controls(ctypes.Structure):
    _fields_ = [(name, ctypes.c_longlong) for name in NAMES]


class FaultyDaemon(Daemon):
    def __init__(self, folder, *flags):
        path = Path(folder) / "fault-controls"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(Controls()))
        with open(path, "r+b") as file:
            self.faults = Controls.from_buffer(mmap.mmap(file.fileno(), 0))
        self.trace_path = Path(folder) / "fault-trace"
        env = {
            "LD_PRELOAD": str(BUILD / "faults.so"),
            "FAULT_CONTROLS": str(path),
            "FAULT_TRACE": str(self.trace_path),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }
        super().__init__(folder, *flags, env=env)
