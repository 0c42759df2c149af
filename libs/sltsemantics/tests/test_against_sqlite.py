"""Differential runs against the conversions that SQLite's own runner calls."""

import ctypes
import math
import random
import struct

import pytest

from sltsemantics import render_value

apsw = pytest.importorskip("apsw")
pytestmark = pytest.mark.skipif(
    not apsw.sqlite_lib_version().startswith("3.55."),
    reason="the last digits of a float depend on SQLite's version",
)

PIECES = [*"0159.eE-+ \t\v\0xé", "Inf", "inity", "0" * 20, str(2**63 - 1)]
EDGES = [0.0, -0.0, math.inf, -math.inf, 5e-324, 2.0**63, -(2.0**63), 2**63 - 1, -(2**63), "", b""]


def digits(rng, most):
    return "".join(rng.choices("0123456789", k=rng.randint(0, most)))


def text(rng):
    return "".join(rng.choices(PIECES, k=rng.randint(0, 6)))


VALUES = {
    "edges": lambda rng: rng.choice(EDGES),
    "integers": lambda rng: rng.randrange(-(2**63), 2**63) >> rng.randrange(64),
    "any bits": lambda rng: struct.unpack("d", rng.randbytes(8))[0],
    "ratios": lambda rng: rng.randint(-9999, 9999) / rng.randint(1, 2000),
    "ties": lambda rng: float(f"{digits(rng, 14)}.{rng.randrange(1000):03}5"),
    "short decimals": lambda rng: float(f"-1{digits(rng, 16)}e{rng.randint(-25, 15)}"),
    "runs of nines": lambda rng: float(f"{'9' * 14}{digits(rng, 4)}e{rng.randint(-335, 300)}"),
    "text": text,
    "long numerals": lambda rng: f"{digits(rng, 25)}.{digits(rng, 25)}e{rng.randint(-20, 20)}",
    "blobs": lambda rng: text(rng).encode() + rng.randbytes(rng.randrange(2)),
}


def as_the_runner_prints(db, value):
    # printf reads its arguments through the conversions behind sqlite3_column_int and _double.
    sql = "SELECT printf('%d', ?1), printf('%.3f', ?1), CAST(CAST(?1 AS TEXT) AS BLOB)"
    integer, real, raw = db.execute(sql, (value,)).fetchone()
    if raw is None:
        return [b"NULL"] * 3
    c_string = ctypes.create_string_buffer(raw).value or b"(empty)"
    return [
        b"%d" % ctypes.c_int32(int(integer)).value,
        real.encode()[:199],
        bytes(byte if 32 <= byte < 127 else 64 for byte in c_string),
    ]


@pytest.mark.parametrize("kind", VALUES)
def test_values_render_as_in_sqlite(kind):
    rng = random.Random(kind)
    db = apsw.Connection(":memory:")
    for _ in range(2000):
        value = VALUES[kind](rng)
        assert [render_value(value, t) for t in "IRT"] == as_the_runner_prints(db, value), value
