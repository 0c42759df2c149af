"""`run` for a backend that can only start bash in a container, and pass bytes to and fro."""

import asyncio
import contextlib
from abc import ABC, abstractmethod

from envsandbox._call import Call
from envsandbox._protocol import DEFAULT_MAX_BYTES, DEFAULT_TIMEOUT, Result, SandboxError, Spec

_GRACE_SECONDS = 10
_SLOWEST_BYTES_PER_SECOND = 1 << 20
_BROKEN = Result(
    125, b"", b"the command has no result: the sandbox is full, or its tools or shells are broken\n"
)


class ContainerSandbox(ABC):
    """The container enforces time-outs. Its root can break that, so there is a backstop here."""

    def __init__(self, spec: Spec, folder: str) -> None:
        self._spec = spec
        self._folder = folder

    @abstractmethod
    async def _exchange(self, call: Call, request: bytes, seconds: float) -> bytes:
        """Feed `request` to bash, once, and return what it printed, or as much as arrived."""

    @abstractmethod
    async def _execute(self, script: str) -> None:
        """Run a short, repeatable script. Raises `SandboxError` if the sandbox is gone."""

    async def run(
        self,
        command: str,
        *,
        stdin: bytes = b"",
        timeout: float = DEFAULT_TIMEOUT,
        max_bytes: int = DEFAULT_MAX_BYTES,
    ) -> Result:
        call = Call(self._folder, timeout, max_bytes)
        request = call.request(self._spec, command, stdin)
        transfer = (len(request) + max_bytes) / _SLOWEST_BYTES_PER_SECOND
        seconds = timeout + transfer + _GRACE_SECONDS
        try:
            async with asyncio.timeout(seconds):
                if result := call.result(await self._exchange(call, request, seconds)):
                    return result
            failure = _BROKEN
        except TimeoutError:
            failure = Result(124, b"", b"", timed_out=True)
        except asyncio.CancelledError:
            with contextlib.suppress(SandboxError):
                await asyncio.shield(self._cancel(call))
            raise
        await self._cancel(call)
        return failure

    async def _cancel(self, call: Call) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_GRACE_SECONDS):
                await self._execute(call.cancellation())
