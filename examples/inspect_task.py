"""An Inspect evaluation: `inspect eval inspect_task.py --model MODEL -T environment=NAME`."""

import os
from typing import Any

from inspect_ai import Task, task
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolResult
from inspect_openreward import (  # type: ignore[import-untyped]
    openreward_dataset,
    openreward_scorer,
    openreward_solver,
)
from openreward import OpenReward
from openreward.api.errors import ToolCallError


@task
def rust_environment(
    environment: str = "sqliterust", url: str = "http://127.0.0.1:8080", turns: int = 100
) -> Task:
    # The solver makes its own client, which goes to the hosted service unless both are set.
    os.environ["OPENREWARD_SESSION_URL"] = os.environ["OPENREWARD_API_URL"] = url
    served = OpenReward().environments.get(environment)
    return Task(
        # The scorer keeps the last reward, which on `eval` is the score from 0 to 1.
        dataset=openreward_dataset(served, "eval"),
        solver=openreward_solver(served, until_finished(turns)),
        scorer=openreward_scorer(),
    )


@solver
def until_finished(turns: int) -> Solver:
    """Inspect's own loop would play on after the episode has finished."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.tools = [forgiving(tool) for tool in state.tools]
        for _ in range(turns):
            state = await generate(state, tool_calls="single")
            if state.metadata.get("openreward_finished") or not state.output.message.tool_calls:
                break
        return state

    return solve


def forgiving(tool: Tool) -> Tool:
    """Tell the model of a call that the server refuses, which would otherwise fail the sample."""

    async def execute(**kwargs: Any) -> ToolResult:
        try:
            return await tool(**kwargs)
        except ToolCallError as mistake:
            raise ToolError(str(mistake)) from None

    about = ToolDef(tool)
    return ToolDef(execute, about.name, about.description, about.parameters).as_tool()
