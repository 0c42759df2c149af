"""Judge what a program did. The agent reads the verdict, so it never describes the answer."""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

from codecsuite._runner import Result

_STDERR_SHOWN = 200
_ABNORMAL = {
    "panic": "panicked",
    "signal": "killed by a signal",
    "timeout": "timed out",
    "flood": "wrote too much",
    "skipped": "not run, after too many time-outs",
}


class Miss(NamedTuple):
    """Why a call failed."""

    reason: str
    """Short, and equal for misses of one kind, so that they can be counted."""
    detail: str = ""


Judge = Callable[[Result], Miss | None]
"""Returns `None` for a pass."""


def digest(data: bytes) -> str:
    """The hash by which the runner reports output."""
    return hashlib.sha256(data).hexdigest()


def expect_exit(result: Result, code: int = 0) -> Miss | None:
    """Pass if the program exited with `code`."""
    if result.outcome != "exit":
        signal = f"signal {result.code}" if result.outcome == "signal" else ""
        return _explain(result, _ABNORMAL[result.outcome], signal)
    if result.code != code:
        return _explain(result, "wrong exit code", f"exit code {result.code}")
    return None


def expect_output(sha256: str, code: int = 0) -> Judge:
    """Pass if the program exited with `code`, and its stdout has this `digest`."""

    def judge(result: Result) -> Miss | None:
        if miss := expect_exit(result, code):
            return miss
        if result.sha256 != sha256:
            return Miss("wrong output", f"wrote {result.size} bytes")
        return None

    return judge


def expect_rejection(result: Result) -> Miss | None:
    """Pass if the program exited with a code other than 0, without a panic."""
    if result.outcome != "exit":
        return expect_exit(result)
    return None if result.code else Miss("accepted invalid input")


def expect_round_trip(sha256: str, target: int) -> Judge:
    """Pass if stdout is at most `target` bytes, and decompresses to data with this `digest`."""

    def find_miss(result: Result) -> Miss | None:
        if miss := expect_exit(result):
            return miss
        if result.decoded_sha256 is None:
            return Miss("output is not a valid stream", result.decode_error or "")
        if result.decoded_sha256 != sha256:
            return Miss("output does not decompress to the input")
        return Miss("output is over the target") if result.size > target else None

    def judge(result: Result) -> Miss | None:
        miss = find_miss(result)
        wrote = f"wrote {result.size} bytes, " if result.outcome == "exit" else ""
        return miss and Miss(miss.reason, _join(f"{wrote}target {target}", miss.detail))

    return judge


def _explain(result: Result, reason: str, detail: str) -> Miss:
    stderr = " ".join(result.stderr.split())[-_STDERR_SHOWN:]
    return Miss(reason, _join(detail, stderr and f"stderr: {stderr}"))


def _join(*parts: str) -> str:
    return "; ".join(filter(None, parts))
