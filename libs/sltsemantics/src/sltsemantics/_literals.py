"""Rows of SQL literals, as an engine prints them, to a table."""

import re

from sltsemantics._tables import check_widths, join_columns
from sltsemantics._values import Value, renderer

_LITERAL = re.compile(
    rb"(?P<integer>[+-]?\d{1,19})"
    rb"|(?P<real>[+-]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?|inf(?:inity)?|nan))"
    rb"|'(?P<text>.*)'"
    rb"|x'(?P<blob>[0-9a-f]*+)'"
    rb"|null",
    re.IGNORECASE,
)
_ESCAPES = {rb"\t": b"\t", rb"\r": b"\r", rb"\n": b"\n"}
_CELL_BYTES = bytes(set(range(256)) - set(b"\t\n"))
_SHAPE = bytes.maketrans(b"23456789\t", b"11111111\n")
_EMPTY_OR_LEADING_ZERO = re.compile(rb"\n(?:\n|0[01])")
_REMEMBERED_CELLS = 2**16
_REMEMBERED_CELL_BYTES = 64


class _Rendered(dict[bytes, bytes]):
    """Literals and their renderings under one type. Results repeat a few values many times."""

    def __init__(self, column_type: str) -> None:
        self._render = renderer(column_type)

    def __missing__(self, cell: bytes) -> bytes:
        rendered = self._render(_value(cell))
        if len(cell) <= _REMEMBERED_CELL_BYTES:
            if len(self) >= _REMEMBERED_CELLS:
                self.clear()
            self[cell] = rendered
        return rendered


_RENDER = {column_type: _Rendered(column_type).__getitem__ for column_type in "IRT"}


def render_literals(data: bytes, types: str) -> bytes:
    r"""Render lines of tab-separated SQL literals as a table. The last newline is optional.

    A cell is `NULL`, `42`, `1.5`, `'it''s'` or `X'0A'`, with backslash, tab, CR and newline
    written `\\`, `\t`, `\r` and `\n`. Any other cell, or a row of another width, raises
    `ValueError`.
    """
    if not data:
        return b""
    data = data.removesuffix(b"\n")
    width = len(types)
    gaps = data.translate(None, _CELL_BYTES) + b"\n"
    row = b"\t" * (width - 1) + b"\n"
    if not width or gaps != row * (len(gaps) // width):
        check_widths((len(tabs) + 1 for tabs in gaps.splitlines()), types)
    if not types.strip("I") and _already_rendered(data):
        return data + b"\n"
    cells = data.replace(b"\t", b"\n").split(b"\n")
    return join_columns(
        [map(_RENDER.get(kind, _RENDER["T"]), cells[i::width]) for i, kind in enumerate(types)]
    )


def _already_rendered(data: bytes) -> bool:
    """Whether every cell is NULL or a plain integer of at most nine digits, as most cells are.

    A few passes over the bytes cost far less than splitting them into cells.
    """
    shape = b"\n%b\n" % data.translate(_SHAPE)
    if b"-" in shape:
        shape = shape.replace(b"\n-1", b"\n1")
    if b"N" in shape:  # Twice, because neighbours share a newline.
        shape = shape.replace(b"\nNULL\n", b"\n1\n").replace(b"\nNULL\n", b"\n1\n")
    if shape.translate(None, b"01\n") or _EMPTY_OR_LEADING_ZERO.search(shape):
        return False
    return b"1111111111" not in shape.replace(b"0", b"1")


def _value(cell: bytes) -> Value:
    if literal := _LITERAL.fullmatch(cell):
        match literal.lastgroup:
            case None:
                return None
            case "integer":
                return int(cell)
            case "real":
                return float(cell)
            case "text" if b"'" not in literal["text"].replace(b"''", b""):
                return _unescaped(literal["text"].replace(b"''", b"'"))
            case "blob" if len(literal["blob"]) % 2 == 0:
                return bytes.fromhex(literal["blob"].decode())
    raise ValueError(f"not a SQL literal: {cell[:60].decode(errors='replace')!r}")


def _unescaped(text: bytes) -> bytes:
    if b"\\" not in text:
        return text
    return re.sub(rb"\\[\\trn]", lambda escape: _ESCAPES.get(escape[0], b"\\"), text)
