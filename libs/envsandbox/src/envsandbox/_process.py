"""A host process whose output is collected without blocking the event loop."""

import asyncio
import contextlib
import fcntl
import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

_PIPE_BYTES = 1 << 20


@contextlib.contextmanager
def sealed_file(data: bytes) -> Iterator[int]:
    """A descriptor that reads `data`, and that a child cannot write to."""
    with os.fdopen(os.memfd_create("input", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING), "wb") as file:
        file.write(data)
        file.seek(0)
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW)
        yield file.fileno()


class Capture:
    """A pipe that keeps the first `limit` bytes written to it.

    If writers remain once we stop reading, `discard` gets the reading end. They then neither
    block nor die of SIGPIPE, and their flood costs this process nothing.
    """

    def __init__(self, limit: int, discard: Callable[[int], None]) -> None:
        self._limit = limit
        self._discard = discard
        self._chunks: list[bytes] = []
        self._size = 0
        self._reading = True
        self._source, self.sink = os.pipe()
        os.fchmod(self.sink, 0o666)  # Another user may reopen it, as /dev/stdout.
        os.set_blocking(self._source, False)
        asyncio.get_running_loop().add_reader(self._source, self._read)

    @property
    def data(self) -> bytes:
        return b"".join(self._chunks)[: self._limit]

    @property
    def truncated(self) -> bool:
        return self._size > self._limit

    def close(self) -> None:
        """Take what is waiting in the pipe, and stop."""
        os.close(self.sink)
        while self._reading and self._read():
            pass
        self._stop(writers_remain=True)

    def _read(self) -> bool:
        try:
            chunk = os.read(self._source, _PIPE_BYTES)
        except BlockingIOError:
            return False
        self._chunks.append(chunk)
        self._size += len(chunk)
        if not chunk or self.truncated:
            self._stop(writers_remain=bool(chunk))
        return True

    def _stop(self, *, writers_remain: bool) -> None:
        if not self._reading:
            return
        self._reading = False
        asyncio.get_running_loop().remove_reader(self._source)
        try:
            if writers_remain:
                os.set_blocking(self._source, True)
                self._discard(self._source)
        finally:
            os.close(self._source)


async def wait(process: subprocess.Popen[bytes]) -> int:
    """The exit code as a shell gives it."""
    if process.returncode is None:
        loop = asyncio.get_running_loop()
        ended = asyncio.Event()
        handle = os.pidfd_open(process.pid)
        loop.add_reader(handle, ended.set)
        try:
            await ended.wait()
        finally:
            loop.remove_reader(handle)
            os.close(handle)
    code = process.wait()
    return code if code >= 0 else 128 - code


def kill_session(leader: subprocess.Popen[bytes]) -> None:
    """Kill all that `leader` started, and wait for it to follow. Blocks.

    The leader is spared so that it can reap its child. An orphan would hold its PID namespace
    open on a host whose init reaps nothing.
    """
    while True:
        members = list(_session_members(leader.pid))
        for pid in members:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        leader.send_signal(signal.SIGCONT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            leader.wait(0.05)
            if not members:
                return


def _session_members(session: int) -> Iterator[int]:
    for stat in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            state, _, _, member_of = (stat / "stat").read_bytes().rpartition(b")")[2].split()[:4]
            if int(member_of) == session != int(stat.name) and state != b"Z":
                yield int(stat.name)
