"""From sources to a `Build`. Every fault of ours is caught here."""

import asyncio
import hashlib
import logging
from collections.abc import Mapping
from dataclasses import replace

from rewardcalc import Unscorable
from rustgrader._arena import Arena
from rustgrader._build import Build, Status, Stopwatch
from rustgrader._integrity import Tampered
from rustgrader._memory import Memory
from rustgrader._workbench import Workbench
from rustpolicy import Sources

DEFAULT_TIMEOUT = 1800
_ATTEMPTS = 2
_MAX_COMPILER_CHARACTERS = 8000

logger = logging.getLogger("rustgrader")


class Grader:
    """Grades one episode's builds, one at a time. Its sandbox starts on first use."""

    def __init__(self, arena: Arena, secrets: Mapping[str, str] | None = None) -> None:
        self._arena = arena
        self._secrets = secrets or {}
        self._memory = Memory()
        self._last_refused: Build | None = None
        self._bench: Workbench | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._stopping: set[asyncio.Task[None]] = set()

    async def grade(
        self,
        sources: Sources,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        need_binary: bool = False,
        timed: Stopwatch | None = None,
    ) -> Build:
        """Sources that were just graded are answered from memory, unless you `need_binary`."""
        timed = timed or Stopwatch()
        digest = await asyncio.to_thread(sources.digest)
        if self._last_refused and self._last_refused.source_hash == digest:
            build = self._last_refused
        elif not need_binary and (score := await asyncio.to_thread(self._memory.recall, digest)):
            build = Build(Status.SCORED, score)
        else:
            build = await self._in_turn(sources, digest, timeout, timed)
        build = replace(build, source_hash=digest, seconds=timed.read())
        if build.status in (Status.COMPILE_ERROR, Status.POLICY_VIOLATION):
            self._last_refused = build
        return build

    async def aclose(self) -> None:
        self._drop_bench()
        if self._stopping:
            await asyncio.wait(self._stopping)

    async def _in_turn(
        self, sources: Sources, digest: str, timeout: float, timed: Stopwatch
    ) -> Build:
        if self._idle:
            self._idle.cancel()
        with timed("queue"):
            await self._arena.queue.acquire()
        try:
            return await self._with_retry(sources, digest, timeout, timed)
        finally:
            self._arena.queue.release()
            idle_seconds = self._arena.settings.idle_seconds
            self._idle = asyncio.get_running_loop().call_later(idle_seconds, self._drop_bench)

    async def _with_retry(
        self, sources: Sources, digest: str, timeout: float, timed: Stopwatch
    ) -> Build:
        for _ in range(_ATTEMPTS):
            limit = asyncio.timeout(None)
            try:
                with timed("sandbox"):
                    bench = await self._ready_bench()
                async with limit:
                    limit.reschedule(asyncio.get_running_loop().time() + timeout)
                    return await self._build_and_run(bench, sources, digest, timed)
            except Unscorable as stalled:
                return Build(Status.TIMED_OUT, message=str(stalled))
            except Tampered as tampered:
                self._drop_bench()
                return Build(Status.INTEGRITY_VIOLATION, violations=(tampered.violation,))
            except Exception as error:
                self._drop_bench()
                if limit.expired():
                    message = f"The build and run took more than timeout_s, {timeout:g} s."
                    return Build(Status.TIMED_OUT, message=message)
                fault = f"{type(error).__name__}: {error}"
                logger.warning("grading failed: %s", fault)
                logger.debug("grading failed here", exc_info=True)
        return Build(Status.INFRA_ERROR, message="The grader failed twice.", fault=fault)

    async def _build_and_run(
        self, bench: Workbench, sources: Sources, digest: str, timed: Stopwatch
    ) -> Build:
        was_warm = bench.warm
        outcome, binary = await bench.build(sources, timed)
        if binary is None:
            status = Status.POLICY_VIOLATION if outcome.violations else Status.COMPILE_ERROR
            return Build(status, None, outcome.violations, _bounded(outcome.errors or ""))
        hashes = (digest, await asyncio.to_thread(lambda: hashlib.sha256(binary).hexdigest()))
        score = await asyncio.to_thread(self._memory.recall, hashes[1]) or await bench.run(timed)
        score = self._memory.as_first_graded(score, *hashes)
        if score.finished and was_warm:
            bench.warm = False  # Only a clean build may finish an episode.
            return await self._build_and_run(bench, sources, digest, timed)
        await asyncio.to_thread(self._memory.keep, score, *hashes)
        return Build(Status.SCORED, score, binary=binary)

    async def _ready_bench(self) -> Workbench:
        if self._bench is None:
            self._bench = Workbench(self._arena, self._secrets)
            await self._bench.start()
        return self._bench

    def _drop_bench(self) -> None:
        if self._idle:
            self._idle.cancel()
        if self._bench:
            # In a task of its own, so that a cancelled caller cannot leave it half stopped.
            stopping = asyncio.create_task(self._bench.sandbox.stop())
            self._stopping.add(stopping)
            stopping.add_done_callback(self._stopping.discard)
            self._bench = None


def _bounded(errors: str) -> str:
    if len(errors) <= _MAX_COMPILER_CHARACTERS:
        return errors.strip()
    tail = _MAX_COMPILER_CHARACTERS // 16
    head = errors[: _MAX_COMPILER_CHARACTERS - tail]
    return f"{head}\n[cut: run `cargo build` to see the rest]\n{errors[-tail:].strip()}"
