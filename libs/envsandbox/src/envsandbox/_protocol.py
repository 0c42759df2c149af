"""What a sandbox is asked to hold, and what it can do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

GIB = 1 << 30
WORKSPACE = "/workspace"
"""Every command starts here. It and `/tmp` are writable and start empty."""
BASE_ENV = {"PATH": "/usr/bin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8"}
"""With `Spec.env`, all that a command's environment holds."""
INIT = "trap '' CHLD; echo; exec cat"
"""Ignoring SIGCHLD reaps orphans. As PID 1 it takes no signal from inside, and it ends with its
standard input, so the sandbox cannot outlive its owner."""
DEFAULT_TIMEOUT = 300.0
DEFAULT_MAX_BYTES = 16 << 20


class SandboxError(Exception):
    """The sandbox could not start, or is gone. A command that fails is a `Result` instead."""


@dataclass(frozen=True)
class Limits:
    """What one sandbox may use. docs/sandboxes.md says which backend enforces which."""

    cpus: int = 4
    memory_bytes: int = 8 * GIB
    disk_bytes: int = 4 * GIB
    """Half each for the workspace and `/tmp`."""
    processes: int = 1024
    """Threads count too."""


@dataclass(frozen=True)
class Contents:
    """An allow-list of the host's files. Shared libraries that they need come along."""

    programs: tuple[str, ...] = ()
    """Names on the host's PATH, or absolute paths. Each is copied to `/usr/bin`."""
    files: tuple[Path, ...] = ()
    """Copied to the path that they have on the host."""
    mounts: Mapping[str, Path] = field(default_factory=dict)
    """Files or folders shown read-only, by their path in the sandbox, outside `/usr`."""


@dataclass(frozen=True)
class Spec:
    """A sandbox holds either an image or `contents`. It never has a network."""

    contents: Contents = field(default_factory=Contents)
    image: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    low_priority: bool = False
    """Yield the CPU to other sandboxes, and be killed first if the host runs out of memory."""
    options: Mapping[str, str] = field(default_factory=dict)
    """Settings of one backend, such as Docker's `runtime`."""


def read_options(spec: Spec, backend: str, **defaults: str) -> dict[str, str]:
    """A misspelt option is refused, as ignoring it could mean running without gVisor."""
    for name in spec.options:
        if name not in defaults:
            known = ", ".join(defaults) or "none"
            raise SandboxError(f"the {backend} sandbox has no option {name!r}. It has: {known}")
    return {**defaults, **spec.options}


@dataclass(frozen=True)
class Result:
    """What a command did. One that a signal ended has the exit code 128 + the signal."""

    exit_code: int
    stdout: bytes
    stderr: bytes
    timed_out: bool = False
    truncated: bool = False
    """Whether stdout or stderr was cut at `max_bytes`."""


class Sandbox(Protocol):
    """A Linux system that keeps its files and background processes between commands."""

    async def start(self) -> None:
        """Raises `SandboxError`. Call `stop` even if this fails or is cancelled."""

    async def run(
        self,
        command: str,
        *,
        stdin: bytes = b"",
        timeout: float = DEFAULT_TIMEOUT,
        max_bytes: int = DEFAULT_MAX_BYTES,
    ) -> Result:
        """Run a bash script of any length, once, and return when its shell exits.

        Input and output are exact bytes. A time-out or cancellation kills the script and its
        children. Calls may overlap. Raises `SandboxError` if the sandbox is gone.
        """

    async def stop(self) -> None:
        """End every process and remove every file. Safe to call twice."""
