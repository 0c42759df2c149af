"""The SDK's server with one tool that does nothing."""

import socket

import uvicorn
from openreward.environments import Environment, Server, tool
from openreward.environments.types import JSONObject, TextBlock, ToolOutput


class Empty(Environment):
    @classmethod
    def list_splits(cls) -> list[str]:
        return ["train"]

    @classmethod
    def list_tasks(cls, split: str) -> list[JSONObject]:
        return [{}]

    def get_prompt(self) -> list[TextBlock]:
        return []

    @tool(concurrent=True)
    async def nothing(self) -> ToolOutput:
        return ToolOutput(blocks=[TextBlock(text="")])


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(Server([Empty]).app, log_level="warning")).run([listener])
