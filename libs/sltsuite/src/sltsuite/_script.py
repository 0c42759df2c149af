"""A file as SQLite would run it: conditions and includes resolved, the rest set aside."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, cast

from sltparse import (
    Control,
    ExpectedError,
    Include,
    Let,
    ParseError,
    Query,
    Record,
    SortMode,
    Statement,
    System,
    for_engine,
    parse_file,
)

MAX_INCLUDES = 1_000
MAX_FILE_BYTES = 64 << 20


class LeftOut(NamedTuple):
    """A record that is not in the corpus or, if `line` is 0, a whole file."""

    file: str
    line: int
    why: str
    detail: str = ""


def read_script(top: Path, path: Path, name: str) -> list[Record]:
    """The records that SQLite runs. `path` may include files under `top`. Raises `ParseError`.

    An included record has the line of its include.
    """
    records = _parsed(path, name)
    if Include in map(type, records):
        return list(for_engine(_expanded(records, top, path, name), "sqlite"))
    return list(for_engine(records, "sqlite"))


def plain_records(
    records: Iterable[Record], name: str, left_out: list[LeftOut]
) -> Iterator[Statement | Query]:
    """`records` in the original format. What that cannot say is added to `left_out`."""
    sort: SortMode = "nosort"
    for record in records:
        if isinstance(record, Statement | Query):
            if record.connection:
                left_out.append(LeftOut(name, record.line, "it needs a second connection"))
            elif isinstance(record, Statement):
                yield record
            elif record.error:
                yield Statement(record.line, (), record.sql, ExpectedError())
            else:
                yield record._replace(sort=record.sort or sort)
        elif isinstance(record, System | Let):
            kind = "a shell command" if isinstance(record, System) else "a `let`"
            left_out.append(LeftOut(name, record.line, f"it is {kind}"))
        elif isinstance(record, Control) and record.setting == "sortmode":
            sort = cast(SortMode, record.value)


def _expanded(records: list[Record], top: Path, path: Path, name: str) -> Iterator[Record]:
    included: list[Path] = []

    def include(record: Include, parents: tuple[Path, ...], line: int) -> Iterator[Record]:
        folder = parents[-1].parent
        pattern = os.path.normpath(Path(glob.escape(str(folder)), record.pattern))
        inside = Path(pattern).is_relative_to(glob.escape(str(top)))
        found = sorted(map(Path, glob.glob(pattern))) if inside else []  # noqa: PTH207
        found = [file for file in found if file.is_file() and file.resolve() == file]
        if not found:
            raise ParseError(name, line, f"no file in the source matches {record.pattern}")
        for file in found:
            included.append(file)
            if file in parents or len(included) > MAX_INCLUDES or len(parents) > 50:
                raise ParseError(name, line, f"including {record.pattern} never ends")
            for inner in _parsed(file, os.path.relpath(file, path.parent)):
                if isinstance(inner, Include):
                    yield from include(inner, (*parents, file), line)
                else:
                    yield inner._replace(line=line)

    for record in records:
        if type(record) is Include:
            yield from include(record, (path,), record.line)
        else:
            yield record


def _parsed(path: Path, name: str) -> list[Record]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ParseError(name, 1, f"the file is over {MAX_FILE_BYTES >> 20} MB; split it")
    try:
        return list(parse_file(path))
    except ParseError as error:
        # The message goes into the corpus, so it may not hold a path of this machine.
        raise ParseError(name, error.line, error.cause) from None
