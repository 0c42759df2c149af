"""A memory limit for a PID namespace that needs no cgroup, and so no privilege."""

import contextlib
import os
import re
import signal
from pathlib import Path

_RESIDENT = re.compile(rb"^Rss(?:Anon|Shmem):\s+(\d+) kB", re.MULTILINE)


def enforce_memory(proc: Path, limit: int) -> int:
    """Kill the largest processes under `proc` until the rest fit. Returns how many it found."""
    usage = {}
    for process in proc.iterdir():
        if process.name.isdigit() and process.name != "1":
            with contextlib.suppress(OSError):
                sizes = _RESIDENT.findall((process / "status").read_bytes())
                usage[process] = sum(map(int, sizes)) << 10
    excess = sum(usage.values()) - limit
    for process in sorted(usage, key=usage.__getitem__, reverse=True):
        if excess <= 0:
            break
        excess -= usage[process]
        with contextlib.suppress(OSError):
            # A process's folder serves as its pidfd, so its PID on the host is not needed.
            handle = os.open(process, os.O_RDONLY)
            try:
                signal.pidfd_send_signal(handle, signal.SIGKILL)
            finally:
                os.close(handle)
    return len(usage)
