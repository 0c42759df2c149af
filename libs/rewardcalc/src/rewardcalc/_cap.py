"""The held-out cap: a group is credited little more than it earns on cases never shown."""

import math
from collections.abc import Callable
from fractions import Fraction

from rewardcalc._score import Tally

Slack = Callable[[Tally, int], Fraction]
"""From a group's held-out tally and its size, how far its pass rate may exceed the held-out one."""

_ROOT_SCALE = 10**9


def fixed_slack(share: Fraction) -> Slack:
    """The same slack for every group."""
    return lambda held_out, size: share


def sampling_slack(standard_errors: Fraction) -> Slack:
    """Slack of so many standard errors of the gap between the two pass rates."""

    def slack(held_out: Tally, size: int) -> Fraction:
        # Two passes and two failures are added (Agresti-Coull), as the plain estimate of the
        # error vanishes near 0% and 100%.
        rate = Fraction(held_out.passed + 2, held_out.total + 4)
        variance = rate * (1 - rate) * (Fraction(1, held_out.total) + Fraction(1, size))
        error = Fraction(math.isqrt(math.floor(variance * _ROOT_SCALE**2)), _ROOT_SCALE)
        return standard_errors * error

    return slack


def held_out_cap(held_out: Tally, size: int, slack: Slack) -> int:
    """The most that a group of `size` cases may be credited."""
    if not held_out.passed or not size:
        return 0
    return min(size, math.ceil((held_out.rate + slack(held_out, size)) * size))
