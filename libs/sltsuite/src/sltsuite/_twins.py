"""Copies of a database in which SQLite makes other choices, all of them allowed."""

import random
import re
from collections.abc import Callable, Iterator
from functools import partial

from sltsemantics import Value
from sltsuite._oracle import Oracle, Unusable

Row = tuple[Value, ...]

_ORDERS: tuple[Callable[[list[Row]], list[Row]], ...] = (
    lambda rows: rows,
    lambda rows: rows[::-1],
    lambda rows: rows[1:] + rows[:1],
    lambda rows: random.Random(0).sample(rows, len(rows)),
)
_SCHEMA = """
    SELECT name, iif(type = 'view', sql, NULL)
    FROM (SELECT * FROM sqlite_schema UNION ALL SELECT * FROM sqlite_temp_schema)
    WHERE type IN ('table', 'view')
"""
_NUMBER = re.compile(r"\s*[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_INTEGER = re.compile(r"\s*[+-]?\d{1,18}\s*", re.ASCII)


class Twins:
    """Copies of an oracle's data, without indexes, that each keep rows in another order.

    A table is copied only when a query names it, and again only after it changes.
    """

    def __init__(self, oracle: Oracle) -> None:
        self._source = oracle.connection
        self._twins = [Oracle() for _ in _ORDERS]
        for twin in self._twins:
            for name in ("sum", "total", "avg"):
                twin.connection.create_window_function(name, partial(_PlainSum, name), 1)
        self._schema: dict[str, str | None] | None = None
        self._copied: dict[str, tuple[str, str, list[Row]]] = {}
        self._current: set[str] = set()

    def expire(self) -> None:
        """Note that a statement has run."""
        self._schema = None
        self._current.clear()

    def sources(self, sql: str) -> dict[str, str | None]:
        """The tables and views that `sql` may read, each view with its definition."""
        if self._schema is None:
            self._schema = dict(iter(self._source.execute(_SCHEMA)))
        found: dict[str, str | None] = {}
        texts = [sql]
        while texts:
            text = texts.pop().lower()
            for name, view in self._schema.items():
                if name.lower() in text and name not in found:
                    found[name] = view
                    texts += filter(None, [view])
        return found

    def query(self, sql: str) -> Iterator[bytes]:
        """Each twin's reply to `sql`. Raises `Unusable` or `apsw.Error`."""
        for name, view in self.sources(sql).items():
            if name not in self._current:
                self._copy(name, view)
                self._current.add(name)
        return (twin.query(sql) for twin in self._twins)

    def _copy(self, name: str, view: str | None) -> None:
        quoted = _quoted(name)
        wanted = ("VIEW", view, []) if view else ("TABLE", *self._table(name))
        previous = self._copied.pop(name.lower(), None)
        _, definition, rows = wanted
        if previous != wanted:
            for twin, order in zip(self._twins, _ORDERS, strict=True):
                with twin.connection as connection:
                    if previous:
                        connection.execute(f"DROP {previous[0]} {quoted}")
                    connection.execute(definition)
                    if rows:
                        insert = f"INSERT INTO {quoted} VALUES({','.join('?' * len(rows[0]))})"
                        connection.executemany(insert, order(rows))
        self._copied[name.lower()] = wanted

    def _table(self, name: str) -> tuple[str, list[Row]]:
        """A table's definition, with affinities and collations but no keys, and its rows."""
        everything = f"SELECT * FROM {_quoted(name)} NOT INDEXED"
        # The outer join gives a row even for an empty table, and apsw describes only rows.
        described = self._source.execute(f"SELECT t.* FROM (SELECT 1) LEFT JOIN ({everything}) t")
        names = [column for column, _ in described.get_description()]
        described.close(force=True)
        columns = []
        for column in names:
            declared, collation, *_ = self._source.column_metadata(None, name, column)
            affinity = _quoted(declared) if declared else ""
            columns.append(f"{_quoted(column)} {affinity} COLLATE {_quoted(collation)}")
        definition = f"CREATE TABLE {_quoted(name)}({', '.join(columns)})"
        return definition, self._source.execute(everything).fetchall()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class _PlainSum:
    """sum(), total() or avg() by plain addition. SQLite's own compensate for rounding."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._sum: int | float = 0
        self._count = 0
        self._gains = self._losses = 0

    def step(self, value: Value, sign: int = 1) -> None:
        if value is not None:
            number = _number(value)
            self._sum += sign * number
            self._count += sign
            if isinstance(number, int):
                self._gains += sign * max(number, 0)
                self._losses += sign * min(number, 0)

    def inverse(self, value: Value) -> None:
        self.step(value, -1)

    def value(self) -> Value:
        if self._name == "total":
            return float(self._sum)
        if not self._count:
            return None
        if self._name == "avg":
            return self._sum / self._count
        if self._gains >= 2**63 or self._losses < -(2**63):
            raise Unusable("some order of addition overflows")
        return self._sum

    final = value


def _number(value: int | float | str | bytes) -> int | float:
    if isinstance(value, int | float):
        return value
    if isinstance(value, str) and _INTEGER.fullmatch(value):
        return int(value)
    prefix = _NUMBER.match(value if isinstance(value, str) else value.decode("latin-1"))
    return float(prefix[0]) if prefix else 0.0
