"""Rendering, sorting, hashing and comparing, on worked examples."""

import hashlib
import math

import pytest

from sltsemantics import format_expected, hash_table, matches, render_rows, render_value, sort_table


@pytest.mark.parametrize(
    ("value", "column_type", "text"),
    [
        *((None, kind, b"NULL") for kind in "IRT"),
        (math.nan, "R", b"NULL"),
        (4294967297, "I", b"1"),
        (2**31, "I", b"-2147483648"),
        (-2.4, "I", b"-2"),
        (1e300, "I", b"-1"),
        (-math.inf, "I", b"0"),
        (" -12.9e3 apples", "I", b"-12"),
        ("apples", "I", b"0"),
        (b"34", "I", b"34"),
        (0.0625, "R", b"0.063"),
        (1.0005, "R", b"1.000"),
        (-0.0, "R", b"0.000"),
        (-0.0001, "R", b"-0.000"),
        (2**63 - 1, "R", b"9223372036854776000.000"),
        (1e300, "R", b"1" + b"0" * 198),
        (10**400, "R", b"Inf"),
        ("1.5e1x", "R", b"15.000"),
        ("", "T", b"(empty)"),
        ("é\tx", "T", b"@@@x"),
        (b"a\xff\0b", "T", b"a@"),
        (49.47, "T", b"49.47"),
        (1 / 3, "T", b"0.33333333333333332"),
        (1e17, "T", b"1.0e+17"),
        (4294967297, "?", b"4294967297"),
    ],
    ids=lambda case: repr(case)[:24],
)
def test_a_value_is_rendered_by_its_declared_type(value, column_type, text):
    assert render_value(value, column_type) == text


def test_a_row_of_another_width_is_refused():
    with pytest.raises(ValueError, match="1 columns where the query declares 2"):
        render_rows([(1, 2), (3,)], "II")


def test_sorting_is_bytewise_and_column_by_column():
    table = render_rows([("a b", 1), ("a", 9), ("a", 10), ("Z", None)], "TI")
    assert sort_table(table, "nosort") == sort_table(table, None) == table
    assert sort_table(table, "rowsort") == b"Z\tNULL\na\t10\na\t9\na b\t1\n"
    assert sort_table(table, "valuesort") == b"1\n10\n9\nNULL\nZ\na\na\na b\n"
    with pytest.raises(ValueError, match="unknown sort mode"):
        sort_table(table, "shuffle")


def test_the_hash_covers_each_value_and_a_newline():
    digest = hashlib.md5(b"1\na\n2\nb\n").hexdigest()
    assert hash_table(b"1\ta\n2\tb\n") == f"4 values hashing to {digest}"


def test_the_threshold_is_eight_values_not_rows():
    eight, nine = render_rows([(1, 2)] * 4, "II"), render_rows([(1, 2, 3)] * 3, "III")
    assert format_expected(eight) == "\n".join("12" * 4)
    assert format_expected(eight, 7) == hash_table(eight)
    assert format_expected(nine) == hash_table(nine)
    assert format_expected(nine, 0) == "\n".join("123" * 3)


def test_an_empty_result():
    table = sort_table(render_rows([], "IT"), "rowsort")
    assert table == b""
    assert format_expected(table) == ""
    assert matches(table, "")
    assert not matches(table, "NULL")


TABLE = b"1\tred fox\n2\towl \n"


@pytest.mark.parametrize(
    ("expected", "rowwise", "verdict"),
    [
        ("1\nred fox\n2\nowl", None, True),
        ("1\nred  fox\n2\nowl", None, False),
        ("1\nred fox\n2", None, False),
        ("", None, False),
        ("1   red fox\n2\towl", None, True),
        ("2 owl\n1 red fox", None, False),
        ("1 red\nfox 2 owl", None, False),
        ("1 red fox\n2 owl", False, False),
        ("1\nred fox\n2\nowl", True, False),
        (hash_table(TABLE), None, True),
        (hash_table(TABLE).replace("4 values", "5 values"), None, False),
        (hash_table(TABLE.upper()), None, False),
    ],
)
def test_each_form_of_expectation(expected, rowwise, verdict):
    assert matches(TABLE, expected, rowwise=rowwise) is verdict
