"""Floats to text and back, digit for digit as SQLite 3.55 converts them.

SQLite estimates 18 or 19 digits of a float and rounds those half up, where Python rounds the
exact value half to even. Both print 0.0625 exactly, but to three places they differ.
"""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cache

_NUMBER = re.compile(rb"\s*+([+-]?)(?:(?=\.?\d)(\d*)\.?(\d*)([eE][+-]?\d+)?|((?i:inf))\Z)")
_FULL_MANTISSA = (2**64 - 10) // 10
_BUFFER_BYTES = 199  # The runner prints a number into a buffer of 200, with a NUL.


def three_places(real: float) -> bytes:
    """SQLite's `%.3f`."""
    if 0 < abs(real) < 1e9 and abs(real * 1000 % 1 - 0.5) > 0.001:
        return b"%.3f" % real  # Far from a tie, every way of rounding agrees.
    if not real:
        return b"0.000"
    if math.isinf(real):
        return b"Inf" if real > 0 else b"-Inf"
    digits = _estimate(real)
    places = min(3, 15 - digits.adjusted())  # Digits past the 16th are printed as zeros.
    return f"{_rounded(digits, -places):.3f}".encode()[:_BUFFER_BYTES]


def real_to_text(real: float) -> bytes:
    """SQLite's `CAST(real AS TEXT)`."""
    if not real:
        return b"0.0"
    if math.isinf(real):
        return three_places(real)
    digits = _estimate(real)
    digits = _rounded(digits, digits.adjusted() + 1 - _precision(real, digits))
    fixed = -4 <= digits.adjusted() < 17
    mantissa, _, exponent = format(digits, "f" if fixed else "e").partition("e")
    whole, _, fraction = mantissa.partition(".")
    suffix = "" if fixed else f"e{int(exponent):+03d}"
    return f"{whole}.{fraction.rstrip('0') or '0'}{suffix}".encode()


def text_to_real(text: bytes) -> float:
    """SQLite's `CAST(text AS REAL)`: the value of the numeric prefix, or 0."""
    number = _NUMBER.match(text.partition(b"\0")[0])
    if not number:
        return 0.0
    sign, whole, fraction, exponent, infinity = number.groups(b"")
    if infinity:
        return float(sign + infinity)
    # Digits that do not fit a 64-bit mantissa count as zeros.
    digits = whole + fraction
    kept = len(digits) - len(digits.lstrip(b"0")) + 19
    kept += int(digits[kept - 19 : kept] or 0) < _FULL_MANTISSA
    digits = digits[:kept].ljust(len(whole), b"0")
    return float(sign + digits[: len(whole)] + b"." + digits[len(whole) :] + exponent)


def _precision(real: float, estimate: Decimal) -> int:
    """17 digits, or fewer if a run of nines or zeros can go without changing the float."""
    digits = "".join(map(str, estimate.as_tuple().digits))
    if digits[14:16] == "99":
        kept = digits[:14].rstrip("9")
        short = int(kept or 0) + 1
    elif digits[13:16] == "000" or estimate.adjusted() + 1 >= len(digits):
        kept = digits[:13].rstrip("0")
        short = int(kept)
    else:
        return 17
    same = float(f"{short}e{estimate.adjusted() + 1 - len(kept)}") == abs(real)
    return len(kept) + 1 if same else 17


def _estimate(real: float) -> Decimal:
    """The float's first 18 or 19 digits, from a product with a 64-bit power of ten."""
    fraction, exponent = math.frexp(abs(real))
    places = 17 - math.floor((exponent - 1) * math.log10(2))
    power, power_exponent = _power_of_ten(places)
    halves = int(fraction * 2**53) * power >> 52 - exponent - power_exponent
    return Decimal(f"{'-' if real < 0 else ''}{(halves + 1) // 2}e{-places}")


@cache
def _power_of_ten(n: int) -> tuple[int, int]:
    """The top 64 bits of 10**n, and the power of two that scales them."""
    exponent = math.floor(n * math.log2(10)) - 63
    return int(Fraction(10) ** n / Fraction(2) ** exponent), exponent


def _rounded(digits: Decimal, exponent: int) -> Decimal:
    return digits.quantize(Decimal(f"1e{exponent}"), ROUND_HALF_UP, Context(prec=20))
