"""A scripted agent that has only the tools that a model has."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from openreward.api.environments.client import AsyncEnvironmentsAPI, AsyncSession

from playtest._server import Server


@dataclass(frozen=True)
class Answer:
    text: str
    metadata: Mapping[str, Any]
    reward: float | None
    finished: bool


@dataclass
class Agent:
    session: AsyncSession
    rewards: list[float] = field(default_factory=list)
    """Every reward that reached the client."""

    async def call(self, tool: str, **arguments: Any) -> Answer:
        output = await self.session.call_tool(tool, arguments)
        if output.reward is not None:
            self.rewards.append(output.reward)
        text = "\n".join(getattr(block, "text", "") for block in output.blocks)
        return Answer(text, output.metadata or {}, output.reward, output.finished)

    async def bash(self, command: str) -> str:
        """The output of a command that must succeed."""
        answer = await self.call("bash", command=command)
        if answer.metadata.get("exit_code") != 0:
            raise RuntimeError(f"{command!r} failed: {answer.text}")
        return str(answer.metadata["output"])

    async def write(self, files: Mapping[str, str]) -> None:
        for path, content in files.items():
            answer = await self.call("write", file_path=path, content=content)
            if "error" in answer.metadata:
                raise RuntimeError(answer.text)

    async def run_tests(self, **arguments: Any) -> Answer:
        return await self.call("run_tests", **arguments)


@asynccontextmanager
async def play(
    server: Server, *, split: str = "train", api_key: str = "", **session: Any
) -> AsyncIterator[Agent]:
    """One episode. `session` is for the SDK: `toolset`, `secrets`, or a `task` of your own."""
    # With no platform URL, nothing but this server can be reached.
    async with AsyncEnvironmentsAPI(server.url, api_key) as client:
        environment = client.get(server.environment)
        task = session.pop("task", None) or (await environment.list_tasks(split))[0]
        async with environment.session(task=task, **session) as opened:
            yield Agent(opened)
