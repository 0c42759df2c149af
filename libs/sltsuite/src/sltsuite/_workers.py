"""Call functions on every core.

`multiprocessing` either forks, which is unsafe beside threads, or runs the caller's `__main__`
again. These workers are plain subprocesses that import only what a job needs.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from corpusdir import CorpusError, Progress

_T = TypeVar("_T")
_Process = subprocess.Popen[bytes]
# Otherwise glibc hands each file's buffers back to the kernel, and faults new ones in.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}


@dataclass(frozen=True)
class Workers:
    """Idle processes, and a thread to wait on each."""

    idle: "queue.SimpleQueue[_Process]"
    threads: ThreadPoolExecutor
    progress: Progress

    def map(
        self, step: str, function: Callable[..., _T], jobs: Mapping[str, tuple[Any, ...]]
    ) -> dict[str, _T]:
        """Call `function` with each job's arguments, starting them in the order given."""
        self.progress(step, 0, len(jobs))
        futures = {
            name: self.threads.submit(self._call, name, function, jobs[name]) for name in jobs
        }
        for done, future in enumerate(as_completed(futures.values()), 1):
            future.result()
            self.progress(step, done, len(jobs))
        return {name: futures[name].result() for name in sorted(jobs)}

    def _call(self, name: str, function: Callable[..., _T], arguments: tuple[Any, ...]) -> _T:
        worker = self.idle.get()
        assert worker.stdin and worker.stdout
        try:
            pickle.dump((function, arguments), worker.stdin)
            worker.stdin.flush()
            result: _T | OSError = pickle.load(worker.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise CorpusError(f"the process that was reading {name} died") from None
        finally:
            self.idle.put(worker)
        if isinstance(result, OSError):
            raise result
        return result


@contextmanager
def workers(most: int, progress: Progress) -> Iterator[Workers]:
    """Start a process for each core, up to `most`, and kill them all on the way out."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count, search_path = min(most, cores), os.pathsep.join(filter(None, sys.path))
    pool = Workers(queue.SimpleQueue(), ThreadPoolExecutor(count), progress)
    with ExitStack() as stack, ExitStack() as killing:
        for _ in range(count):
            worker = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | _KEEP_MEMORY | {"PYTHONPATH": search_path},
                process_group=0,  # Ctrl-C is for the parent, which cleans up.
            )
            killing.callback(worker.kill)
            stack.callback(_reap, worker)
            pool.idle.put(worker)
        stack.callback(pool.threads.shutdown, cancel_futures=True)
        yield pool


def _reap(worker: _Process) -> None:
    with suppress(BrokenPipeError), worker:
        pass
    worker.wait()


def serve() -> None:
    """A worker's life: it ends when the parent's pipe closes, even if the parent was killed."""
    gc.disable()  # A job makes millions of tuples and no cycles among them.
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                result = function(*arguments)
            except OSError as error:
                result = error
            pickle.dump(result, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            gc.collect(0)
