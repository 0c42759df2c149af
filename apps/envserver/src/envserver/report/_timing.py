"""Where the time went."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime

from envserver.report._history import History


def phases(seconds: Mapping[str, float]) -> list[tuple[str, float]]:
    """Parts of `total` that do not overlap, the longest first."""
    parts = dict(seconds)
    total = parts.pop("total", 0)
    parts["build"] = max(parts.get("build", 0) - parts.get("compiler", 0), 0)
    parts["other"] = max(total - sum(parts.values()), 0)
    return sorted(parts.items(), key=lambda part: -part[1])


def between_builds(episodes: Iterable[History]) -> float:
    """The agents' own seconds, from their first builds to their last."""
    seconds = 0.0
    for episode in episodes:
        with suppress(TypeError, ValueError):  # A time that cannot be read adds nothing.
            start, end = (datetime.fromisoformat(b.time) for b in (episode.first, episode.last))
            # A build is logged as it ends, so the first one lies before `start`.
            grading = sum(step.seconds for step in episode.steps[1:])
            seconds += max((end - start).total_seconds() - grading, 0)
    return seconds
