"""Write a corpus folder whole, or not at all."""

import fcntl
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from corpusdir._corpus import (
    FINGERPRINT_FILE,
    FORMAT,
    MANIFEST_FILE,
    CorpusError,
    digests,
    fingerprint,
)

Progress = Callable[[str, int, int], None]
"""Called with a step's name, how much of it is done, and its size (0 if unknown)."""


def no_progress(step: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


@dataclass(frozen=True)
class Draft:
    """The folders that a builder fills."""

    inputs: Path
    answers: Path
    scratch: Path
    """For downloads and unpacked archives. It is not part of the corpus."""
    about: dict[str, Any] = field(default_factory=dict)


@contextmanager
def drafting(out: Path, environment: str) -> Iterator[Draft]:
    """Yield a draft, and put it at `out` if the block ends without an exception.

    A corpus already at `out` is replaced. Anything else there is refused.
    """
    out = out.resolve()
    _refuse_to_overwrite(out)
    with _workshop(out) as work:
        new = work / "new"
        draft = Draft(new / "inputs", new / "answers", work / "scratch")
        for folder in (draft.inputs, draft.answers, draft.scratch):
            folder.mkdir(parents=True)
        yield draft
        _seal(draft, environment)
        _refuse_to_overwrite(out)
        if out.exists():
            out.rename(work / "old")
        new.rename(out)


def _refuse_to_overwrite(out: Path) -> None:
    if not out.exists():
        return
    names = {path.name for path in out.iterdir()} if out.is_dir() else {out.name}
    if names and not {MANIFEST_FILE} <= names <= {MANIFEST_FILE, "inputs", "answers"}:
        raise CorpusError(f"{out} holds something other than a corpus: choose a new folder")


@contextmanager
def _workshop(out: Path) -> Iterator[Path]:
    """A locked folder beside `out`. Its name is fixed, so what a killed build left is removed."""
    work = out.with_name(f".{out.name}.building")
    work.mkdir(parents=True, exist_ok=True)
    lock = os.open(work, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CorpusError(f"another process is building {out}") from None
        try:
            for leftover in work.iterdir():
                shutil.rmtree(leftover)
            yield work
        finally:
            shutil.rmtree(work, ignore_errors=True)
    finally:
        os.close(lock)


def _seal(draft: Draft, environment: str) -> None:
    manifest: dict[str, Any] = {
        "format": FORMAT,
        "environment": environment,
        "about": draft.about,
        "inputs": digests(draft.inputs),
        "answers": digests(draft.answers),
    }
    manifest["fingerprint"] = fingerprint(manifest)
    (draft.inputs / FINGERPRINT_FILE).write_text(f"{manifest['fingerprint']}\n")
    # A sandbox's user is not the builder's, whatever the umask says.
    for path in (draft.inputs, *draft.inputs.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    (draft.inputs.parent / MANIFEST_FILE).write_text(json.dumps(manifest, indent=1) + "\n")
