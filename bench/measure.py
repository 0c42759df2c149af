"""Timing, and the rows that are printed."""

import contextlib
import re
import subprocess
import time
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from statistics import median
from typing import TypeVar

from playtest import descendants

_T = TypeVar("_T")


def row(what: str, ours: float, against: str, theirs: float, ratio: str, target: str = "") -> None:
    print(
        f"| {what} | {seconds(ours)} | {against} | {seconds(theirs)} | {ratio} | {target} |",
        flush=True,
    )


def faster(what: str, ours: float, against: str, theirs: float, target: str) -> None:
    row(what, ours, against, theirs, f"{theirs / ours:.1f}x faster", target)


def relative(what: str, ours: float, against: str, theirs: float, target: str) -> None:
    row(what, ours, against, theirs, f"{ours / theirs:.2f}x its time", target)


def seconds(value: float) -> str:
    return f"{value:.2f} s" if value >= 0.1 else f"{value * 1000:.1f} ms"


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


async def awaited(work: Awaitable[_T]) -> tuple[float, _T]:
    start = time.perf_counter()
    result = await work
    return time.perf_counter() - start, result


def run(*command: object, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> bytes:
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, capture_output=True, check=False
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed: {(done.stdout + done.stderr)[-2000:]!r}")
    return done.stdout


def resident(pid: int) -> int:
    """Bytes of memory, or 0 once the process is gone."""
    with contextlib.suppress(OSError):
        if found := re.search(rb"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_bytes()):
            return int(found[1]) << 10
    return 0


def time_and_memory(*command: object) -> tuple[float, int]:
    """Wall time, and the peak memory of all its processes together, sampled five times a second."""
    start, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    with subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet) as process:
        while process.poll() is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
            peak = max(peak, sum(map(resident, [process.pid, *descendants(process.pid)])))
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, peak
