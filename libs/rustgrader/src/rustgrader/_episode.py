"""One agent's sandbox, grader and ledger. It needs no server."""

import asyncio
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import msgspec

from envsandbox import SandboxError
from rewardcalc import Failure, Ledger, Score
from rustgrader import _runlog as runlog
from rustgrader._arena import Arena
from rustgrader._build import Build, Status, Stopwatch
from rustgrader._grader import DEFAULT_TIMEOUT, Grader, logger
from rustgrader._reply import describe
from rustgrader._results import results_table
from rustgrader._selection import Selection
from rustgrader._workspace import Workspace


@dataclass(frozen=True)
class Reply:
    """The answer to `run_tests`."""

    text: str
    change: int
    summary: dict[str, Any]


class Episode:
    """Call `start` first and `aclose` last, even if `start` fails."""

    def __init__(
        self, arena: Arena, secrets: Mapping[str, str] | None = None, split: str = "train"
    ) -> None:
        self.id = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:12]}"
        self.sandbox = arena.agent_sandbox(secrets or {})
        self.ledger = Ledger()
        self.builds = 0
        self.passed = 0
        self._arena = arena
        self._split = split
        self._workspace = Workspace(self.sandbox, arena.task.policy)
        self._grader = Grader(arena, secrets)
        self._passes = bytes(len(arena.task.suite.cases))
        """For each case, whether the last scored build passed it."""
        self._turn = asyncio.Lock()
        self._grading: asyncio.Task[Build] | None = None
        self._finishing: Build | None = None
        """No later build replaces one that finished."""
        self._closed = False

    async def start(self) -> None:
        await self._arena.start(self.sandbox)

    async def run_tests(self, paths: Sequence[str] = (), timeout: float = DEFAULT_TIMEOUT) -> Reply:
        """Grade the workspace and settle the ledger. Calls take turns."""
        suite = self._arena.task.suite
        async with self._turn:
            timed = Stopwatch()
            selection = await asyncio.to_thread(Selection.of, suite, paths)
            build = self._finishing or await self._grade_unless_closed(timeout, timed)
            if build.score and build.score.finished:
                self._finishing = replace(build, binary=None)
            change = self.ledger.settle(build.score.credited if build.score else None)
            regressions: list[Failure] = []
            warnings: list[str] = []
            if build.score:
                regressions, table = await asyncio.to_thread(self._compare, build.score, selection)
                warnings = await self._workspace.deliver(table, build.binary)
            text = await asyncio.to_thread(
                describe,
                build,
                ledger=self.ledger,
                change=change,
                regressions=regressions,
                selection=selection,
                warnings=warnings,
            )
            return Reply(
                text, change, await self._record(replace(build, seconds=timed.read()), change)
            )

    async def aclose(self) -> None:
        self._closed = True
        if self._grading:
            self._grading.cancel()
            await asyncio.wait([self._grading])
        await asyncio.gather(self._grader.aclose(), self.sandbox.stop())

    async def _grade_unless_closed(self, timeout: float, timed: Stopwatch) -> Build:
        try:
            if not self._closed:
                self._grading = asyncio.create_task(self._grade(timeout, timed))
                return await self._grading
        except asyncio.CancelledError:
            if not self._closed:
                raise
        finally:
            self._grading = None
        return Build(Status.INFRA_ERROR, message="The episode has ended.")

    async def _grade(self, timeout: float, timed: Stopwatch) -> Build:
        try:
            with timed("snapshot"):
                sources, has_binary = await self._workspace.snapshot()
        except SandboxError as error:
            logger.warning("episode %s lost its sandbox: %s", self.id, error)
            return Build(Status.INFRA_ERROR, message="Your sandbox is gone.", fault=str(error))
        return await self._grader.grade(
            sources, timeout=timeout, need_binary=not has_binary, timed=timed
        )

    def _compare(self, score: Score, selection: Selection) -> tuple[list[Failure], bytes]:
        """Make `score` the one to compare with. Returns its regressions and its table."""
        cases = self._arena.task.suite.cases
        passed_before = {
            case.id for case, passed in zip(cases, self._passes, strict=True) if passed
        }
        regressions = [failure for failure in score.failures if failure.case in passed_before]
        failed = {failure.case for failure in score.failures}
        self._passes = bytes(case.id not in failed for case in cases)
        self.passed = score.passed
        asked_for = selection.filter(score.failures) if selection.cases else ()
        ordered = list(dict.fromkeys([*asked_for, *regressions, *score.failures]))
        return regressions, results_table(cases, ordered)

    async def _record(self, build: Build, change: int) -> dict[str, Any]:
        task = self._arena.task
        self.builds += 1
        summary = build.summary(len(task.suite.cases)) | {
            "episode": self.id,
            "build": self.builds,
            "change": change,
            "baseline": self.ledger.baseline,
        }
        if runs := self._arena.settings.runs:
            entry = summary | {
                "format": runlog.FORMAT,
                "time": datetime.now(UTC).isoformat(timespec="seconds"),
                "environment": task.environment,
                "task": task.id,
                "split": self._split,
                "fault": build.fault,
                "corpus": task.suite.corpus.fingerprint,
            }
            await asyncio.to_thread(runlog.append, runs, msgspec.convert(entry, runlog.LoggedBuild))
        return summary
