"""The run log: a file of JSON lines for each episode, with a line for each build."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from rustpolicy import Violation

FORMAT = 1

logger = logging.getLogger("rustgrader")


class LoggedTally(msgspec.Struct, frozen=True):
    passed: int
    total: int


class LoggedGroup(msgspec.Struct, frozen=True):
    name: str
    passed: int
    credited: int
    total: int
    capped: int
    held_out: LoggedTally | None


class LoggedBuild(msgspec.Struct, frozen=True):
    """A build's summary, and its place in an episode."""

    format: int
    time: str
    environment: str
    task: str
    split: str
    corpus: str
    episode: str
    build: int
    change: int
    baseline: int
    """The episode's score after this build."""
    status: str
    passed: int
    credited: int
    total: int
    finished: bool
    violations: list[Violation]
    integrity_violations: list[str]
    message: str
    fault: str
    groups: list[LoggedGroup]
    seconds: dict[str, float]
    source_hash: str


class _Versioned(msgspec.Struct):
    format: int


class RunLogError(Exception):
    """A run log cannot be read. The message is one line for the operator."""


def append(runs: Path, entry: LoggedBuild) -> None:
    """A log that cannot be written costs a warning, never the reward."""
    try:
        runs.mkdir(parents=True, exist_ok=True)
        with (runs / f"{entry.episode}.jsonl").open("a+b") as log:
            torn = log.tell() and os.pread(log.fileno(), 1, log.tell() - 1) != b"\n"
            log.write(b"\n" * torn + msgspec.json.encode(entry) + b"\n")
    except OSError as error:
        logger.warning(
            "build %d of episode %s was not logged: %s", entry.build, entry.episode, error
        )


def read_runs(runs: Path) -> Iterator[LoggedBuild]:
    """Every build under the folder `runs`. A damaged line is skipped with a warning."""
    if not runs.is_dir():
        raise RunLogError(f"{runs} is not a folder of run logs")
    for path in sorted(runs.rglob("*.jsonl")):
        with path.open(encoding="utf-8-sig", errors="replace") as log:
            for number, line in enumerate(log, 1):
                if not line.strip():
                    continue
                try:
                    if (found := msgspec.json.decode(line, type=_Versioned).format) > FORMAT:
                        raise RunLogError(f"{path} has run log format {found}: upgrade to read it")
                    yield msgspec.json.decode(line, type=LoggedBuild)
                except msgspec.DecodeError as error:
                    logger.warning("%s:%d is damaged and was skipped: %s", path, number, error)
