"""Fresh cases, from processes of their own, so that drawing them never holds the server's GIL."""

import os
import subprocess
import sys
import weakref
from queue import Queue

import msgspec

from codecsuite._answers import Drawn

_CORES_PER_PRODUCER = 4
"""A batch costs about a quarter of the CPU time of the build and run that use it."""
_MOST_PRODUCERS = 16


class FreshCases:
    """Hands out each batch once. Threads may share one."""

    def __init__(self) -> None:
        self._idle: Queue[_Producer] = Queue()
        wanted = (os.cpu_count() or 1) // _CORES_PER_PRODUCER
        for _ in range(min(max(wanted, 1), _MOST_PRODUCERS)):
            self._idle.put(_Producer())

    def take(self) -> list[Drawn]:
        """The next batch, waiting for it if none is ready."""
        producer = self._idle.get()
        try:
            try:
                return producer.take()
            except (BrokenPipeError, EOFError):
                # It may have been killed for want of memory. A second death in a row is a fault.
                producer = _Producer()
                return producer.take()
        finally:
            self._idle.put(producer)


class _Producer:
    """A child process. It ends when its stdin closes, as it does if this process is killed."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "codecsuite._producer"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl-C is for the server alone.
            process_group=0,
        )
        weakref.finalize(self, _stop, self._process)

    def take(self) -> list[Drawn]:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        os.write(requests.fileno(), b"?")
        size = int(replies.readline() or 0)
        batch = replies.read(size)
        if not size or len(batch) < size:
            raise EOFError("the process that draws fresh cases has died")
        return msgspec.msgpack.decode(batch, type=list[Drawn])


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()
