"""Messages and progress for the operator. They go to stderr, so stdout holds only results."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES = 5


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a `corpusdir.Progress`: bars on a terminal, and plain lines elsewhere."""
    if not sys.stderr.isatty():
        yield _plain_lines()
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    name = TextColumn("{task.description}", markup=False)
    columns = (name, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        bar = bars.add_task("Starting", total=None)
        current = ""

        def report(step: str, done: int, total: int) -> None:
            nonlocal bar, current
            if step != current:
                bars.remove_task(bar)
                bar, current = bars.add_task(step, total=total or None), step
            bars.update(bar, completed=done)

        yield report


def _plain_lines() -> Callable[[str, int, int], None]:
    last_step, last_time = "", 0.0

    def report(step: str, done: int, total: int) -> None:
        nonlocal last_step, last_time
        if step != last_step or time.monotonic() - last_time > _SECONDS_BETWEEN_LINES:
            last_step, last_time = step, time.monotonic()
            say(f"{step}: {done:,} of {total:,}" if total else step)

    return report
