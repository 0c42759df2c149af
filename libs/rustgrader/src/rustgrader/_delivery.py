"""ASGI middleware that gets a tool's reply to the client whole, with the reward it is owed."""

import json
import re
from collections.abc import Iterator, Mapping

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rustgrader._environment import RustEnvironment

_PART = re.compile(rb"event: (chunk|end)\r?\ndata: (.*?)\r?\n\r?\n", re.DOTALL)
_CHUNK_CHARACTERS = 8192
"""At four bytes each, still half of the longest line that the client reads."""


class Delivery:
    """Collects the events that carry a reply, and sends them again."""

    def __init__(self, app: ASGIApp, live: Mapping[str, RustEnvironment]) -> None:
        self._app = app
        self._live = live

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        parts: list[bytes] = []

        async def resend(message: Message) -> None:
            if part := _PART.fullmatch(message.get("body", b"")):
                parts.append(part[2])
                if part[1] == b"chunk":
                    return
                reply = self._pay(b"".join(parts).decode())
                message = {**message, "body": "".join(_events(reply)).encode()}
            await send(message)

        await self._app(scope, receive, resend if scope.get("path", "").endswith("/call") else send)

    def _pay(self, reply: str) -> str:
        # Inside a string these quotes would be escaped, so only our own metadata matches.
        episode = re.search(r'"episode":"([\w-]+)"', reply)
        if episode is None or (environment := self._live.get(episode[1])) is None:
            return reply
        result = json.loads(reply)
        result["output"]["reward"] = environment.reward_on_delivery(result["output"])
        return json.dumps(result, separators=(",", ":"))


def _events(reply: str) -> Iterator[str]:
    for start in range(0, len(reply), _CHUNK_CHARACTERS):
        chunk = reply[start : start + _CHUNK_CHARACTERS]
        if chunk[0].isspace():
            # The client strips the start of each chunk. Compact JSON has spaces only in strings.
            chunk = f"\\u{ord(chunk[0]):04x}{chunk[1:]}"
        event = "chunk" if start + _CHUNK_CHARACTERS < len(reply) else "end"
        yield f"event: {event}\r\ndata: {chunk}\r\n\r\n"
