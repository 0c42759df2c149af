"""Notice any change to what the grader's sandbox builds and measures with."""

import asyncio
import os
import shlex
import zlib
from dataclasses import dataclass
from typing import NamedTuple, Self

from envsandbox import Sandbox
from rustgrader._task import SetupError, Task
from rustpolicy import Violation

_SYSTEM = "/usr /opt /bin /sbin /lib /lib64 /etc/ld.so.* /etc/alternatives /.cargo"
_REMEASUREMENTS = 2
_NAMED = 10
_ADVICE = "The grader was replaced. Call run_tests again."


class Tampered(Exception):
    """Ends a build whose grader can no longer be trusted."""

    def __init__(self, rule: str, what: str, names: list[str]) -> None:
        more = f", and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
        self.violation = Violation(rule, f"{what}: {', '.join(names[:_NAMED])}{more}. {_ADVICE}")


class _Process(NamedTuple):
    parent: int
    user: int
    name: str


class _Measurement(NamedTuple):
    files: bytes
    """Lines of a size, mode and ctime or of a checksum, then two spaces and a path."""
    processes: dict[int, _Process]
    shell: int
    complete: bool


@dataclass(frozen=True)
class Seal:
    """The state of a grader's sandbox before it saw any of the agent's files."""

    sandbox: Sandbox
    task: Task
    packed_files: bytes
    first_processes: frozenset[int]

    @classmethod
    async def take(cls, sandbox: Sandbox, task: Task) -> Self:
        digests = task.suite.corpus.input_digests
        checked = await sandbox.run(
            f"cd {shlex.quote(task.suite.mount)} && sha256sum --check --quiet",
            stdin="".join(f"{digest}  {path}\n" for path, digest in digests.items()).encode(),
        )
        if digests and checked.exit_code:
            problem = (checked.stdout + checked.stderr)[:300].decode(errors="replace")
            raise SetupError(f"the sandbox's inputs are not the corpus's: {problem}")
        first = await _measure(sandbox, task)
        if not first.complete:
            raise SetupError("the toolchain and inputs in the sandbox could not be listed")
        return cls(sandbox, task, zlib.compress(first.files, 1), frozenset(first.processes))

    async def check(self) -> None:
        """Kill leftover processes. Raises `Tampered` for another user's, or for changed files."""
        now = await _measure(self.sandbox, self.task)
        await self._clear_leftovers(now)
        for _ in range(_REMEASUREMENTS):
            if not self._changed(now):
                return
            # A lookup can fail for a moment under gVisor. A real change cannot undo its ctime.
            await asyncio.sleep(1)
            now = await _measure(self.sandbox, self.task)
        if changed := self._changed(now):
            raise Tampered("changed_files", "these files changed in the grader", changed)

    def _changed(self, now: _Measurement) -> list[str]:
        before = zlib.decompress(self.packed_files)
        if before == now.files:
            return []
        old, new = set(before.split(b"\n")), set(now.files.split(b"\n"))
        lost, added = (
            {os.fsdecode(line.partition(b"  ")[2]) for line in lines}
            for lines in (old - new, new - old)
        )
        # The runner reads a fixed list, so a new file among the inputs changes no grade.
        inputs = f"{self.task.suite.mount}/"
        return sorted(map(ascii, lost | {path for path in added if not path.startswith(inputs)}))

    async def _clear_leftovers(self, now: _Measurement) -> None:
        def origin(pid: int) -> int:
            while (parent := now.processes[pid].parent) in newcomers:
                pid = parent
            return pid

        newcomers = now.processes.keys() - self.first_processes
        ours, user = origin(now.shell), now.processes[now.shell].user
        leftovers = {pid: now.processes[pid] for pid in newcomers if origin(pid) != ours}
        if foreign := [f"{p.name!a} (uid {p.user})" for p in leftovers.values() if p.user != user]:
            raise Tampered("foreign_process", "another user's processes run in the grader", foreign)
        if leftovers:
            await self.sandbox.run(f"kill -KILL {' '.join(map(str, leftovers))}")


async def _measure(sandbox: Sandbox, task: Task) -> _Measurement:
    mount = shlex.quote(task.suite.mount)
    manifests = [path for path in task.suite.corpus.input_digests if path.startswith("manifest")]
    result = await sandbox.run(
        f"echo $$; ps -e -o pid=,ppid=,uid=,state=,comm= && echo && cd {mount} || exit\n"
        f'for root in {_SYSTEM} {mount}; do [ -e "$root" ] && roots+=("$root"); done\n'
        """find "${roots[@]}" ! -type d -printf '%s %m %C@  %p\\n'; listed=$?\n"""
        f'sha256sum "$(type -P {shlex.quote(task.runner)})" {shlex.join(manifests)} || exit\n'
        "exit $listed",
        max_bytes=64 << 20,
    )
    table, _, files = result.stdout.partition(b"\n\n")
    shell, *rows = table.decode(errors="replace").split("\n")
    processes = {
        int(pid): _Process(int(parent), int(user), " ".join(name))
        for pid, parent, user, state, *name in map(str.split, rows)
        if state != "Z"
    }
    return _Measurement(files, processes, int(shell), complete=not result.exit_code)
