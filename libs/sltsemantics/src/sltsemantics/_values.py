"""One value under one declared type, as SQLite's own runner prints it."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal

Value = int | float | str | bytes | None

INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1
_PRINTABLE = bytes(byte if 0x20 <= byte <= 0x7E else ord("@") for byte in range(256))
_INTEGER_PREFIX = re.compile(rb"\s*+([+-]?)0*+(\d{0,20})")
_REAL_PREFIX = re.compile(rb"\s*+([+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?)")


def render_value(value: Value, column_type: str) -> bytes:
    """Render a value as `I`, `R` or `T`. Any other letter renders as `T`."""
    if value is None or value != value:  # SQLite stores NaN as NULL.
        return b"NULL"
    if isinstance(value, str):
        value = value.encode(errors="surrogateescape")
    elif isinstance(value, int) and not INT64_MIN <= value <= INT64_MAX:
        value = float(Decimal(value))
    if column_type == "I":
        return b"%d" % ((_integer(value) + 2**31) % 2**32 - 2**31)
    if column_type == "R":
        return _three_places(_real(value))
    return _text(value).partition(b"\0")[0].translate(_PRINTABLE) or b"(empty)"


def _integer(value: int | float | bytes) -> int:
    if isinstance(value, bytes):
        prefix = _INTEGER_PREFIX.match(value)
        value = int(prefix[1] + b"0" + prefix[2]) if prefix else 0
    return int(max(INT64_MIN, min(value, INT64_MAX)))


def _real(value: int | float | bytes) -> float:
    if isinstance(value, bytes):
        prefix = _REAL_PREFIX.match(value)
        return float(prefix[1]) if prefix else 0.0
    return float(value)


def _text(value: int | float | bytes) -> bytes:
    if isinstance(value, float):
        return repr(value).encode()
    return value if isinstance(value, bytes) else b"%d" % value


def _three_places(real: float) -> bytes:
    if math.isinf(real):
        return b"Inf" if real > 0 else b"-Inf"
    return str(Decimal(real + 0.0).quantize(Decimal("0.001"), ROUND_HALF_UP, Context(400))).encode()
