"""A sandbox on this host: bubblewrap holds the namespaces, and each command joins them."""

import asyncio
import contextlib
import json
import os
import random
import signal
import socket
import subprocess
from collections.abc import Coroutine, Mapping
from pathlib import Path
from typing import Any

from envsandbox import _bwrap_command as command_line
from envsandbox._process import Capture, kill_session, sealed_file, wait
from envsandbox._protocol import (
    BASE_ENV,
    DEFAULT_MAX_BYTES,
    DEFAULT_TIMEOUT,
    WORKSPACE,
    Result,
    SandboxError,
    Spec,
    read_options,
)
from envsandbox._rootfs import root_filesystem
from envsandbox._watchdog import enforce_memory

_UNUSED_IDS = range(1_900_000_000, 2_100_000_000)
_WATCH_SECONDS = 0.2


class BubblewrapSandbox:
    """Its files are in memory and its processes end with this one, so a crash leaves nothing."""

    def __init__(self, spec: Spec, secrets: Mapping[str, str]) -> None:
        read_options(spec, "bubblewrap")
        self._spec = spec
        # Root lends each sandbox a user of its own, which owns nothing on the host.
        self._user = random.SystemRandom().choice(_UNUSED_IDS) if command_line.is_root() else 1000
        self._bwrap: subprocess.Popen[bytes] | None = None
        self._resources = contextlib.ExitStack()
        self._init = Path()
        self._entrance: list[str] = []
        self._tasks: set[asyncio.Task[Any]] = set()
        self._running = 0
        self._watchdog: asyncio.Task[None] | None = None

    async def start(self) -> None:
        if self._spec.image:
            raise SandboxError("the bubblewrap sandbox uses the host's files, not an image")
        try:
            await self._start(await asyncio.to_thread(root_filesystem, self._spec.contents))
        except OSError as error:
            raise SandboxError(f"cannot start a bubblewrap sandbox: {error}") from error

    async def _start(self, root: Path) -> None:
        user = self._user
        # A socket, unlike a pipe, cannot be reopened through /proc to keep the sandbox alive.
        lifeline, theirs = socket.socketpair()
        self._resources.enter_context(lifeline).setblocking(False)
        with (
            os.fdopen(os.memfd_create("info"), "rb") as info,
            sealed_file(f"agent:x:{user}:{user}::/tmp:/bin/bash\n".encode()) as passwd,
            sealed_file(f"agent:x:{user}:\n".encode()) as group,
        ):
            fds = {"info": info.fileno(), "passwd": passwd, "group": group}
            with theirs:
                self._bwrap = _spawn(
                    command_line.make(self._spec, root, user, **fds),
                    {},
                    (theirs.fileno(),) * 3,
                    *fds.values(),
                )
            greeting = await asyncio.get_running_loop().sock_recv(lifeline, 4096)
            if greeting != b"\n":
                problem = greeting.decode(errors="replace").strip()
                raise SandboxError(f"{problem}. {command_line.USERNS_HELP}")
            info.seek(0)
            # This descriptor goes stale when the process dies. Its PID could be reused.
            folder = os.open(f"/proc/{json.load(info)['child-pid']}", os.O_RDONLY)
        self._resources.callback(os.close, folder)
        self._resources.callback(_kill, folder)
        self._init = Path(f"/proc/{os.getpid()}/fd/{folder}")
        if command_line.is_root():
            os.chown(f"{self._init}/root{WORKSPACE}", user, user)
        self._entrance = command_line.default_signals() + command_line.enter(self._init, user)

    async def run(
        self,
        command: str,
        *,
        stdin: bytes = b"",
        timeout: float = DEFAULT_TIMEOUT,
        max_bytes: int = DEFAULT_MAX_BYTES,
    ) -> Result:
        self._check_alive()
        self._running += 1
        if self._watchdog is None or self._watchdog.done():
            self._watchdog = self._in_background(self._watch())
        try:
            result = await self._run(command, stdin, timeout, max_bytes)
        except OSError as error:
            raise SandboxError(f"cannot start a command: {error}") from error
        finally:
            self._running -= 1
        self._check_alive()
        return result

    async def _run(self, command: str, stdin: bytes, timeout: float, max_bytes: int) -> Result:
        with (
            contextlib.closing(Capture(max_bytes, self._discard)) as out,
            contextlib.closing(Capture(max_bytes, self._discard)) as err,
        ):
            # The script comes by descriptor, as an argument may hold only 128 KB.
            with sealed_file(command.encode(errors="replace")) as script, sealed_file(stdin) as fd:
                shell = (
                    f"ulimit -c 0 -u {self._spec.limits.processes}; cd {WORKSPACE}; "
                    f"echo {1000 if self._spec.low_priority else 500} >/proc/self/oom_score_adj; "
                    f'eval "exec {script}<&-; $(</dev/fd/{script})"'
                )
                process = self._enter(
                    ["/usr/bin/bash", "-c", shell, "bash"], (fd, out.sink, err.sink), script
                )
            try:
                async with asyncio.timeout(timeout):
                    exit_code, timed_out = await wait(process), False
            except TimeoutError:
                exit_code, timed_out = 124, True
            finally:
                if process.returncode is None:
                    killing = self._in_background(asyncio.to_thread(kill_session, process))
                    await asyncio.shield(killing)
        return Result(exit_code, out.data, err.data, timed_out, out.truncated or err.truncated)

    async def stop(self) -> None:
        self._entrance = []
        self._resources.close()
        if self._watchdog:
            self._watchdog.cancel()
        if bwrap := self._bwrap:
            self._bwrap = None
            self._in_background(wait(bwrap))
        if self._tasks:
            await asyncio.wait(self._tasks)

    def _check_alive(self) -> None:
        try:
            # An init that has begun to exit has no root, well before its namespace is empty.
            alive = bool(self._entrance and (self._init / "root").stat())
        except OSError:
            alive = False
        if not alive:
            raise SandboxError("the sandbox is not running")

    def _enter(
        self, args: list[str], stdio: tuple[int, ...], *inherited: int
    ) -> subprocess.Popen[bytes]:
        env = {**BASE_ENV, **self._spec.env}
        process = _spawn([*self._entrance, *args], env, stdio, *inherited)
        if self._spec.low_priority:
            with contextlib.suppress(OSError):
                os.setpriority(os.PRIO_PGRP, process.pid, 10)
        return process

    def _discard(self, pipe: int) -> None:
        if self._entrance:
            nowhere = subprocess.DEVNULL
            self._in_background(wait(self._enter(["/usr/bin/cat"], (pipe, nowhere, nowhere))))

    async def _watch(self) -> None:
        proc, limit = self._init / "root/proc", self._spec.limits.memory_bytes
        with contextlib.suppress(OSError):
            while True:
                await asyncio.sleep(_WATCH_SECONDS)
                if not await asyncio.to_thread(enforce_memory, proc, limit) and not self._running:
                    return

    def _in_background(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


def _kill(process_folder: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        signal.pidfd_send_signal(process_folder, signal.SIGKILL)


def _spawn(
    args: list[str], env: dict[str, str], stdio: tuple[int, ...], *inherited: int
) -> subprocess.Popen[bytes]:
    stdin, stdout, stderr = stdio
    return subprocess.Popen(
        args,
        env=env,
        cwd="/",
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        pass_fds=inherited,
        start_new_session=True,
    )
