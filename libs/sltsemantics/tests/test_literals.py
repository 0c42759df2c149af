"""Rendering an engine's output in bulk."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sltsemantics import render_literals, render_rows

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
integers = st.none() | st.integers(-20, 20) | st.integers(-(2**33), 2**33)
values = integers | st.integers() | st.floats() | st.text("a1 '\\\t\r\nnté") | st.binary()


def literal(value):
    if isinstance(value, str):
        escapes = {"\\": r"\\", "\t": r"\t", "\r": r"\r", "\n": r"\n", "'": "''"}
        return f"'{value.translate(str.maketrans(escapes))}'"
    if isinstance(value, bytes):
        return f"X'{value.hex()}'"
    return "NULL" if value is None else repr(value)


def check(rows, types):
    data = "".join("\t".join(map(literal, row)) + "\n" for row in rows).encode()
    assert render_literals(data, types) == render_rows(rows, types)
    assert render_literals(data[:-1], types) == render_rows(rows, types)


@seeded
@given(st.lists(st.tuples(values, values), max_size=4), st.text("IRT?", min_size=2, max_size=2))
def test_literals_render_as_their_values_do(rows, types):
    check(rows, types)


@seeded
@given(st.lists(st.tuples(integers, integers), max_size=4))
def test_the_integer_fast_path_agrees(rows):
    check(rows, "II")


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (b"007", b"7"),
        (b"00", b"0"),
        (b"-0", b"0"),
        (b"-01", b"-1"),
        (b"+1", b"1"),
        (b"null", b"NULL"),
        (b"1.", b"1"),
        (b"1e999", b"-1"),
        pytest.param(b"9" * 5000, b"-1", id="huge"),
    ],
)
def test_other_spellings_of_a_number(cell, text):
    assert render_literals(b"1\t" + cell, "II") == b"1\t" + text + b"\n"


@pytest.mark.parametrize(
    "cell",
    [
        b"",
        b"-",
        b"--1",
        b"1-1",
        b"-NULL",
        b"NULL1",
        b"NULLNULL",
        b"1_0",
        b" 1",
        b"1\r",
        b"word",
        b"'",
        b"'a'b'",
        b"X'0'",
        b"X'zz'",
        b"\xff",
    ],
)
def test_anything_else_is_refused(cell):
    with pytest.raises(ValueError, match="not a SQL literal"):
        render_literals(b"1\n" + cell + b"\n2\n", "I")


@pytest.mark.parametrize(
    ("data", "types"), [(b"1\t2\t3\n4\n", "II"), (b"1\n2\n", "II"), (b"1\t2\n", "I"), (b"1", "")]
)
def test_a_row_of_another_width_is_refused(data, types):
    with pytest.raises(ValueError, match="columns where the query declares"):
        render_literals(data, types)


def test_more_distinct_values_than_are_remembered():
    check([(str(n),) for n in range(70_000)], "T")
