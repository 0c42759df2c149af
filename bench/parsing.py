"""Reading the upstream files, and building a corpus from them."""

import re
import sys
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench.measure import relative, run, time_and_memory, timed
from sltparse import parse_file

_RECORD = re.compile(
    r"^((?:(?:skipif|onlyif) .*\n)*)((?:statement|query|halt|hash-threshold).*)\n((?:.+\n)*)",
    re.MULTILINE,
)


class Scanned(NamedTuple):
    line: int
    conditions: str
    header: str
    body: str


def bare_scan(path: Path) -> Iterator[Scanned]:
    text, line, position = path.read_text(), 1, 0
    for match in _RECORD.finditer(text):
        line += text.count("\n", position, position := match.start(2))
        yield Scanned(line, *match.groups())


def parsing_and_building(source: Path, scratch: Path) -> None:
    scanning = parsing = 0.0
    for path in sorted(source.rglob("*.test")):
        path.read_bytes()  # Neither pays for the disk.
        scanning += timed(partial(deque, bare_scan(path), 0))
        parsing += timed(lambda path=path: deque(parse_file(path), 0))  # type: ignore[misc]
    relative(
        "`sltparse.parse_file` over the archive",
        parsing,
        "a bare regex scan",
        scanning,
        "at most 1.25x",
    )
    options = ("--source", source, "--out", scratch / "built")
    build = (sys.executable, "-m", "envserver", "corpus", "build", "sqliterust", *options)
    building = timed(lambda: run(*build))
    # In a run of its own: the build keeps every core busy, so sampling would slow it.
    _, memory = time_and_memory(*build)
    what = f"`corpus build`, in {memory >> 20} MB"
    relative(what, building, "parsing once on one core", parsing, "at most 1.5x, under 1 GB")
