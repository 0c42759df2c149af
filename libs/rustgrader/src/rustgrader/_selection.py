"""Which failures the agent asked to see."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from rewardcalc import Failure
from rustgrader._suite import Suite

_MAX_PATHS = 100


@dataclass(frozen=True)
class Selection:
    """The cases that `paths` names. It has no part in any score."""

    cases: frozenset[str] | None = None
    """`None` for all of them."""
    complaints: tuple[str, ...] = ()

    @classmethod
    def of(cls, suite: Suite, paths: Sequence[str]) -> Self:
        chosen: set[str] = set()
        complaints = (
            [f"Only the first {_MAX_PATHS} paths were used."] if len(paths) > _MAX_PATHS else []
        )
        for path in paths[:_MAX_PATHS]:
            prefix = _prefix(path, suite.mount)
            found = [
                c.id for c in suite.cases if c.id.lower().startswith(prefix) or c.group == prefix
            ]
            chosen.update(found)
            if not found and len(complaints) < 5:
                complaints.append(f"No case is under {path[:200]!r}. {_suggestion(suite, prefix)}")
        return cls(frozenset(chosen) or None, tuple(complaints))

    def filter(self, failures: Sequence[Failure]) -> Sequence[Failure]:
        return failures if self.cases is None else [f for f in failures if f.case in self.cases]


def _prefix(path: str, mount: str) -> str:
    path = path.strip().lower()
    if f"{path}/".startswith(f"{mount}/"):
        # Case ids start below the mount's folder of inputs, such as `train`.
        path = path.removeprefix(f"{mount}/").partition("/")[2] if path != mount else ""
    return "" if path == "." else path.removeprefix("./").lstrip("/")


def _suggestion(suite: Suite, prefix: str) -> str:
    known = {name for case in suite.cases for name in (case.group, case.id.partition(":")[0])}
    closest = difflib.get_close_matches(prefix[:200], known, n=1, cutoff=0)
    return f"Did you mean {closest[0]!r}?"
