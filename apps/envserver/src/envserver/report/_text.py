"""Numbers and evidence, as the page writes them."""

import re
from collections.abc import Iterable
from itertools import groupby

from rustgrader import LoggedBuild

_UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MOST_RANGES = 6
_HEADLINE_CHARACTERS = 160


def percent(share: float, digits: int = 1) -> str:
    """Only all is 100%, and only nothing is 0%."""
    least = 10**-digits
    value = min(max(share * 100, least), 100 - least) if 0 < share < 1 else share * 100
    return f"{round(value, digits):g}%"


def duration(seconds: float) -> str:
    for unit, size in (("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds * 1000:.0f} ms"


def ranges(numbers: Iterable[int]) -> str:
    """Such as `1-3, 7`."""
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    spans = [[number for _, number in run] for _, run in runs]
    shown = [f"{s[0]}\N{EN DASH}{s[-1]}" if s[1:] else f"{s[0]}" for s in spans[:_MOST_RANGES]]
    rest = sum(map(len, spans[_MOST_RANGES:]))
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")


def visible(text: str) -> str:
    """Spell out the characters that a browser would hide, or that reorder the text round them."""
    return _UNSEEN.sub(lambda unseen: ascii(unseen[0])[1:-1], text)


def headline(build: LoggedBuild) -> str:
    """The first line of a build's evidence."""
    capped = ", ".join(group.name for group in build.groups if group.capped)
    details = (violation.detail for violation in build.violations)
    texts = (*details, build.fault, build.message, capped, *build.integrity_violations)
    return next(filter(None, texts), "").strip()[:_HEADLINE_CHARACTERS].partition("\n")[0]
