"""Episodes whose scores can be compared: those of one task and corpus."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from envserver.report._history import History
from rustgrader import LoggedBuild


class Rates(NamedTuple):
    passed: float
    credited: float
    capped: bool


@dataclass(frozen=True)
class GroupRow:
    """One family or tier, in the last scored build of each episode that has one."""

    name: str
    total: int
    by_episode: dict[int, Rates] = field(default_factory=dict)

    @property
    def mean(self) -> Rates:
        passed, credited, capped = zip(*self.by_episode.values(), strict=True)
        return Rates(statistics.fmean(passed), statistics.fmean(credited), any(capped))


@dataclass(frozen=True)
class Cause:
    """A status or broken rule, and where it occurred."""

    outcome: str
    rule: str
    by_episode: Counter[int] = field(default_factory=Counter)

    @property
    def builds(self) -> int:
        return self.by_episode.total()


@dataclass(frozen=True)
class Cohort:
    episodes: dict[int, History]
    """By their number on the page, earliest first."""

    @property
    def example(self) -> LoggedBuild:
        return next(iter(self.episodes.values())).first

    @property
    def median_score(self) -> float:
        return statistics.median(episode.last.baseline for episode in self.episodes.values())

    def seconds(self) -> dict[str, float]:
        sums: defaultdict[str, float] = defaultdict(float)
        for episode in self.episodes.values():
            for phase, seconds in episode.seconds.items():
                sums[phase] += seconds
        return sums

    def groups(self) -> list[GroupRow]:
        rows: dict[str, GroupRow] = {}
        for number, episode in self.episodes.items():
            for group in episode.last_scored.groups if episode.last_scored else ():
                row = rows.setdefault(group.name, GroupRow(group.name, group.total))
                row.by_episode[number] = Rates(
                    share(group.passed, group.total),
                    share(group.credited, group.total),
                    bool(group.capped),
                )
        return list(rows.values())

    def causes(self) -> list[Cause]:
        """The commonest first. A build that broke two rules counts under each."""
        causes: dict[tuple[str, str], Cause] = {}
        for number, episode in self.episodes.items():
            for incident in episode.incidents:
                for rule in {violation.rule for violation in incident.example.violations} or {""}:
                    key = (incident.outcome, rule)
                    causes.setdefault(key, Cause(*key)).by_episode[number] += len(incident.builds)
        return sorted(causes.values(), key=lambda cause: (-cause.builds, cause.outcome, cause.rule))


def gather(builds: Iterable[LoggedBuild]) -> list[Cohort]:
    found: defaultdict[tuple[str, str, str], dict[str, History]] = defaultdict(dict)
    for build in builds:
        episodes = found[build.environment, build.task, build.corpus]
        if build.episode not in episodes:
            episodes[build.episode] = History(build)
        episodes[build.episode].add(build)
    cohorts, numbered = [], 0
    for _, episodes in sorted(found.items()):
        ordered = sorted(episodes.values(), key=lambda e: (e.first.time, e.first.episode))
        cohorts.append(Cohort(dict(enumerate(ordered, numbered + 1))))
        numbered += len(ordered)
    return cohorts


def share(part: float, whole: float) -> float:
    return min(max(part / whole, 0), 1) if whole else 0
