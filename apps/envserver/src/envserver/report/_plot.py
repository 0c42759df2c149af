"""SVG path data for score against build, in a square of `SIZE` units."""

import statistics
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, groupby

from envserver.report._cohort import share
from envserver.report._history import Step
from rustgrader import Status

SIZE = 1000
_MOST_INTERVALS = 5
_MARK_SPACING = 4


def ticks(builds: int) -> range:
    """Round build numbers, from 0 to `builds` or a little beyond."""
    strides = (digit * 10**power for power in count() for digit in (1, 2, 5))
    stride = next(stride for stride in strides if stride * _MOST_INTERVALS >= builds)
    return range(0, max(builds, 1) + stride, stride)


def line(steps: Sequence[Step], builds: int, total: int, columns: int) -> str:
    """The score's path. Each column keeps its extremes, so no dip or peak is smoothed away."""
    kept = {steps[-1]}
    for _, column in groupby(steps, lambda step: int(share(step.build, builds) * columns)):
        by_score = sorted(column, key=lambda step: step.baseline)
        kept |= {by_score[0], by_score[-1]}
    return _path(((step.build, step.baseline) for step in sorted(kept)), builds, total)


def median(episodes: Sequence[Sequence[Step]], builds: int, total: int, columns: int) -> str:
    """The median score's path. An episode that has ended keeps its last score."""

    def score(steps: Sequence[Step], build: int) -> int:
        done = bisect_right(steps, build, key=lambda step: step.build)
        return steps[done - 1].baseline if done else 0

    longest = max(steps[-1].build for steps in episodes)
    samples = sorted({longest * column // columns for column in range(1, columns + 1)})
    medians = [(at, statistics.median(score(steps, at) for steps in episodes)) for at in samples]
    return _path(medians, builds, total)


def marks(steps: Iterable[Step], builds: int, total: int) -> dict[str, str]:
    """For each outcome but `scored`, a path of dots. Those that would overlap are drawn once."""
    dots: defaultdict[str, dict[int, Step]] = defaultdict(dict)
    for step in steps:
        if step.outcome != Status.SCORED:
            dots[step.outcome][int(share(step.build, builds) * SIZE / _MARK_SPACING)] = step
    return {
        outcome: "".join(
            f"M{_point(s.build, s.baseline, builds, total)}h0" for s in spaced.values()
        )
        for outcome, spaced in dots.items()
    }


def _path(scores: Iterable[tuple[int, float]], builds: int, total: int) -> str:
    return f"M0 {SIZE}" + "".join(f"L{_point(*pair, builds, total)}" for pair in scores)


def _point(build: int, score: float, builds: int, total: int) -> str:
    x, y = share(build, builds), 1 - share(score, total)
    return f"{x * SIZE:.0f} {y * SIZE:.0f}"
