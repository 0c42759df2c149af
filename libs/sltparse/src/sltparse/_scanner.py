"""The fast path: a paragraph whose head repeats one that the general reader has read.

A paragraph's head is its lines down to the header. A file has few distinct heads, labels
aside, so most records need a dictionary look-up and no parsing.
"""

import re
from collections.abc import Iterator

from sltparse._reader import Reader
from sltparse._records import Conditions, Query, Record, SortMode, Statement

# What a head says: its number of lines, conditions, types (None for `statement ok`) and sort.
_Head = tuple[int, Conditions, str | None, SortMode | None]

_HEAD = re.compile(r"(?:(?:skipif|onlyif) .*\n)*(?:query|statement) [^#\n]*$", re.MULTILINE)
# Lines that the general reader would keep as they are.
_LINE = r"(?!#|----|query |statement ).++(?<! )"
_PLAIN_LINES = re.compile(rf"{_LINE}(?:\n{_LINE})*")


def scan(text: str, name: str) -> Iterator[Record]:
    """Yield the records of text whose lines are separated by LF."""
    paragraphs = iter(text.split("\n\n"))
    reader = Reader(paragraphs, name)
    # The checks below look for trailing spaces only, so trailing tabs turn the fast path off.
    learning = "\t" not in text or not ("\t\n" in text or text.endswith("\t"))
    heads: dict[str, _Head] = {}
    labelled: dict[str, _Head] = {}
    plain = _PLAIN_LINES.fullmatch
    new = tuple.__new__  # Skips the Python-level constructor of a named tuple.
    line = 0
    label: str | None

    for paragraph in paragraphs:
        above, divider, expected = paragraph.partition("\n----\n")
        if not divider:
            above = paragraph.removesuffix("\n----")
        head, _, sql = above.rpartition("\n")
        label = None
        more_sql = 0
        if (known := heads.get(head)) is None:
            start, _, label = head.rpartition(" ")
            # An empty word and a comment both sort below "$".
            if label >= "$" and label != "retry" and label.isprintable():
                known = labelled.get(start)
            if known is None and (found := _HEAD.match(above)):
                head, sql, label = found[0], above[found.end() + 1 :], None
                known = heads.get(head)
                more_sql = sql.count("\n")

        # Text that starts with a capital or a digit is no comment, divider or header.
        if known and (("A" <= sql < "a" and sql[-1] != " " and not more_sql) or plain(sql)):
            height, conditions, types, sort = known
            if types is None:
                if above == paragraph:
                    line += height
                    yield new(Statement, (line, conditions, sql, None, None, None, None))
                    line += more_sql + 2
                    continue
            elif (
                (" " not in expected and "#" not in expected)
                or ("\n" not in expected and "0" <= expected < "a" and expected[-1] != " ")
                or plain(expected)
            ):
                line += height
                yield new(
                    Query, (line, conditions, sql, types, sort, label, expected, None, None, None)
                )
                if divider:
                    line += more_sql + expected.count("\n") + 4
                else:
                    line += more_sql + (2 if above == paragraph else 3)
                continue

        records = reader.read(paragraph, line)
        if learning and _HEAD.fullmatch(head):
            record = next(records)
            _learn(head, record, heads, labelled)
            yield record
        yield from records
        line = reader.line


def _learn(head: str, record: Record, heads: dict[str, _Head], labelled: dict[str, _Head]) -> None:
    """Note what a head says, unless the dialect or an expected error is involved."""
    height = len(record.conditions) + 1
    match record:
        case Statement(error=None, rows=None, retry=None):
            heads[head] = height, record.conditions, None, None
        case Query(error=None, retry=None, label=None):
            heads[head] = height, record.conditions, record.types, record.sort
        case Query(error=None, retry=None, sort=str()):
            start, _, label = head.rpartition(" ")
            if label == record.label and start.endswith(f" {record.sort}"):
                labelled[start] = height, record.conditions, record.types, record.sort
