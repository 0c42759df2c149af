"""What a suite says about one build."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple


class Tally(NamedTuple):
    """How many cases passed, of how many."""

    passed: int
    total: int

    @property
    def rate(self) -> Fraction:
        return Fraction(self.passed, self.total) if self.total else Fraction(0)


@dataclass(frozen=True, slots=True)
class Case:
    """One graded case. The agent may read all of it but `guessable`."""

    id: str
    """A path, optionally with `:line`, such as `index/view/10/a.test:31`."""
    group: str
    """The family or tier that it is capped and reported with."""
    pool: str = ""
    """A path. Guessable cases are credited at the rate of the other cases of their pool."""
    guessable: bool = False
    """Whether a program could pass it without doing the work."""


class Failure(NamedTuple):
    """Why a case failed. The agent reads this, so it never describes the answer."""

    case: str
    reason: str
    """Short, and equal for failures of one kind, so that they can be counted."""
    detail: str = ""
    """What is particular to this case, such as its input."""


@dataclass(frozen=True, slots=True)
class GroupScore:
    """The credit of one family or tier."""

    name: str
    passed: int
    credited: int
    total: int
    capped: int = 0
    """Passes that the held-out cap took away."""
    held_out: Tally | None = None


@dataclass(frozen=True, slots=True)
class Score:
    """The verdicts and credit of one build. A case that has no failure passed."""

    groups: tuple[GroupScore, ...]
    failures: tuple[Failure, ...]
    notes: tuple[str, ...] = ()
    """What else the agent should know, most important first: crashes, failed statements."""
    foreign_processes: tuple[str, ...] = ()

    @property
    def passed(self) -> int:
        return sum(group.passed for group in self.groups)

    @property
    def credited(self) -> int:
        return sum(group.credited for group in self.groups)

    @property
    def total(self) -> int:
        return sum(group.total for group in self.groups)

    @property
    def finished(self) -> bool:
        return self.credited == self.total


class Unscorable(Exception):
    """The program stalled so often that the run was given up. The message is for the agent."""
