"""One value under one declared type, as SQLite's own runner prints it."""

import re
from collections.abc import Callable
from decimal import Decimal

from sltsemantics._reals import real_to_text, text_to_real, three_places

Value = int | float | str | bytes | None

_INT64_MIN, _INT64_MAX = -(2**63), 2**63 - 1
_PRINTABLE = bytes(byte if 0x20 <= byte <= 0x7E else ord("@") for byte in range(256))
# Twenty digits already overflow, so the rest need not be read.
_INTEGER_PREFIX = re.compile(rb"\s*+([+-]?)0*+(\d{0,20})")


def render_value(value: Value, column_type: str) -> bytes:
    """Render a value as `I`, `R` or `T`. Any other letter renders as `T`."""
    return renderer(column_type)(value)


def renderer(column_type: str) -> Callable[[Value], bytes]:
    """The function that renders values of a declared type."""
    return _as_integer if column_type == "I" else _as_real if column_type == "R" else _as_text


def _stored(value: Value) -> int | float | bytes | None:
    """The value as SQLite would hold it."""
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    if isinstance(value, int) and not _INT64_MIN <= value <= _INT64_MAX:
        return float(Decimal(value))  # Unlike float(value), this overflows to infinity.
    return None if value != value else value


def _as_integer(value: Value) -> bytes:
    if type(value) is int and -(2**31) <= value < 2**31:
        return b"%d" % value
    if (value := _stored(value)) is None:
        return b"NULL"
    if isinstance(value, bytes):
        prefix = _INTEGER_PREFIX.match(value)
        value = int(prefix[1] + b"0" + prefix[2]) if prefix else 0
    # The runner reads a C int: the low 32 bits of the value clamped to 64.
    clamped = int(max(_INT64_MIN, min(value, _INT64_MAX)))
    return b"%d" % ((clamped + 2**31) % 2**32 - 2**31)


def _as_real(value: Value) -> bytes:
    if (value := _stored(value)) is None:
        return b"NULL"
    return three_places(text_to_real(value) if isinstance(value, bytes) else float(value))


def _as_text(value: Value) -> bytes:
    if (value := _stored(value)) is None:
        return b"NULL"
    if isinstance(value, bytes):
        # The runner reads a C string, which ends at a NUL.
        return value.partition(b"\0")[0].translate(_PRINTABLE) or b"(empty)"
    return real_to_text(value) if isinstance(value, float) else b"%d" % value
