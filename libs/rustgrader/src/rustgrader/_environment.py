"""The OpenReward environment: the SDK's nine tools, `run_tests` and `progress`."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self
from weakref import WeakValueDictionary

from openreward.environments import Environment, tool
from openreward.environments.types import (
    JSONObject,
    RunToolOutput,
    RunToolSuccess,
    Split,
    TextBlock,
    ToolOutput,
)
from openreward.toolsets import CLIToolset
from pydantic import BaseModel, Field

from envsandbox import WORKSPACE
from rewardcalc import Ledger
from rustgrader._arena import Arena
from rustgrader._episode import Episode
from rustgrader._grader import DEFAULT_TIMEOUT
from rustgrader._reply import prompt
from rustgrader._shell import Shell

_MIN_TIMEOUT, _MAX_TIMEOUT = 60, 3600


class RunTestsParams(BaseModel):
    paths: list[str] | str | None = Field(
        default=None,
        description="Files or directory prefixes whose failures to list. Never changes the score.",
    )
    timeout_s: float | None = Field(
        default=DEFAULT_TIMEOUT,
        allow_inf_nan=False,
        description=f"Seconds for the build and run, clamped to {_MIN_TIMEOUT}-{_MAX_TIMEOUT}.",
    )

    @property
    def timeout(self) -> float:
        asked = DEFAULT_TIMEOUT if self.timeout_s is None else self.timeout_s
        return min(max(asked, _MIN_TIMEOUT), _MAX_TIMEOUT)


class RustEnvironment(Environment):
    """One episode of an arena's task. `for_arena` gives the class to serve."""

    arena: ClassVar[Arena]
    live: ClassVar[WeakValueDictionary[str, "RustEnvironment"]]
    """By episode id."""
    toolsets = (CLIToolset,)
    workspace_root = WORKSPACE

    @classmethod
    def for_arena(cls, arena: Arena) -> type[Self]:
        return type(arena.task.environment, (cls,), {"arena": arena, "live": WeakValueDictionary()})

    def __init__(self, task_spec: JSONObject, secrets: dict[str, str]) -> None:
        super().__init__(task_spec, secrets)
        # Clients write their own task_spec, so this is all that is read from it.
        self._pays_running_score = task_spec.get("split") == "eval"
        self.episode = Episode(self.arena, secrets, "eval" if self._pays_running_score else "train")
        self.sandbox = Shell(self.episode.sandbox)
        self._paid = Ledger()
        self._receipts: dict[int, int] = {}
        self._finish_delivered = False
        self.live[self.episode.id] = self

    @classmethod
    def list_splits(cls) -> Sequence[Split]:
        return [Split(name="train", type="train"), Split(name="eval", type="test")]

    @classmethod
    def list_tasks(cls, split: str) -> Sequence[JSONObject]:
        return [{"id": cls.arena.task.id, "split": split}]

    def get_prompt(self) -> Sequence[TextBlock]:
        return [TextBlock(text=prompt(self.arena.task))]

    async def setup(self) -> None:
        await self.episode.start()

    async def teardown(self) -> None:
        await asyncio.shield(self.episode.aclose())

    @tool
    async def run_tests(self, params: RunTestsParams) -> ToolOutput:
        """Build the crate in /workspace, grade every case, and pay the change in score."""
        paths = [params.paths] if isinstance(params.paths, str) else params.paths or []
        reply = await self.episode.run_tests(paths, params.timeout)
        summary = reply.summary
        return ToolOutput(
            blocks=[TextBlock(text=reply.text)],
            metadata=summary,
            reward=summary["baseline"] / summary["total"]
            if self._pays_running_score
            else reply.change,
            finished=summary["finished"],
        )

    @tool(concurrent=True)
    async def progress(self) -> ToolOutput:
        """Show the current score and the cumulative reward, without building."""
        episode, total = self.episode, len(self.arena.task.suite.cases)
        ledger = episode.ledger
        return ToolOutput(
            blocks=[
                TextBlock(
                    text=f"Score and cumulative reward: {ledger.baseline:,} of {total:,} "
                    f"({episode.passed:,} passed; best {ledger.best:,}). "
                    f"Builds: {episode.builds}, of which {ledger.scored_builds} scored."
                )
            ],
            metadata={
                "passed": episode.passed,
                "credited": ledger.baseline,
                "total": total,
                "cumulative_reward": ledger.baseline,
                "builds": episode.builds,
            },
        )

    def reward_on_delivery(self, output: dict[str, Any]) -> float:
        """The reward of a `run_tests` reply that is now being sent to a connected client.

        It includes what earlier replies earned but nobody collected. A resent reply pays the same.
        """
        build, baseline = output["metadata"]["build"], output["metadata"]["baseline"]
        if build > next(reversed(self._receipts), 0):
            self._receipts[build] = self._paid.settle(baseline)
        if output["finished"]:
            self._episode_finished = self._finish_delivered = True
        return float(output["reward"] if self._pays_running_score else self._receipts.get(build, 0))

    async def _invoke_tool_fn(
        self, name: str, fn: Callable[..., Any], input: JSONObject, start: float
    ) -> RunToolOutput:
        """The SDK sends every tool through here, those of a client's chosen toolset too."""
        result = await super()._invoke_tool_fn(name, fn, input, start)
        # The SDK refuses every call once a tool has finished, collected or not.
        self._episode_finished = self._finish_delivered
        if name != "run_tests" and isinstance(result.root, RunToolSuccess):
            # Some toolsets pay 0.0, which erases the score for clients that keep the last reward.
            result.root.output.reward = None
        return result
