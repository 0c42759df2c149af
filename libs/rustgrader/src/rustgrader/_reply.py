"""The words that the agent reads. The wording is in `templates/`."""

import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rewardcalc import Failure, Ledger
from rustgrader._build import Build
from rustgrader._results import RESULTS_FOLDER, one_line
from rustgrader._selection import Selection
from rustgrader._task import Task

if TYPE_CHECKING:
    import jinja2

_NUMBER = re.compile(r"\d+")
_KINDS_SHOWN = 8


def prompt(task: Task) -> str:
    rules = _render("rules.md", policy=task.policy, results=RESULTS_FOLDER)
    return f"{task.prompt.strip()}\n\n{rules}"


def describe(
    build: Build,
    *,
    ledger: Ledger | None = None,
    change: int = 0,
    regressions: Sequence[Failure] = (),
    selection: Selection | None = None,
    warnings: Sequence[str] = (),
) -> str:
    """A build in a few dozen lines. With no `ledger`, it is described outside any episode."""
    selection = selection or Selection()
    listed = selection.filter(build.score.failures) if build.score else ()
    return _render(
        "reply.txt",
        build=build,
        score=build.score,
        ledger=ledger,
        change=change,
        regressions=regressions,
        kinds=_commonest(listed),
        listed=listed,
        narrowed=selection.cases is not None,
        warnings=(*selection.complaints, *warnings),
        results=RESULTS_FOLDER,
    )


def _commonest(failures: Sequence[Failure]) -> list[list[Failure]]:
    """Failures whose reasons differ only in their numbers are of one kind."""
    kind_of = functools.cache(lambda reason: _NUMBER.sub("0", reason))
    kinds = defaultdict(list)
    for failure in failures:
        kinds[kind_of(failure.reason)].append(failure)
    return sorted(kinds.values(), key=len, reverse=True)[:_KINDS_SHOWN]


def _render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(**values).strip()


@functools.cache
def _templates() -> "jinja2.Environment":
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("rustgrader"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["n"] = "{:,}".format
    templates.filters["brief"] = lambda text, most=200: (
        one_line(text[:most]) + "..." * (len(text) > most)
    )
    return templates
