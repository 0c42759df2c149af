"""The starter source: sqllogictest files made from a seed, with SQLite's answers."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import cast

from sltparse import ExpectedError, Query, SortMode, Statement, format_record
from sltsemantics import format_expected
from sltsuite._oracle import Oracle, SqlError
from sltsuite._replies import table
from sltsuite._starter_sql import TABLES, Select, Writer

STARTER_QUERIES = 2_000
_FAMILY_QUERIES = 1_440
"""Enough for a family's public queries and, from a quarter of them, its held-out ones."""
_ROWS = 16

_Steps = Iterator[str | Select]
"""Statements and queries."""


def write_starter(folder: Path, seed: int) -> Path:
    """Write the files under `folder`, and return it."""
    for family, files in _FAMILIES.items():
        (folder / family).mkdir()
        for name, steps in files.items():
            writer = Writer(f"{seed} {family} {name}")
            text = "".join(_answered(steps(writer, _FAMILY_QUERIES // len(files))))
            (folder / family / f"{name}.test").write_text(text)
    return folder


def _answered(steps: _Steps) -> Iterator[str]:
    oracle = Oracle()
    for step in steps:
        if isinstance(step, str):
            error = None
            try:
                oracle.run(step)
            except SqlError:
                error = ExpectedError()
            yield format_record(Statement(0, (), step, error))
        else:
            sql, types, sort = step
            expected = format_expected(table(oracle.query(sql), types, sort))
            yield format_record(Query(0, (), sql, types, cast(SortMode, sort), None, expected))


def _tables(writer: Writer) -> _Steps:
    for name in TABLES:
        yield from writer.table(name, _ROWS)


def _expressions(writer: Writer, count: int) -> _Steps:
    return (writer.expression() for _ in range(count))


def _selects(kind: Callable[[Writer], Select], writer: Writer, count: int) -> _Steps:
    yield from _tables(writer)
    yield from (kind(writer) for _ in range(count))


def _indexes(writer: Writer, count: int) -> _Steps:
    yield from _tables(writer)
    for batch in range(count // 40):
        yield writer.index(f"i{batch}", writer.pick(TABLES))
        if batch >= 4:
            yield f"DROP INDEX i{batch - 4}"
        yield from (writer.filter() for _ in range(40))


def _views(writer: Writer, count: int) -> _Steps:
    yield from _tables(writer)
    for batch in range(count // 20):
        rows = f"SELECT pk, a, b, c, x, s FROM {writer.pick(TABLES)} WHERE {writer.condition()}"
        yield f"CREATE VIEW v{batch} AS {rows}"
        yield from (writer.filter(f"v{batch}") for _ in range(20))
        yield f"DROP VIEW v{batch}"


def _deletes(writer: Writer, count: int) -> _Steps:
    yield from _tables(writer)
    for batch in range(count // 20):
        yield from writer.table("d", 0)
        yield writer.index(f"i{batch}", "d")
        yield f"INSERT INTO d SELECT * FROM {writer.pick(TABLES)}"
        yield f"DELETE FROM d WHERE {writer.condition()} AND pk > 3"
        yield from (writer.filter("d") for _ in range(20))
        yield "DROP TABLE d"


def _changes(writer: Writer, count: int) -> _Steps:
    """A file too small to hold queries back, with statements that must fail."""
    yield from writer.table("t1", _ROWS)
    for pk in range(8):
        yield f"INSERT INTO t1 VALUES({writer.row(pk)})"
        yield f"REPLACE INTO t1 VALUES({writer.row(pk)})"
        yield f"UPDATE t1 SET a = {writer.number(depth=1)} WHERE {writer.condition()}"
        yield from (writer.filter("t1") for _ in range(3))
    yield "DROP TABLE t2"


_FAMILIES: dict[str, dict[str, Callable[[Writer, int], _Steps]]] = {
    "evidence": {"changes": _changes},
    "expr": {"expressions1": _expressions, "expressions2": _expressions},
    "select": {
        "filters": partial(_selects, Writer.filter),
        "aggregates": partial(_selects, Writer.aggregate),
    },
    "join": {
        "joins": partial(_selects, Writer.join),
        "subqueries": partial(_selects, Writer.subquery),
        "compounds": partial(_selects, Writer.compound),
    },
    "index": {"indexes": _indexes, "views": _views, "deletes": _deletes},
}
