"""The result of grading one build."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from rewardcalc import Score
from rustpolicy import Violation

PHASES = ("snapshot", "queue", "sandbox", "integrity", "build", "compiler", "run", "score", "total")
"""What is timed. `compiler` is the part of `build` spent in cargo."""


class Status(StrEnum):
    SCORED = "scored"
    COMPILE_ERROR = "compile_error"
    POLICY_VIOLATION = "policy_violation"
    INTEGRITY_VIOLATION = "integrity_violation"
    TIMED_OUT = "timed_out"
    INFRA_ERROR = "infra_error"


@dataclass(frozen=True)
class Build:
    """`score` is set exactly when the status is `scored`. Otherwise the rest says why not."""

    status: Status
    score: Score | None = None
    violations: tuple[Violation, ...] = ()
    message: str = ""
    fault: str = ""
    """The cause of an `infra_error`, for the operator alone: it could quote a held-out case."""
    source_hash: str = ""
    seconds: Mapping[str, float] = field(default_factory=dict)
    binary: bytes | None = field(default=None, repr=False)
    """Set if it was just compiled, and passed the policy."""

    def summary(self, total: int) -> dict[str, Any]:
        """What `grade --json` prints, for a corpus of `total` cases. The agent may see it all."""
        score = self.score or Score((), ())
        return {
            "status": self.status.value,
            "passed": score.passed,
            "credited": score.credited,
            "total": total,
            "finished": bool(self.score and score.finished),
            "violations": [{"rule": str(v.rule), "detail": v.detail} for v in self.violations],
            "integrity_violations": list(score.foreign_processes),
            "message": self.message,
            "groups": [
                asdict(group) | {"held_out": group.held_out and group.held_out._asdict()}
                for group in score.groups
            ],
            "seconds": {phase: round(self.seconds.get(phase, 0.0), 3) for phase in PHASES},
            "source_hash": self.source_hash,
        }


class Stopwatch:
    """Adds up the time of each phase of one call."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._seconds = dict.fromkeys(PHASES, 0.0)

    @contextmanager
    def __call__(self, phase: str | None) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            if phase:
                self._seconds[phase] += time.monotonic() - started

    def read(self) -> dict[str, float]:
        return self._seconds | {"total": time.monotonic() - self._started}
