"""From verdicts to credit: the held-out cap first, then guessable cases in proportion."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from rewardcalc._cap import Slack, held_out_cap
from rewardcalc._score import Case, Failure, GroupScore, Score, Tally

_Cell = tuple[str, str]
"""A group and a pool."""


def proportional_credit(guessable: Tally, rate: Fraction) -> int:
    """Credit for guessable cases, given the credited rate of the cases beside them."""
    return min(guessable.passed, math.ceil(rate * guessable.total))


class Rubric:
    """The cases of a corpus and the rule that credits them."""

    def __init__(self, cases: Sequence[Case], slack: Slack) -> None:
        self._slack = slack
        self._kinds = {case.id: (case.guessable, case.group, case.pool) for case in cases}
        if len(self._kinds) != len(cases):
            raise ValueError("two cases have the same id")
        if all(case.guessable for case in cases):
            raise ValueError("a corpus needs at least one case that is not guessable")
        self._totals = Counter(self._kinds.values())

    def score(
        self,
        failures: Iterable[Failure],
        held_out: Mapping[str, Tally],
        *,
        notes: Iterable[str] = (),
        foreign_processes: Iterable[str] = (),
    ) -> Score:
        """Credit a build that failed `failures` and passed every other case.

        `held_out` gives each group's result on unseen cases. A group without one keeps the same
        share of its passes as the others together. With none at all, nothing is capped.
        """
        failures = tuple(failures)
        failed = Counter(self._kinds[case] for case in {failure.case for failure in failures})
        earned: dict[_Cell, Tally] = {}
        guessed: dict[_Cell, Tally] = {}
        for kind, total in self._totals.items():
            (guessed if kind[0] else earned)[kind[1:]] = Tally(total - failed[kind], total)

        earned_by_group = _by_group(earned.items())
        kept = self._cap(earned_by_group, held_out)
        passes = {group: tally.passed for group, tally in earned_by_group.items()}
        before = _pool_rates(earned, earned_by_group, passes)
        after = before if kept == passes else _pool_rates(earned, earned_by_group, kept)
        credited = Counter(kept) + _guessable_credit(guessed, before, after)
        groups = tuple(
            GroupScore(
                name,
                tally.passed,
                credited[name],
                tally.total,
                capped=earned_by_group[name].passed - kept[name] if name in kept else 0,
                held_out=held_out.get(name),
            )
            for name, tally in sorted(_by_group([*earned.items(), *guessed.items()]).items())
        )
        return Score(groups, failures, tuple(notes), tuple(foreign_processes))

    def _cap(self, earned: Mapping[str, Tally], held_out: Mapping[str, Tally]) -> dict[str, int]:
        kept = {
            group: min(tally.passed, held_out_cap(held_out[group], tally.total, self._slack))
            for group, tally in earned.items()
            if group in held_out
        }
        tested = Tally(sum(kept.values()), sum(earned[group].passed for group in kept))
        share = tested.rate if kept else Fraction(1)
        return {group: math.ceil(share * tally.passed) for group, tally in earned.items()} | kept


def _guessable_credit(
    guessed: Mapping[_Cell, Tally],
    before_cap: Mapping[str, Fraction],
    after_cap: Mapping[str, Fraction],
) -> Counter[str]:
    credited: Counter[str] = Counter()
    # Rounding up in each of a hundred pools would give back much of what a cap took.
    most: defaultdict[str, Fraction] = defaultdict(Fraction)
    for (group, pool), tally in guessed.items():
        path = next(path for path in _lineage(pool) if path in after_cap)
        before, after = before_cap[path], after_cap[path]
        credited[group] += proportional_credit(tally, after)
        if before:
            most[group] += math.ceil(before * tally.total) * after / before
    return Counter(
        {group: min(credit, math.ceil(most[group])) for group, credit in credited.items()}
    )


def _by_group(cells: Iterable[tuple[_Cell, Tally]]) -> dict[str, Tally]:
    sums: dict[str, Tally] = {}
    for (group, _), tally in cells:
        passed, total = sums.get(group, (0, 0))
        sums[group] = Tally(passed + tally.passed, total + tally.total)
    return sums


def _pool_rates(
    earned: Mapping[_Cell, Tally], by_group: Mapping[str, Tally], kept: Mapping[str, int]
) -> dict[str, Fraction]:
    """The share of `kept` passes in each pool, and in each directory above one."""
    credited: defaultdict[str, Fraction] = defaultdict(Fraction)
    totals: Counter[str] = Counter()
    for (group, pool), tally in earned.items():
        passes = tally.passed * Tally(kept[group], by_group[group].passed).rate
        for path in _lineage(pool):
            credited[path] += passes
            totals[path] += tally.total
    return {path: credited[path] / total for path, total in totals.items()}


def _lineage(pool: str) -> Iterator[str]:
    while pool:
        yield pool
        pool = pool.rpartition("/")[0]
    yield ""
