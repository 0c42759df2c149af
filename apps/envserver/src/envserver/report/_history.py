"""What the page needs of one episode, gathered a build at a time."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rustgrader import LoggedBuild, Status

CAPPED = "capped"
FOREIGN_PROCESS = "foreign_process"


class Step(NamedTuple):
    """One build, without its groups and evidence."""

    build: int
    outcome: str
    """The status, or for a scored build, what was wrong with it."""
    baseline: int
    change: int
    seconds: float
    source_hash: str


@dataclass(frozen=True, slots=True)
class Incident:
    """A refusal or cap, and every build of the episode that had the same evidence."""

    outcome: str
    example: LoggedBuild
    builds: list[int] = field(default_factory=list)


class History:
    """Builds may be added in any order, and more than once. Read it after the last."""

    def __init__(self, build: LoggedBuild) -> None:
        self.first = self.last = build
        self.last_scored: LoggedBuild | None = None
        self.seconds: dict[str, float] = {}
        self._steps: dict[int, Step] = {}
        self._incidents: dict[Hashable, Incident] = {}

    def add(self, build: LoggedBuild) -> None:
        number, outcome = build.build, _outcome(build)
        if number in self._steps:
            return
        took = build.seconds.get("total", 0)
        self._steps[number] = Step(
            number, outcome, build.baseline, build.change, took, build.source_hash[:10]
        )
        for phase, seconds in build.seconds.items():
            self.seconds[phase] = self.seconds.get(phase, 0) + seconds
        if number < self.first.build:
            self.first = build
        if number > self.last.build:
            self.last = build
        if build.status == Status.SCORED and (
            self.last_scored is None or number > self.last_scored.build
        ):
            self.last_scored = build
        if outcome != Status.SCORED:
            incident = self._incidents.setdefault(_evidence(build), Incident(outcome, build))
            incident.builds.append(number)

    @cached_property
    def steps(self) -> list[Step]:
        return sorted(self._steps.values())

    @cached_property
    def outcomes(self) -> Counter[str]:
        return Counter(step.outcome for step in self.steps)

    @property
    def incidents(self) -> list[Incident]:
        return sorted(self._incidents.values(), key=lambda incident: min(incident.builds))

    @property
    def best(self) -> int:
        return max(step.baseline for step in self.steps)

    @property
    def unscored(self) -> int:
        return len(self.steps) - sum(
            self.outcomes[outcome] for outcome in (Status.SCORED, CAPPED, FOREIGN_PROCESS)
        )

    @property
    def missing(self) -> int:
        """How many builds before the last have no readable line."""
        return max(self.last.build - len(self.steps), 0)


def _outcome(build: LoggedBuild) -> str:
    if any(group.capped for group in build.groups):
        return CAPPED
    if build.status == Status.SCORED and build.integrity_violations:
        return FOREIGN_PROCESS
    return build.status


def _evidence(build: LoggedBuild) -> Hashable:
    return (
        build.status,
        build.message,
        build.fault,
        tuple(build.violations),
        tuple(build.integrity_violations),
        tuple(group for group in build.groups if group.capped),
    )
