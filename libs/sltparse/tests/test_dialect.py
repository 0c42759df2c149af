"""The sqllogictest-rs dialect."""

import pytest

from sltparse import (
    Condition,
    Control,
    ExpectedError,
    Halt,
    Include,
    Let,
    Query,
    Retry,
    Sleep,
    Statement,
    Subtest,
    System,
    format_records,
    parse_file,
    parse_text,
)

TWICE = Retry(2, "1m30s")
CASES = {
    "include parts/*.slt.part": [Include(1, (), "parts/*.slt.part")],
    "subtest joins\nsleep 500ms": [Subtest(1, (), "joins"), Sleep(2, (), "500ms")],
    "control sortmode rowsort": [Control(1, (), "sortmode", "rowsort")],
    "statement count 0\nA": [Statement(1, (), "A", rows=0)],
    "statement ok retry 2 backoff 1m30s\nA": [Statement(1, (), "A", retry=TWICE)],
    "statement error no  #1 .*\nA": [Statement(1, (), "A", ExpectedError("regex", "no #1 .*"))],
    "statement error (42P01)\nA": [Statement(1, (), "A", ExpectedError("sqlstate", "42P01"))],
    "statement error\nA\n----\n\n\nhalt": [
        Statement(1, (), "A", ExpectedError("exact", "")),
        Halt(6, ()),
    ],
    "query error retry 2 backoff 1m30s\nA\n----\nno\n\n# because\n  1: x\n\n\nhalt": [
        Query(1, (), "A", "", error=ExpectedError("exact", "no\n\n# because\n  1: x"), retry=TWICE),
        Halt(10, ()),
    ],
    "query\nA": [Query(1, (), "A", "")],
    "query ?B name retry 2 backoff 1m30s\nA\n----\n[1] true\n----": [
        Query(1, (), "A", "?B", None, "name", "[1] true\n----", retry=TWICE)
    ],
    "connection other\n\nstatement ok\nA\n\nstatement ok\nB": [
        Statement(3, (), "A", connection="other"),
        Statement(6, (), "B"),
    ],
    "connection default\nlet a, b\nA": [Let(2, (), "A", ("a", "b"))],
    "onlyif x\nsleep 1s\n\nsystem ok\n#!/bin/sh\nls": [
        Sleep(2, (), "1s"),
        System(4, (Condition("onlyif", "x"),), "#!/bin/sh\nls"),
    ],
    "system ok\ncat a.slt\n----\nstatement ok\n\nA": [
        System(1, (), "cat a.slt", "statement ok\n\nA")
    ],
    "statement ok\n\nA": [Statement(1, (), "A")],
    "query T\nSELECT a\n  \nFROM t\n----\n#ff0000\n# a comment\n \nred\n \nhalt": [
        Query(1, (), "SELECT a\nFROM t", "T", expected="#ff0000\nred"),
        Halt(11, ()),
    ],
}


def typed(records):
    return [(type(record), record) for record in records]


@pytest.mark.parametrize("line_end", ["\n", " \r\n"])
@pytest.mark.parametrize("text", CASES)
def test_a_record_is_read(text, line_end):
    assert typed(parse_text(text.replace("\n", line_end), "a.slt")) == typed(CASES[text])


def test_printed_records_parse_to_themselves():
    records = [record._replace(line=0) for case in CASES.values() for record in case]
    again = parse_text(format_records(records))
    assert typed(record._replace(line=0) for record in again) == typed(records)


def test_nothing_is_run_or_included(tmp_path):
    path = tmp_path / "a.slt"
    path.write_text(f"include a.slt\n\nsystem ok\ntouch {tmp_path}/ran\n")
    assert list(map(type, parse_file(path))) == [Include, System]
    assert list(tmp_path.iterdir()) == [path]
