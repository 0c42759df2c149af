"""Rows of SQL literals, as an engine prints them, to a table."""

import re

from sltsemantics._tables import render_rows
from sltsemantics._values import Value

_LITERAL = re.compile(
    rb"(?P<integer>[+-]?\d{1,19})"
    rb"|(?P<real>[+-]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?|inf(?:inity)?|nan))"
    rb"|'(?P<text>[^']*+(?:''[^']*+)*+)'"
    rb"|x'(?P<blob>(?:[0-9a-f]{2})*+)'"
    rb"|null",
    re.IGNORECASE,
)
_ESCAPE = re.compile(rb"\\[\\trn]")
_ESCAPED = {rb"\\": b"\\", rb"\t": b"\t", rb"\r": b"\r", rb"\n": b"\n"}


def render_literals(data: bytes, types: str) -> bytes:
    r"""Render lines of tab-separated SQL literals as a table. The last newline is optional.

    A cell is `NULL`, `42`, `1.5`, `'it''s'` or `X'0A'`, with backslash, tab, CR and newline
    written `\\`, `\t`, `\r` and `\n`. Any other cell, or a row of another width, raises
    `ValueError`.
    """
    lines = data.removesuffix(b"\n").split(b"\n") if data else []
    return render_rows((list(map(_value, line.split(b"\t"))) for line in lines), types)


def _value(cell: bytes) -> Value:
    literal = _LITERAL.fullmatch(cell)
    if not literal:
        raise ValueError(f"not a SQL literal: {cell[:60].decode(errors='replace')!r}")
    match literal.lastgroup:
        case "integer":
            return int(cell)
        case "real":
            return float(cell)
        case "text":
            return _ESCAPE.sub(lambda m: _ESCAPED[m[0]], literal["text"].replace(b"''", b"'"))
        case "blob":
            return bytes.fromhex(literal["blob"].decode())
    return None
