"""Find queries whose answer rests on a choice that SQL leaves to the engine."""

import re
from collections.abc import Iterator
from contextlib import suppress

import apsw

from sltsuite._answers import Answer
from sltsuite._oracle import Oracle, Unusable
from sltsuite._replies import is_right, width
from sltsuite._tokens import code_of, outer_clauses
from sltsuite._twins import Twins

_OPEN_ORDER = "its ORDER BY is missing or leaves ties"
_OPEN_CHOICE = "its answer depends on the order in which rows are read or added up"

# Filters and joins give the same rows in any order. Only these can pick one row or combine many:
# a few keywords, a function call, and a subquery that stands for one value.
_COMBINING = re.compile(
    r"\b(?:GROUP|LIMIT|WITH)\b"
    r"|(?<![\w'])(?!(?:AND|OR|NOT|IN|WHERE|VALUES|BETWEEN|FROM)\b)[\w']++\s*+\("
    r"|(?:[^\w\s]|\b(?!IN\b|FROM\b)\w++)\s*+\(\s*+(?:SELECT|VALUES)\b"
)
# These keep one of two equal values, such as 1 and 1.0. Only text or a division shows which.
_MERGING = re.compile(r"\b(?:DISTINCT|UNION(?!\s+ALL)|INTERSECT|EXCEPT)\b")
_REVEALING = re.compile(r"/|\|\||\b(?:LIKE|GLOB)\b")
_READS_INTO_A_TABLE = re.compile(r"^(?!\s*CREATE\s+(?:TEMP\w*\s+)?VIEW\b)[\s\S]*?\bSELECT\b")


class Referee:
    """Asks SQLite a query again in ways that may not change its answer."""

    def __init__(self, oracle: Oracle) -> None:
        self._oracle = oracle
        self._twins = Twins(oracle)
        self._mirror: Oracle | None = None
        self._unmirrored: list[str] = []

    def observe(self, sql: str, code: str) -> None:
        """Note a statement that the oracle has run."""
        self._twins.expire()
        self._unmirrored.append(sql)
        # Twins copy what statements stored, so they cannot show that it might have been otherwise.
        if self._mirror is None and "SELECT" in code and _stores_a_choice(code):
            self._mirror = Oracle(reverse_scans=True)

    def check(self, answer: Answer, code: str) -> None:
        """Raise `Unusable` unless every correct engine gives `answer`."""
        _require(answer, self._with_ties_broken(answer, code), _OPEN_ORDER)
        _require(answer, self._read_otherwise(answer, code), _OPEN_CHOICE)

    def _with_ties_broken(self, answer: Answer, code: str) -> Iterator[bytes]:
        clauses = outer_clauses(code)
        ordered = answer.sort == "nosort" and len(set(answer.reply.splitlines())) > 1
        if not answer.reply or not (ordered or "LIMIT" in clauses):
            return
        end = clauses.get("LIMIT", len(code.rstrip("; \t\n")))
        head, tail = answer.sql[:end], answer.sql[end:]
        joint = "," if "ORDER" in clauses else "ORDER BY"
        for direction in ("ASC", "DESC"):
            keys = (f"{n + 1} COLLATE BINARY {direction}" for n in range(width(answer.reply)))
            yield self._oracle.query(f"{head}\n{joint} {', '.join(keys)} {tail}")

    def _read_otherwise(self, answer: Answer, code: str) -> Iterator[bytes]:
        views = filter(None, self._twins.sources(answer.sql).values())
        code = ";".join([code, *map(code_of, views)])
        merges = _MERGING.search(code) and ("T" in answer.types or _REVEALING.search(code))
        if merges or _COMBINING.search(code):
            yield from self._twins.query(answer.sql)
        if self._mirror:
            for statement in self._unmirrored:
                with suppress(Unusable):
                    self._mirror.run(statement)
            self._unmirrored.clear()
            yield self._mirror.query(answer.sql)


def _stores_a_choice(code: str) -> bool:
    """Whether a statement picks or combines rows, or may number them as they come."""
    return bool(_READS_INTO_A_TABLE.match(code) and _COMBINING.search(code))


def _require(answer: Answer, replies: Iterator[bytes], why: str) -> None:
    try:
        fair = all(is_right(reply, answer) for reply in replies)
    except (Unusable, apsw.Error, ValueError):
        fair = False
    if not fair:
        raise Unusable(why)
