"""What the server knows about a case, and how the answers half stores it."""

from pathlib import Path

import msgspec

from corpusdir import CorpusError

ENVIRONMENT = "inflaterust"
_FILE = "cases.json"
_FORMAT = 1


class Answer(msgspec.Struct, frozen=True):
    group: str
    mode: str
    sha256: str | None = None
    """Of the uncompressed data. A reject case has none."""
    target: int | None = None
    """The most bytes that an encode case may write."""


class Drawn(msgspec.Struct, frozen=True):
    stdin: bytes
    answers: list[Answer]
    """One for each group that the case counts towards, all of one mode."""


class _Stored(msgspec.Struct):
    format: int
    cases: dict[str, Answer]


def input_file(case: str) -> str:
    return f"{case}.in"


def write_answers(half: Path, cases: dict[str, Answer]) -> None:
    (half / _FILE).write_bytes(msgspec.json.format(msgspec.json.encode(_Stored(_FORMAT, cases))))


def read_answers(half: Path) -> dict[str, Answer]:
    try:
        stored = msgspec.json.decode((half / _FILE).read_bytes(), type=_Stored)
        if stored.format == _FORMAT:
            return stored.cases
    except (FileNotFoundError, msgspec.DecodeError):
        pass
    raise CorpusError(
        f"{half.parent} has no {ENVIRONMENT} answers of format {_FORMAT}: build the corpus again"
    )
