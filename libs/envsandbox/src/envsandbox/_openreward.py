"""A sandbox hosted by OpenReward."""

import asyncio
import base64
import contextlib
import os
import re
import tempfile
from collections.abc import AsyncIterator, Mapping
from importlib import resources
from typing import get_args

from aiohttp import ClientResponseError
from openreward import AsyncOpenReward, AsyncSandboxesAPI, SandboxSettings
from openreward.api.sandboxes.types import FileTransferError, MachineSize

from envsandbox._call import Call
from envsandbox._container import ContainerSandbox
from envsandbox._protocol import WORKSPACE, SandboxError, Spec, read_options

_ONCE = (resources.files("envsandbox") / "once.sh").read_text(encoding="utf-8")
_IMMUTABLE = re.compile(r".+(:sha-[0-9a-f]{7,}|@sha256:[0-9a-f]{64})")
_INLINE_BYTES = 32 << 10
"""Up to this size, a request or reply travels in the command or its output, not as a file."""


class OpenRewardSandbox(ContainerSandbox):
    """The service ends a sandbox that its owner has stopped pinging."""

    def __init__(self, spec: Spec, secrets: Mapping[str, str]) -> None:
        super().__init__(spec, "/tmp/.envsandbox")
        self._settings = _settings(spec)
        self._key = secrets.get("api_key") or os.environ.get("OPENREWARD_API_KEY")
        self._hosted: AsyncSandboxesAPI | None = None
        self._stopping: asyncio.Task[None] | None = None
        self._waiting: set[asyncio.Timeout] = set()

    async def start(self) -> None:
        if not self._key:
            raise SandboxError(
                "the openreward sandbox needs a key: send api_key among the episode's secrets, "
                "or set OPENREWARD_API_KEY on the server"
            )
        self._hosted = AsyncOpenReward(api_key=self._key).sandbox(self._settings)
        async with self._service() as hosted:
            await hosted.start()
        await self._execute(f"mkdir -p {WORKSPACE}")

    async def stop(self) -> None:
        if self._hosted and not self._stopping:
            # The SDK closes its connections without waking the calls that read them.
            for waiting in self._waiting:
                waiting.reschedule(0)
            self._stopping = asyncio.create_task(self._hosted.stop())
        if self._stopping:
            await asyncio.shield(self._stopping)

    async def _exchange(self, call: Call, request: bytes, seconds: float) -> bytes:
        reply = b""
        async with self._service() as hosted:
            # A sandbox can refuse a file and yet be alive. If it is not, the next call says so.
            with contextlib.suppress(ClientResponseError, FileTransferError):
                reply = await _run_once(hosted, call, request, seconds)
        await self._execute(f"rm -f {call.path}.reply")
        return reply

    async def _execute(self, script: str) -> None:
        async with self._service() as hosted:
            await hosted.run(script)

    @contextlib.asynccontextmanager
    async def _service(self) -> AsyncIterator[AsyncSandboxesAPI]:
        if self._stopping or not self._hosted:
            raise SandboxError("the sandbox is not running")
        try:
            async with asyncio.timeout(None) as waiting:
                self._waiting.add(waiting)
                try:
                    yield self._hosted
                finally:
                    self._waiting.remove(waiting)
        except Exception as error:  # The SDK's errors have no common base.
            problem = " ".join(re.sub(r"\x1b\[.*?m|═", "", str(error)).split())[:300]
            raise SandboxError(f"OpenReward failed: {type(error).__name__}: {problem}") from error


def _settings(spec: Spec) -> SandboxSettings:
    options = read_options(spec, "openreward", environment="", size="4:8")
    if not _IMMUTABLE.fullmatch(spec.image or ""):
        raise SandboxError(
            f"the openreward sandbox needs an image with an immutable tag, NAME:sha-COMMIT or "
            f"NAME@sha256:DIGEST, as the service caches tags. It was given {spec.image or 'none'}"
        )
    if not options["environment"]:
        raise SandboxError("the openreward sandbox needs the option environment=OWNER/NAME")
    if options["size"] not in get_args(MachineSize):
        raise SandboxError(f"OpenReward's sizes are {', '.join(get_args(MachineSize))}")
    return SandboxSettings.model_validate(
        {
            "environment": options["environment"],
            "image": spec.image,
            "machine_size": options["size"],
            "block_network": True,
        }
    )


async def _run_once(hosted: AsyncSandboxesAPI, call: Call, request: bytes, seconds: float) -> bytes:
    inline = base64.b64encode(request).decode() if len(request) <= _INLINE_BYTES else ""
    if not inline:
        with tempfile.NamedTemporaryFile() as file:
            await asyncio.to_thread(file.write, request)
            file.flush()
            await hosted.upload_from(file.name, f"{call.path}.request")
    script = f"call={call.path} inline_bytes={_INLINE_BYTES} request={inline}\n{_ONCE}"
    printed = await hosted.run(script, seconds, max_bytes=2 * _INLINE_BYTES)
    return _whole(printed.output) or await hosted.download(
        f"{call.path}.reply", call.max_reply_bytes
    )


def _whole(printed: str) -> bytes | None:
    """The reply that follows its size, unless it was left out or the service cut it."""
    size, _, encoded = printed.partition("\n")
    with contextlib.suppress(ValueError):
        if len(reply := base64.b64decode(encoded)) == int(size):
            return reply
    return None
