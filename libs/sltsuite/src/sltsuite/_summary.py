"""Tell the operator what a corpus holds, and what was left out of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sltsuite._answers import LEFT_OUT_LIST, FileAnswers
from sltsuite._feedback import one_line
from sltsuite._plan import MIN_HELD_OUT
from sltsuite._script import LeftOut
from sltsuite._sift import Sifted


def summary(
    files: Sequence[FileAnswers], sifted: Sequence[Sifted], left_out: Sequence[LeftOut]
) -> list[str]:
    """A few short lines."""
    graded = [answer for file in files for answer in file.public]
    held_out = sum(len(file.held_out) for file in files)
    families = {file.family for file in files if file.public}
    uncapped = sorted(families - {file.family for file in files if file.held_out})
    lines = [
        f"Graded queries: {len(graded):,} of {sum(file.source_queries for file in sifted):,} in "
        f"the source ({sum(answer.guessable for answer in graded):,} guessable)",
        f"Statements: {sum(file.statements for file in sifted):,}",
        f"Files: {len(files):,}; families: {len(families)}",
        f"Held-out queries: {held_out:,}",
    ]
    if not held_out:
        lines.append(
            f"No family has {MIN_HELD_OUT} queries to hold out, so nothing caps an engine that "
            "memorises the answers"
        )
    elif uncapped:
        lines.append(one_line(f"Too small to hold queries out: {', '.join(uncapped)}"))
    if left_out:
        lines += [f"Left out {line}" for line in reasons(left_out)]
        lines.append(f"The full list is in answers/{LEFT_OUT_LIST}")
    return lines


def reasons(left_out: Sequence[LeftOut]) -> list[str]:
    """A count and an example for each reason: unreadable files first, then the commonest."""
    groups = defaultdict(list)
    for item in left_out:
        groups["record" if item.line else "file", item.why].append(item)
    ranked = sorted(
        groups.items(), key=lambda g: (bool(g[1][0].line or not g[1][0].detail), -len(g[1]))
    )
    return [
        one_line(f"{len(items):,} {kind}{'s' * (len(items) > 1)}: {why} ({_example(items[0])})")
        for (kind, why), items in ranked
    ]


def _example(item: LeftOut) -> str:
    return f"{item.file}:{item.line}" if item.line else item.detail or item.file


def left_out_table(left_out: Sequence[LeftOut]) -> Iterator[str]:
    """The lines of a TSV file."""
    yield "file\tline\twhy\tdetail\n"
    for file, line, why, detail in left_out:
        yield f"{file}\t{line or ''}\t{why}\t{one_line(detail)}\n"
