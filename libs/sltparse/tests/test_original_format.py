"""The format of SQLite's own suite."""

import pickle

import pytest

from sltparse import (
    Condition,
    ExpectedError,
    Halt,
    HashThreshold,
    ParseError,
    Query,
    Statement,
    for_engine,
    parse_file,
    parse_text,
)

TEXT = """\
hash-threshold 4

# A comment between records.
statement ok
CREATE TABLE pets(name TEXT,
  legs INTEGER)

statement error
DROP TABLE toys

skipif MySQL # no such cast
onlyif sqlite
query TI rowsort label-7
SELECT name, legs
# dropped
FROM pets
----
cat
#dropped too
4

onlyif mssql
halt

query I
SELECT 1 WHERE 0

query R valuesort
SELECT 2 WHERE 0
----

query T nosort
SELECT 'end'
----
end
"""
RECORDS = [
    HashThreshold(1, (), 4),
    Statement(4, (), "CREATE TABLE pets(name TEXT,\n  legs INTEGER)"),
    Statement(8, (), "DROP TABLE toys", ExpectedError()),
    Query(
        13,
        (Condition("skipif", "mysql"), Condition("onlyif", "sqlite")),
        "SELECT name, legs\nFROM pets",
        "TI",
        "rowsort",
        "label-7",
        "cat\n4",
    ),
    Halt(23, (Condition("onlyif", "mssql"),)),
    Query(25, (), "SELECT 1 WHERE 0", "I"),
    Query(28, (), "SELECT 2 WHERE 0", "R", "valuesort"),
    Query(32, (), "SELECT 'end'", "T", "nosort", expected="end"),
]
SAVED_AS = {
    "clean": TEXT,
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "bom": "\ufeff" + TEXT,
    "trailing spaces": TEXT.replace("\n", "  \n"),
    "trailing tabs": TEXT.replace("\n", "\t\r\n"),
    "lines of spaces": TEXT.replace("\n\n", "\n   \n"),
    "no last newline": TEXT.rstrip(),
    "extra last newlines": TEXT + "\n\n\n",
    "capitals": TEXT.replace("statement ok", "STATEMENT OK").replace("rowsort", "RowSort"),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_however_a_file_is_saved_it_has_the_same_records(tmp_path, saved_as):
    path = tmp_path / "pets.test"
    path.write_bytes(SAVED_AS[saved_as].encode())
    records = list(parse_file(path))
    assert records == RECORDS
    assert list(map(type, records)) == list(map(type, RECORDS))


@pytest.mark.parametrize("text", ["", "\n\n", "# only a comment", "\ufeff"])
def test_a_file_may_have_no_records(text):
    assert list(parse_text(text)) == []


def test_only_cr_and_lf_end_a_line():
    sql = "SELECT 'a\x0cb\u2028c\x85d'"
    records = parse_text(f"statement ok\n{sql}\n\nhalt")
    assert list(records) == [Statement(1, (), sql), Halt(4, ())]


@pytest.mark.parametrize(
    ("engine", "lines"),
    [
        ("SQLite", [1, 4, 8, 13, 25, 28, 32]),
        ("mysql", [1, 4, 8, 25, 28, 32]),
        ("postgresql", [1, 4, 8, 25, 28, 32]),
        ("MSSQL", [1, 4, 8]),
    ],
)
def test_conditions_and_halt_are_resolved_for_an_engine(engine, lines):
    assert [record.line for record in for_engine(parse_text(TEXT), engine)] == lines


def test_every_stacked_condition_must_hold():
    text = "onlyif a\nskipif a\nhalt\n\nskipif b\nskipif c\nhash-threshold 1\n\nhalt\n\nsleep 1s"
    assert [record.line for record in for_engine(parse_text(text), "a")] == [7]
    assert list(for_engine(parse_text(text), "c")) == []


@pytest.mark.parametrize("name", ["bad.test", "bad.slt"])
@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("statment ok\nSELECT 1", 1, "expected a record, found 'statment ok'"),
        ("statement ok\nA\n  \nqeury I\nB", 4, "found 'qeury I'"),
        ("statement fine\nSELECT 1", 1, "expected `statement ok|error|count N`"),
        ("statement ok", 1, "no SQL"),
        ("query I\n----\n1", 1, "no SQL"),
        ("query I rowsort label extra\nSELECT 1", 1, "unexpected 'extra'"),
        ("query I\nSELECT 1\n----\n1\n\n2", 6, "found '2'"),
        ("statement ok\nA\n----\n1", 3, "only a query or an expected error"),
        ("statement ok\nA\nstatement ok\nB", 3, "a blank line is missing"),
        ("query I\nA\n----\n1\nquery I rowsort\nB\n----\n2", 5, "a blank line is missing"),
        ("statement error\nA\n----\nno\n\nstatement ok\nB", 6, "a blank line is missing"),
        ("statement error no\nA\n----\nno", 3, "given twice"),
        ("skipif\nhalt", 1, "expected `skipif ENGINE`"),
        ("skipif a b\nhalt", 1, "expected `skipif ENGINE`"),
        ("onlyif a\n\n# nothing more", 1, "no record follows"),
        ("halt now", 1, "after `halt`"),
        ("hash-threshold -1", 1, "whole number"),
        pytest.param("hash-threshold " + "9" * 5000, 1, "whole number", id="huge number"),
        ("statement count many\nA", 1, "whole number"),
        ("statement ok retry 0 backoff 1s\nA", 1, "at least one attempt"),
        ("statement ok retry 2\nA", 1, "retry ATTEMPTS backoff DURATION"),
        ("sleep long", 1, "duration"),
        ("control sortmode random", 1, "nosort|rowsort|valuesort"),
        ("control colour on", 1, "sortmode|resultmode|substitution"),
        ("system error\nfalse", 1, "system ok"),
        ("let 1st\nSELECT 1", 1, "let NAME"),
    ],
)
def test_a_malformed_file_names_file_line_and_cause(name, text, line, cause):
    with pytest.raises(ParseError) as caught:
        list(parse_text("statement ok\nSELECT 0\n\n" + text, name))
    message = str(caught.value)
    assert message.startswith(f"{name}:{line + 3}: ")
    assert cause in message
    assert len(message) < 160


def test_a_line_of_spaces_ends_a_record():
    with pytest.raises(ParseError, match="4: expected a record"):
        list(parse_text("statement ok\nSELECT 1\n  \nFROM t", "a.test"))


def test_other_encodings_are_refused_with_the_line(tmp_path):
    path = tmp_path / "latin.test"
    path.write_bytes("statement ok\nSELECT 'café'\n".encode("latin-1"))
    with pytest.raises(ParseError, match=r"latin\.test:2: not UTF-8"):
        list(parse_file(path))


def test_an_error_survives_a_process_pool():
    error = pickle.loads(pickle.dumps(ParseError("a.test", 3, "why")))
    assert (error.file, error.line, error.cause) == ("a.test", 3, "why")
