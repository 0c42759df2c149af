"""One command as a request that a plain bash reads from stdin, and the reply that it prints."""

import re
import shlex
import uuid
from dataclasses import dataclass, field
from importlib import resources

from envsandbox._protocol import BASE_ENV, WORKSPACE, Result, Spec

_RUN, _KILL = (
    (resources.files("envsandbox") / name).read_text(encoding="utf-8")
    for name in ("run.sh", "kill.sh")
)
_FRAMING_BYTES = 256


@dataclass(frozen=True)
class Call:
    """The sandbox may be hostile, so nothing is assumed of its reply."""

    folder: str
    timeout: float
    max_bytes: int
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def path(self) -> str:
        """The call's files in the sandbox are this and a dot, then a suffix."""
        return f"{self.folder}/{self.token}"

    @property
    def max_reply_bytes(self) -> int:
        return 2 * self.max_bytes + _FRAMING_BYTES

    def request(self, spec: Spec, command: str, stdin: bytes) -> bytes:
        script = f"cd {WORKSPACE}; {command}".encode(errors="replace")
        environment = shlex.join(map("=".join, {**BASE_ENV, **spec.env}.items()))
        program = self._program(
            f"token={self.token} script_bytes={len(script)} stdin_bytes={len(stdin)}\n"
            f"kept_bytes={self.max_bytes + len(self._mark)} seconds={max(self.timeout, 1e-3):.3f}\n"
            f"environment=({environment})\nulimit -c 0\n{_RUN}"
        )
        return b"".join((program.encode(), script, stdin, f"{self.token}\n".encode()))

    def cancellation(self) -> str:
        """A script that ends the call, started or not, removes its files and prints a line."""
        return self._program(
            f"exec 2>/dev/null; mkdir -p {self.folder}\n"
            ': >"$call-cancelled"; kill_session; rm -rf "$call".*; echo'
        )

    def result(self, reply: bytes) -> Result | None:
        """`None` unless the reply is whole."""
        parts = reply.split(b"\2" + self.token.encode(), 3)
        status = len(parts) == 4 and re.fullmatch(rb"(\d{1,3}) ([01])", parts[0])
        if not status:
            return None
        (out, out_ended, _), (err, err_ended, _) = (
            part.partition(self._mark) for part in parts[1:3]
        )
        return Result(
            int(status[1]),
            out[: self.max_bytes],
            err[: self.max_bytes],
            timed_out=status[2] == b"1",
            truncated=not (out_ended and err_ended),
        )

    @property
    def _mark(self) -> bytes:
        return b"\1" + self.token.encode()

    def _program(self, body: str) -> str:
        # bash reads a whole group before it runs any of it, and not a byte more.
        return f"{{\nPATH=/usr/bin:/bin LC_ALL=C call={self.path}\n{_KILL}{body}\nexit\n}}\n"
