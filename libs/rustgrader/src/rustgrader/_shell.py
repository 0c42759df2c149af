"""A sandbox in the shape that the SDK's toolsets call."""

from openreward.api.errors import TransportError
from openreward.api.sandboxes.types import RunResult

from envsandbox import Sandbox, SandboxError, download

_DEFAULT_SECONDS = 300
_MAX_SECONDS = 3600
_DEFAULT_BYTES = 50_000
_MAX_FILE_BYTES = 8 << 20


class Shell:
    """A lost sandbox is a `TransportError`, which toolsets pass on so that the episode ends."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    async def run(
        self,
        cmd: str,
        timeout: float | None = None,
        max_bytes: int | None = None,
        sanitise: bool = True,
    ) -> RunResult:
        try:
            result = await self._sandbox.run(
                f"exec 2>&1; {cmd}",
                timeout=min(timeout, _MAX_SECONDS) if timeout and timeout > 0 else _DEFAULT_SECONDS,
                max_bytes=max_bytes or _DEFAULT_BYTES,
            )
        except SandboxError as error:
            raise TransportError(str(error)) from error
        # A syntax error on the first line is reported before the redirection.
        output = (result.stdout + result.stderr).decode(errors="replace").removesuffix("\n")
        return RunResult(output, result.exit_code, result.truncated, result.timed_out)

    async def check_run(
        self, cmd: str, timeout: float | None = None, max_bytes: int | None = None
    ) -> str:
        result = await self.run(cmd, timeout, max_bytes)
        if result.return_code:
            # Not the command: for `write`, it holds the whole file.
            raise OSError(result.output or f"exit code {result.return_code}")
        return result.output

    async def download(self, path: str) -> bytes:
        try:
            return await download(self._sandbox, path, max_bytes=_MAX_FILE_BYTES)
        except SandboxError as error:
            raise TransportError(str(error)) from error
