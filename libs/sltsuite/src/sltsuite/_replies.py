"""Replies: rows as the protocol's lines of SQL literals, and whether one is right."""

import hashlib
from collections.abc import Sequence
from itertools import chain

from sltsemantics import Value, render_literals, sort_table
from sltsuite._answers import Answer

_LONG_REPLY = 256
_ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\r": r"\r", "\n": r"\n", "'": "''"})


def encode(rows: Sequence[Sequence[Value]]) -> bytes:
    """The lines that an engine prints for `rows`."""
    if not rows:
        return b""
    width = len(rows[0])
    cells: list[Value] = list(chain.from_iterable(rows))
    for column in range(width):
        # Numbers print as their literals, so most columns need no Python step for each value.
        if not set(map(type, cells[column::width])) <= {int, float}:
            cells[column::width] = map(_literal, cells[column::width])
    return (("\t".join(["%s"] * width) + "\n") * len(rows) % tuple(cells)).encode()


def _literal(value: Value) -> str:
    if isinstance(value, str):
        return f"'{value.translate(_ESCAPES)}'"
    if isinstance(value, bytes):
        return f"X'{value.hex().upper()}'"
    return "NULL" if value is None else repr(value)


def width(reply: bytes) -> int:
    """The number of columns of a reply that has rows."""
    return reply.count(b"\t", 0, reply.index(b"\n")) + 1


def in_stored_order(reply: bytes, sort: str) -> bytes:
    """`reply` with its lines sorted, if their order is free."""
    if sort == "nosort":
        return reply
    # Not splitlines(), which would also break a line at a stray CR.
    lines = reply.split(b"\n")
    lines.pop()
    lines.sort()
    lines.append(b"")
    return b"\n".join(lines)


def table(reply: bytes, types: str, sort: str) -> bytes:
    """`reply`, rendered and sorted. Raises `ValueError` if it is malformed."""
    return sort_table(render_literals(reply, types), sort)


def is_right(reply: bytes, answer: Answer) -> bool:
    """Whether `reply` passes. One that is spelled like SQLite's own needs no rendering."""
    if reply == answer.reply:
        return True
    if reply.count(b"\n") != answer.reply.count(b"\n"):
        return False
    try:
        if len(reply) > _LONG_REPLY and not _first_row_fits(reply, answer):
            return False
        if len(reply) == len(answer.reply) and in_stored_order(reply, answer.sort) == answer.reply:
            return True
        return table(reply, answer.types, answer.sort) == answer.table
    except ValueError:
        return False


class Judge:
    """`is_right`, remembering the last long reply that passed each query.

    Between two builds most replies do not change, and hashing is far quicker than sorting.
    """

    def __init__(self) -> None:
        self._passed: dict[Answer, bytes] = {}

    def is_right(self, reply: bytes, answer: Answer) -> bool:
        if len(reply) <= _LONG_REPLY or reply == answer.reply:
            return is_right(reply, answer)
        digest = hashlib.sha256(reply).digest()
        if self._passed.get(answer) != digest:
            if not is_right(reply, answer):
                return False
            self._passed[answer] = digest
        return True


def _first_row_fits(reply: bytes, answer: Answer) -> bool:
    """A quick test that every right reply passes, and that spares sorting most wrong ones."""
    row = table(reply[: reply.index(b"\n") + 1], answer.types, answer.sort)
    # Under valuesort the row's values are lines of their own, and need not stay together.
    return row[: row.index(b"\n") + 1] in answer.table
