"""Tables: rendered results as bytes, with a tab between values and a newline after each row.

A rendered value is printable ASCII and never empty, so a table needs no quoting, and it is
sorted, counted and hashed without a Python step for each value.
"""

import hashlib
import re
from collections.abc import Iterable, Sequence

from sltsemantics._values import Value, renderer

DEFAULT_HASH_THRESHOLD = 8

_HASH_LINE = re.compile(r"[0-9]+ values hashing to [0-9a-f]{32}")


def render_rows(rows: Iterable[Sequence[Value]], types: str) -> bytes:
    """Render rows of Python values as a table. Raises `ValueError` for a row of another width."""
    rows = list(rows)
    check_widths(map(len, rows), types)
    columns = zip(map(renderer, types), zip(*rows, strict=True), strict=False)
    return join_columns([map(render, column) for render, column in columns])


def check_widths(widths: Iterable[int], types: str) -> None:
    """Raise `ValueError` unless every row has one value for each declared type."""
    for width in widths:
        if width != len(types):
            raise ValueError(f"a row has {width} columns where the query declares {len(types)}")


def join_columns(columns: Sequence[Iterable[bytes]]) -> bytes:
    """Make a table from columns of rendered values."""
    rows = columns[0] if len(columns) == 1 else map(b"\t".join, zip(*columns, strict=True))
    return b"\n".join([*rows, b""])


def sort_table(table: bytes, mode: str | None) -> bytes:
    """Sort bytewise. `valuesort` leaves one value a row; `nosort` and None change nothing."""
    if mode == "valuesort":
        table = table.replace(b"\t", b"\n")
    elif mode in ("nosort", None):
        return table
    elif mode != "rowsort":
        raise ValueError(f"unknown sort mode {mode!r}")
    # A tab sorts below every printable byte, so whole rows order as their columns would.
    rows = table.splitlines()
    rows.sort()
    rows.append(b"")
    return b"\n".join(rows)


def hash_table(table: bytes) -> str:
    """The line `N values hashing to MD5`."""
    values = table.replace(b"\t", b"\n")
    count = values.count(b"\n")
    return f"{count} values hashing to {hashlib.md5(values, usedforsecurity=False).hexdigest()}"


def format_expected(table: bytes, threshold: int = DEFAULT_HASH_THRESHOLD) -> str:
    """What goes below `----`: a value a line, or the hash of more than `threshold` values.

    A threshold of 0 never hashes.
    """
    values = table.replace(b"\t", b"\n")
    return hash_table(values) if 0 < threshold < values.count(b"\n") else values[:-1].decode()


def matches(table: bytes, expected: str, *, rowwise: bool | None = None) -> bool:
    """Whether a sorted table is what the text below `----` expects.

    The text is a hash line, a value a line, or a row a line. Unless `rowwise` says which of the
    last two it is, the number of lines does. Values must be equal up to trailing spaces, and
    rows up to runs of white space.
    """
    if _HASH_LINE.fullmatch(expected.strip()):
        return hash_table(table) == expected.strip()
    lines = expected.encode(errors="surrogateescape").splitlines()
    values = table.replace(b"\t", b"\n").splitlines()
    if rowwise is None:
        rowwise = len(lines) != len(values)
    if rowwise:
        return list(map(bytes.split, lines)) == list(map(bytes.split, table.splitlines()))
    return list(map(bytes.rstrip, lines)) == list(map(bytes.rstrip, values))
