"""Across all files: which answers are guessable, and which spare queries are held out."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from sltsuite._answers import Answer, FileAnswers

_SHARED_BY_ONE_IN = 400
_MIN_SHARED = 3

_FRACTION = re.compile(rb"\.\d+$", re.MULTILINE)

Drawn = Mapping[str, Sequence[tuple[Answer, bytes]]]
"""By file, answers with their likenesses."""


def likeness(table: bytes, columns: int) -> bytes:
    """A key shared by answers that one reply can pass under different types and sort modes.

    The reply `2.5` is `2`, `2.500` or `2.5`, so numbers are cut to their whole part.
    """
    values = table.replace(b"\t", b"\n")
    if b"." in values:
        values = _FRACTION.sub(b"", values).replace(b"-0\n", b"0\n")
    return hashlib.sha256(b"\n".join([b"%d" % columns, *sorted(values.split(b"\n"))])).digest()


def settle(public: Drawn, spare: Drawn, family: Mapping[str, str]) -> list[FileAnswers]:
    """Mark the guessable public queries, and hold out the spares that are not guessable."""
    common = _common(public)
    public_sql = {answer.sql for answers in public.values() for answer, _ in answers}
    files = [
        FileAnswers(
            name,
            family[name],
            [a._replace(guessable=not a.reply or key in common) for a, key in answers],
            [
                a
                for a, key in spare[name]
                if a.reply and key not in common and a.sql not in public_sql
            ],
        )
        for name, answers in public.items()
    ]
    return [file._replace(held_out=_thinned(file.held_out, len(file.public))) for file in files]


def _common(public: Drawn) -> set[bytes]:
    """The likenesses of the answers that too many queries share."""
    shared = Counter(key for answers in public.values() for a, key in answers if a.reply)
    graded = sum(map(len, public.values()))
    limit = max(graded // _SHARED_BY_ONE_IN, _MIN_SHARED)
    common = {key for key, count in shared.items() if count > limit}
    # Guessable queries are credited at the rate of the others, so there must be others.
    return common if len(common) < len(shared) else set()


def _thinned(answers: list[Answer], most: int) -> list[Answer]:
    """At most `most`, evenly spaced, so that a file's fault budget hits both passes alike."""
    if len(answers) <= most:
        return answers
    return [answers[n * len(answers) // most] for n in range(most)]
