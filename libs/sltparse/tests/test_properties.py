"""Properties over generated files, well formed and nearly so."""

import random

import pytest

from sltparse import ParseError, format_records, parse_text
from sltparse._reader import Reader

# For each part of a record, its usual forms and then its odd ones.
CONDITIONS = (
    ["", "", "skipif a\n", "onlyif B # why: \nskipif c\n"],
    ["\n", "# note\n", "skipif\n", "skipif a\n\n", "connection c\n", "sleep 1s\n", " \n"],
)
HEADERS = (
    ["query I rowsort", "query I rowsort x1", "query I rowsort x2", "query T", "statement ok"],
    [
        *(f"query I rowsort {end}" for end in ("", "retry", "#", "#x", "a\tb", "a\xa0b", "x1 ")),
        *("query I x1", "query I nosort", "query I rowsort rowsort", "query I rowsort x1 #x1"),
        *("statement error", "query error", "statement count 1", "statement ok ", "system ok"),
        *("query I retry 1 backoff 1s", "let a", "halt", "Query I", "query  I  rowsort x1"),
    ],
)
ODD_LINES = [
    *("", " ", "\xa0", "#", "# note", "#x", " # kept", "----", "---- ", "----x", "X ", "1 "),
    *("statement ok", "query I", "query x", "skipif a", "a\tb", "A\n \nB", "1\n#\n2", "1 \n2"),
]
SQL = (["SELECT 1", "select 2", "SELECT a\n  FROM t"], ODD_LINES)
RESULTS = (
    ["", "\n----", "\n----\n1", "\n----\n1\n-2", "\n----\n9 values hashing to a", "\n----\na b\nc"],
    [f"\n----\n{line}" for line in ODD_LINES] + [f"\n{line}" for line in ODD_LINES],
)
ENDS = (["\n\n"], ["\n", "\n\n\n", "\n \n", " \n\n", "\t\n\n"])


def files(count):
    rng = random.Random(0)
    for _ in range(count):
        # Few heads in a file, so that they repeat and take the fast path.
        heads = [part(rng, CONDITIONS, 0.1) + part(rng, HEADERS, 0.2) for _ in range(3)]
        text = ""
        for head in rng.choices(heads, k=12):
            results = part(rng, RESULTS, 0.1) if "query" in head or rng.random() < 0.03 else ""
            text += f"{head}\n{part(rng, SQL, 0.05)}{results}{part(rng, ENDS, 0.02)}"
        yield text.rstrip("\n")


def part(rng, forms, odds):
    return rng.choice(forms[rng.random() < odds])


def outcome(records):
    """The records with their types, then the error if there is one."""
    seen = []
    try:
        seen.extend((type(record), record) for record in records)
    except ParseError as error:
        seen.append(str(error))
    return seen


@pytest.mark.parametrize("name", ["a.test", "a.slt"])
def test_the_fast_path_agrees_with_the_general_reader(name):
    for text in files(2500):
        general = Reader(iter([]), name).read(text, 0)
        assert outcome(parse_text(text, name)) == outcome(general), text


@pytest.mark.parametrize("name", ["a.test", "a.slt"])
def test_line_ends_and_trailing_spaces_change_nothing(name):
    for text in files(500):
        clean = outcome(parse_text(text, name))
        assert outcome(parse_text(text.replace("\n", "\r\n"), name)) == clean, text
        if name == "a.test":
            assert outcome(parse_text(text.replace("\n", " \n"), name)) == clean, text


@pytest.mark.parametrize("name", ["a.test", "a.slt"])
def test_parse_print_parse_gives_the_same_records(name):
    checked = 0
    for text in files(500):
        try:
            records = [record._replace(line=0) for record in parse_text(text, name)]
        except ParseError:
            continue
        again = parse_text(format_records(records), name)
        assert outcome(record._replace(line=0) for record in again) == outcome(records), text
        checked += 1
    assert checked > 150


def test_repeated_heads_skip_the_general_reader(monkeypatch):
    handed_over = []
    read = Reader.read
    monkeypatch.setattr(Reader, "read", lambda *args: handed_over.append(args[2]) or read(*args))
    text = "".join(f"skipif a\nquery I rowsort n{n}\nSELECT {n}\n----\n{n}\n\n" for n in range(50))
    assert [query.label for query in parse_text(text)] == [f"n{n}" for n in range(50)]
    assert handed_over == [0]
