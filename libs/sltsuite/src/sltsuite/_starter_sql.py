"""Random SQL for the starter corpus, within the features that the real corpus uses."""

import random
from collections.abc import Sequence

TABLES = ("t1", "t2", "t3")
_NUMBERS = ("a", "b", "c")
_WORDS = ("ash", "birch", "cedar", "elm", "fir", "hazel", "larch", "oak", "pine", "rowan", "yew")

Select = tuple[str, str, str]
"""A query's SQL, types and sort mode."""


class Writer:
    """Writes SQL about three tables with the columns pk, a, b, c, x (a real) and s (a text)."""

    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed)
        self.pick = self._random.choice
        self._between = self._random.randint

    def table(self, name: str, rows: int) -> list[str]:
        columns = "pk INTEGER PRIMARY KEY, a INTEGER, b INTEGER, c INTEGER, x FLOAT, s TEXT"
        inserts = [f"INSERT INTO {name} VALUES({self.row(pk)})" for pk in range(rows)]
        return [f"CREATE TABLE {name}({columns})", *inserts]

    def row(self, pk: int) -> str:
        values = [*(self._between(0, 99) for _ in _NUMBERS), self._between(0, 400) / 4]
        cells = [*map(str, values), f"'{self.pick(_WORDS)}'"]
        return ", ".join([str(pk), *(c if self._between(0, 11) else "NULL" for c in cells)])

    def index(self, name: str, table: str) -> str:
        keys = [f"{key}{self.pick(['', ' DESC'])}" for key in self._random.sample(_NUMBERS, 2)]
        return f"CREATE INDEX {name} ON {table}({', '.join(keys[: self._between(1, 2)])})"

    def number(self, columns: Sequence[str] = _NUMBERS, depth: int = 2) -> str:
        if not depth:
            leaf = columns and self._between(0, 3)
            return self.pick(columns) if leaf else str(self._between(1, 99))
        left, right = (
            self.number(columns, depth - 1),
            self.number(columns, self._between(0, 1) * (depth - 1)),
        )
        if self._between(0, 2):
            return f"({left} {self.pick('++-*/')} {right})"
        if not self._between(0, 3):
            return f"CASE WHEN {self.condition(columns, 0)} THEN {left} ELSE {right} END"
        return self.pick(
            [
                f"- {left}",
                f"abs({left} - {right})",
                f"coalesce({left}, {right})",
                f"NULLIF({left}, {right})",
                f"CAST({left} AS INTEGER)",
            ]
        )

    def condition(self, columns: Sequence[str] = _NUMBERS, depth: int = 1) -> str:
        if depth and self._between(0, 1):
            left, right = (self.condition(columns, depth - 1) for _ in range(2))
            return f"{self.pick(['', '', 'NOT '])}({left} {self.pick(['AND', 'OR'])} {right})"
        value = self.pick(columns) if columns else self.number((), 0)
        low = self._between(5, 70)
        members = ", ".join(map(str, self._random.sample(range(100), 4)))
        return self.pick(
            [
                f"{value} {self.pick(['<', '<=', '>', '>='])} {low + 12}",
                f"{value} {self.pick(['<', '>', '<>'])} {self.number(columns, 0)}",
                f"{value} {self.pick(['', 'NOT '])}BETWEEN {low} AND {low + 35}",
                f"{value} {self.pick(['IN', 'NOT IN', 'NOT IN'])} ({members})",
                f"({value} IS NULL OR {value} > {low})",
            ]
        )

    def expression(self) -> Select:
        count = self._between(1, 3)
        return f"SELECT {', '.join(self.number(()) for _ in range(count))}", "I" * count, "nosort"

    def filter(self, source: str = "") -> Select:
        column, kind = self.pick(
            [(self.number(), "I"), (self.number(), "I"), ("x", "R"), ("s", "T")]
        )
        sql = f"SELECT pk, {column} FROM {source or self.pick(TABLES)} WHERE {self.condition()}"
        if self._between(0, 2):
            return sql, f"I{kind}", self.pick(["rowsort", "rowsort", "valuesort"])
        return f"{sql} ORDER BY 2{self.pick(['', ' DESC'])}, 1", f"I{kind}", "nosort"

    def aggregate(self) -> Select:
        name = self.pick(["sum", "min", "max", "avg"])
        call = f"{name}({self.pick(['', '', 'DISTINCT '])}{self.number(depth=1)}), count(*)"
        types = "RI" if name == "avg" else "II"
        rest = f"FROM {self.pick(TABLES)} WHERE {self.condition()}"
        if self._between(0, 1):
            return f"SELECT {call} {rest}", types, "nosort"
        having = self.pick(["", "", " HAVING count(*) > 1"])
        return f"SELECT s, {call} {rest} GROUP BY s{having}", f"T{types}", "rowsort"

    def join(self) -> Select:
        left, right = self.pick(TABLES), self.pick(TABLES)
        on = self.pick(["l.pk = r.pk", "l.s = r.s", "l.a / 10 = r.pk"])
        joint = self.pick(
            [
                ", {} AS r WHERE {} AND",
                " JOIN {} AS r ON {} WHERE",
                " LEFT JOIN {} AS r ON {} WHERE",
            ]
        )
        columns = f"l.pk, {self.number(('l.a', 'r.b', 'r.c'), 1)}"
        tail = f"{joint.format(right, on)} {self.condition(('l.a', 'l.b', 'r.c'))}"
        return (
            f"SELECT {self.pick(['', 'DISTINCT '])}{columns} FROM {left} AS l{tail}",
            "II",
            "rowsort",
        )

    def subquery(self) -> Select:
        inner = f"FROM {self.pick(TABLES)} AS i WHERE {self.condition(('i.a', 'i.b', 'i.c'), 0)}"
        test = self.pick(
            [
                f"o.pk {self.pick(['IN', 'NOT IN'])} (SELECT i.pk {inner})",
                f"{self.pick(['', 'NOT '])}EXISTS (SELECT 1 {inner} AND i.s = o.s)",
                f"o.a > (SELECT avg(i.b) {inner})",
            ]
        )
        count = f"(SELECT count(*) {inner} AND i.a < o.b)"
        value = self.pick([count, self.number(("o.a", "o.b", "o.c"), 1)])
        return f"SELECT o.pk, {value} FROM {self.pick(TABLES)} AS o\n WHERE {test}", "II", "rowsort"

    def compound(self) -> Select:
        first, second = (
            f"SELECT {self.pick(_NUMBERS)} FROM {self.pick(TABLES)} WHERE {self.condition()}"
            for _ in range(2)
        )
        operator = self.pick(["UNION", "UNION ALL", "EXCEPT", "INTERSECT"])
        return f"{first}\n{operator}\n{second}", "I", "valuesort"
