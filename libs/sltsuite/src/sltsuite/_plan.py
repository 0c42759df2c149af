"""Sort files into families, and decide how many queries to draw from each file."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from string import digits
from typing import NamedTuple

from sltsuite._answers import FileAnswers

KEPT_WHOLE = "evidence"
HELD_OUT_SHARE = 4
"""One SQL text in this many is never public, in a family that holds queries back."""
MIN_HELD_OUT = 200
_HOLDS_BACK_FROM = 1_200
_SPARES_A_FAMILY = 800
_MAX_FAMILIES = 20


class Quota(NamedTuple):
    """The most queries to draw from a file: to grade in public, and as spares to hold out."""

    public: int
    spare: int


def families(names: Sequence[str]) -> dict[str, str]:
    """Each file's family: its first two folders, or fewer if that makes too many families."""
    paths = {name: PurePosixPath(name) for name in names}
    stems = {path.stem.rstrip(digits) for path in paths.values() if len(path.parts) == 1}
    top = (stems.pop() if len(stems) == 1 else "") or "main"
    for depth in (2, 1):
        found = {name: "/".join(path.parent.parts[:depth]) or top for name, path in paths.items()}
        if len(set(found.values())) <= _MAX_FAMILIES:
            return found
    return dict.fromkeys(names, "main")


def quotas(counts: Mapping[str, int], family: Mapping[str, str], queries: int) -> dict[str, Quota]:
    """Share `queries` among files that have `counts` of them.

    Half goes equally to families and half equally to files. What a file cannot use goes to the
    others.
    """
    whole = {name: count for name, count in counts.items() if name.startswith(f"{KEPT_WHOLE}/")}
    sampled = {name: count for name, count in counts.items() if name not in whole}
    files = Counter(family[name] for name in sampled)
    sizes = _by_family(sampled, family)
    holds_back = {name for name in sampled if sizes[family[name]] >= _HOLDS_BACK_FROM}
    available = {
        name: count - count // HELD_OUT_SHARE if name in holds_back else count
        for name, count in sampled.items()
    }
    weights = {name: 1 / (len(files) * files[family[name]]) + 1 / len(sampled) for name in sampled}
    level = _level(available, weights, max(queries - sum(whole.values()), queries // 2))
    public = {name: max(1, round(min(level * weights[name], queries))) for name in sampled}

    expected = {name: min(public[name], available[name]) for name in sampled}
    graded = _by_family(expected, family)
    spare = {
        name: math.ceil(expected[name] * min(1.5, _SPARES_A_FAMILY / graded[family[name]]))
        for name in holds_back
        if graded[family[name]] >= MIN_HELD_OUT
    }
    return {
        name: Quota(public.get(name, max(queries, counts[name])), spare.get(name, 0))
        for name in counts
    }


def top_ups(
    quota: Mapping[str, Quota], held_out: Mapping[str, int], family: Mapping[str, str]
) -> dict[str, Quota]:
    """Larger quotas for the files of families whose spares were mostly guessable."""
    sizes = _by_family(held_out, family)
    return {
        name: Quota(public, math.ceil(spare * 1.5 * MIN_HELD_OUT / sizes[family[name]]))
        for name, (public, spare) in quota.items()
        if spare and MIN_HELD_OUT // 10 <= sizes[family[name]] < MIN_HELD_OUT
    }


def without_small_samples(files: list[FileAnswers]) -> list[FileAnswers]:
    """`files`, with no held-out query in a family that has too few to measure a rate."""
    sizes = _by_family({f.name: len(f.held_out) for f in files}, {f.name: f.family for f in files})
    return [f if sizes[f.family] >= MIN_HELD_OUT else f._replace(held_out=[]) for f in files]


def _by_family(counts: Mapping[str, int], family: Mapping[str, str]) -> Counter[str]:
    sums: Counter[str] = Counter()
    for name, count in counts.items():
        sums[family[name]] += count
    return sums


def _level(available: Mapping[str, int], weights: Mapping[str, float], budget: int) -> float:
    """The draws for each unit of weight that spend `budget`, or infinity if nothing does."""
    weight = math.fsum(weights.values())
    for name in sorted(available, key=lambda name: available[name] / weights[name]):
        if available[name] / weights[name] > budget / weight:
            return budget / weight
        budget -= available[name]
        weight -= weights[name]
    return math.inf
