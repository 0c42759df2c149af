"""Which failures the agent asked to see."""

import difflib
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from rewardcalc import Failure
from rustgrader._suite import Suite

_MAX_PATHS = 100
_MAX_COMPLAINTS = 5


@dataclass(frozen=True)
class Selection:
    """The cases that `paths` names. It has no part in any score."""

    cases: frozenset[str] | None = None
    """`None` for all of them."""
    complaints: tuple[str, ...] = ()

    @classmethod
    def of(cls, suite: Suite, paths: Sequence[str]) -> Self:
        chosen: set[str] = set()
        complaints = [f"Only {_MAX_PATHS} paths were used."] if len(paths) > _MAX_PATHS else []
        for path in paths[:_MAX_PATHS]:
            found = _named(suite, path.strip().lower())
            chosen.update(found)
            if not found and len(complaints) < _MAX_COMPLAINTS:
                complaints.append(f"No case is under {path[:200]!r}. {_suggestion(suite, path)}")
        return cls(frozenset(chosen) or None, tuple(complaints))

    def filter(self, failures: Sequence[Failure]) -> Sequence[Failure]:
        return failures if self.cases is None else [f for f in failures if f.case in self.cases]


def _named(suite: Suite, path: str) -> list[str]:
    """The cases of a group, under a prefix of their ids, or under a path in the sandbox."""
    prefixes = ["" if path == "." else path.removeprefix("./")]
    if f"{path}/".startswith(f"{suite.mount}/"):
        inside = path.removeprefix(suite.mount).lstrip("/")
        prefixes = [inside, inside.partition("/")[2]]  # Ids may leave out a folder such as train/.
    for prefix in prefixes:
        whole = (prefix, posixpath.splitext(prefix)[0])
        found = [
            case.id
            for case in suite.cases
            if (name := case.id.lower()).startswith(prefix) or name in whole or case.group == prefix
        ]
        if found:
            return found
    return []


def _suggestion(suite: Suite, path: str) -> str:
    known = {name for case in suite.cases for name in (case.group, case.id.partition(":")[0])}
    return f"Did you mean {difflib.get_close_matches(path[-200:], known, n=1, cutoff=0)[0]!r}?"
