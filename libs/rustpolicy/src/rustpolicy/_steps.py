"""The exchange between a check and its caller: scripts out, their output in, an outcome."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from rustpolicy._policy import ToolError, Violation

_MAX_VIOLATIONS = 20
_MAX_DETAIL = 800
_CARGO_FAILED = 101


class Step(NamedTuple):
    """A script to run with bash, and its standard input."""

    script: str
    stdin: bytes = b""
    is_cargo: bool = False
    """Whether its time is the compiler's."""


class Output(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Outcome:
    """Exactly one of these is set."""

    binary: str | None = None
    """The path of a binary that may be run."""
    violations: tuple[Violation, ...] = ()
    errors: str | None = None
    """Why the crate does not compile."""


_T = TypeVar("_T")
Steps = Generator[Step, Output, _T]


def must(script: str, stdin: bytes = b"") -> Steps[str]:
    output = yield Step(script, stdin)
    if output.exit_code:
        raise ToolError(f"a build step failed: {output.stderr[-500:].strip()}")
    return output.stdout


def cargo(script: str) -> Steps[Output]:
    output = yield Step(script, is_cargo=True)
    if output.exit_code not in (0, _CARGO_FAILED):
        raise ToolError(f"cargo could not run: {output.stderr[-500:].strip()}")
    return output


def refuse(violations: Iterable[Violation]) -> Outcome:
    distinct = list(dict.fromkeys(violations))[:_MAX_VIOLATIONS]
    return Outcome(violations=tuple(Violation(v.rule, v.detail[:_MAX_DETAIL]) for v in distinct))
