"""The grader's sandbox, which the agent never touches, and the two things done in it."""

import asyncio
import shlex
from collections.abc import Mapping

from envsandbox import WORKSPACE, download
from rewardcalc import Score
from rustgrader._arena import Arena
from rustgrader._build import Stopwatch
from rustgrader._integrity import Seal
from rustgrader._toolchain import TOOLCHAIN
from rustpolicy import MAX_BINARY_BYTES, Check, Layout, Outcome, Sources, ToolError

_LAYOUT = Layout(TOOLCHAIN, "/tmp/grader", WORKSPACE)
_MAX_RUNNER_BYTES = 512 << 20
_STEP_SECONDS = 7200
"""A backstop. The caller's own time limit cancels a step long before."""


class Workbench:
    """One sandbox, from its first use to its first fault."""

    _seal: Seal

    def __init__(self, arena: Arena, secrets: Mapping[str, str]) -> None:
        self._arena = arena
        self.sandbox = arena.grader_sandbox(secrets)
        self.warm = False
        """Whether it has a compiler cache that may be used."""

    async def start(self) -> None:
        await self._arena.start(self.sandbox)
        self._seal = await Seal.take(self.sandbox, self._arena.task)

    async def build(self, sources: Sources, timed: Stopwatch) -> tuple[Outcome, bytes | None]:
        """What the policy made of `sources`, and the binary if it may be run."""
        with timed("integrity"):
            await self._seal.check()
        with timed("build"):
            check = Check(self._arena.task.policy, _LAYOUT, sources, warm=self.warm)
            steps = iter(check)
            # The judging between steps takes CPU, which the event loop cannot spare.
            while step := await asyncio.to_thread(next, steps, None):
                with timed("compiler" if step.is_cargo else None):
                    result = await self.sandbox.run(
                        step.script, stdin=step.stdin, timeout=_STEP_SECONDS
                    )
                if result.truncated and not result.exit_code:
                    raise ToolError("a build step printed more than can be judged")
                check.report(result.exit_code, result.stdout, result.stderr)
            outcome = check.outcome
            self.warm = not (outcome.violations or self._arena.settings.clean_builds)
            if not outcome.binary:
                return outcome, None
            return outcome, await download(self.sandbox, outcome.binary, max_bytes=MAX_BINARY_BYTES)

    async def run(self, timed: Stopwatch) -> Score:
        """Score the binary that `build` left."""
        task = self._arena.task
        with timed("score"):
            trial = await asyncio.to_thread(task.suite.trial)
        command = [*trial.command(_LAYOUT.binary(task.policy.binary)), f"--jobs={self._arena.cpus}"]
        with timed("run"):
            result = await self.sandbox.run(
                f"exec {shlex.join(command)}",
                stdin=trial.stdin,
                timeout=_STEP_SECONDS,
                max_bytes=_MAX_RUNNER_BYTES,
            )
        if result.exit_code or result.truncated:
            problem = result.stderr[-500:].decode(errors="replace").strip()
            raise ToolError(f"{task.runner} failed with status {result.exit_code}: {problem}")
        with timed("integrity"):
            await self._seal.check()
        with timed("score"):
            return await asyncio.to_thread(trial.score, result.stdout)
