"""One source file to one inputs file: draw its queries, and keep what SQLite vouches for."""

import hashlib
import random
from contextlib import suppress
from functools import lru_cache
from itertools import compress, count, repeat
from operator import is_, not_
from pathlib import Path
from typing import NamedTuple, cast

import apsw

from sltparse import ExpectedError, ParseError, Query, Record, SortMode, Statement, format_record
from sltsemantics import matches
from sltsuite._answers import Answer
from sltsuite._fairness import Referee
from sltsuite._guessing import likeness
from sltsuite._oracle import MAX_HEAP_BYTES, Oracle, SqlError, Unusable, specific
from sltsuite._plan import HELD_OUT_SHARE, Quota
from sltsuite._replies import in_stored_order, table, width
from sltsuite._script import MAX_FILE_BYTES, LeftOut, plain_records, read_script
from sltsuite._tokens import code_of, specific_feature, split_statements

_MAX_REPLAYS = 50
_MAX_FILE_REPLY_BYTES = 32 << 20
"""Half of what slt-runner keeps for a file, as an engine may spell values at greater length."""


class Sifted(NamedTuple):
    """What is kept of a file. Each answer comes with its `likeness`."""

    text: str
    public: list[tuple[Answer, bytes]]
    spare: list[tuple[Answer, bytes]]
    statements: int
    source_queries: int
    left_out: list[LeftOut]


def count_queries(path: Path) -> int:
    """Roughly how many queries a file has, in a small part of the time that parsing takes."""
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES).count(b"\n----")


def sift(top: Path, path: Path, name: str, quota: Quota, seed: int) -> Sifted:
    """Sift the file at `path`. This limits SQLite's memory, so it needs a process of its own."""
    apsw.hard_heap_limit(MAX_HEAP_BYTES)
    try:
        records = read_script(top, path, name)
    except ParseError as error:
        return Sifted("", [], [], 0, 0, [LeftOut(name, 0, "it cannot be read", str(error))])
    # These steps see millions of records, so they avoid a Python loop.
    is_query = list(map(is_, map(type, records), repeat(Query)))
    queries = list(compress(count(), is_query))
    drawn = _draw(records, queries, quota, seed, name)
    used = sorted([*drawn, *compress(count(), map(not_, is_query))])

    run = _Run()
    left_out: list[LeftOut] = []
    for record in plain_records(map(records.__getitem__, used), name, left_out):
        if run.replays > _MAX_REPLAYS:
            why = f"it follows {_MAX_REPLAYS} statements that had to be undone"
            left_out.append(LeftOut(name, record.line, why))
            continue
        parts = split_statements(record.sql)
        for sql in parts or [""]:
            try:
                if not parts or (len(parts) > 1 and (type(record) is Query or record.error)):
                    raise Unusable("it is not one SQL statement")
                if isinstance(record, Query):
                    run.query(record, sql, public=_is_public(record, quota, seed))
                else:
                    run.statement(sql, fails=record.error is not None)
            except Unusable as error:
                left_out.append(LeftOut(name, record.line, error.why, error.detail))
                break
    if not run.text:
        left_out.append(LeftOut(name, 0, "it has no record that SQLite can run"))
    text = "".join(run.text)
    return Sifted(text, run.public, run.spare, len(run.statements), len(queries), left_out)


def _draw(
    records: list[Record], queries: list[int], quota: Quota, seed: int, name: str
) -> list[int]:
    """Which of `queries` to use."""
    wanted = {True: quota.public, False: quota.spare}
    enough = 2 * max(quota.public, HELD_OUT_SHARE * quota.spare) + 50
    drawn = []
    for index in random.Random(f"{seed} {name}").sample(queries, min(enough, len(queries))):
        public = _is_public(cast(Query, records[index]), quota, seed)
        if wanted[public]:
            wanted[public] -= 1
            drawn.append(index)
    return drawn


def _is_public(query: Query, quota: Quota, seed: int) -> bool:
    """A hash of its text decides a query's side.

    Dropping the spares that repeat a public query instead would leave the held-out side short of
    the simplest queries, which repeat the most.
    """
    digest = hashlib.sha256(f"{seed} {query.sql}".encode()).digest()
    return not quota.spare or digest[0] % HELD_OUT_SHARE != 0


class _Run:
    """A database, and the inputs file that leads to exactly that database."""

    def __init__(self) -> None:
        self.text: list[str] = []
        self.statements: list[str] = []
        self.public: list[tuple[Answer, bytes]] = []
        self.spare: list[tuple[Answer, bytes]] = []
        self.replays = 0
        self._reply_bytes = 0
        self._next_line = 1
        self._last_statement = 0
        self._replay()

    def statement(self, sql: str, *, fails: bool) -> None:
        code = _core_code(sql)
        before = self._oracle.state()
        try:
            self._oracle.run(sql)
        except Unusable as error:
            if not (fails and isinstance(error, SqlError)):
                if self._oracle.state() != before:
                    self._undo()
                raise
        else:
            if fails:
                if not code.lstrip().startswith("SELECT"):
                    self._undo()
                raise Unusable("SQLite accepts it, where an error is expected")
        self._referee.observe(sql, code)
        self.statements.append(sql)
        self._last_statement = self._write(
            Statement(0, (), sql, ExpectedError() if fails else None)
        )

    def query(self, record: Query, sql: str, *, public: bool) -> None:
        if not public and not record.expected:
            return  # An empty answer is never held out.
        code = _core_code(sql)
        reply = self._oracle.query(sql)
        sort: SortMode = record.sort or "nosort"
        types, rendered = _as_expected(record, reply, sort)
        line = self._next_line if public else self._last_statement
        reply = in_stored_order(reply, sort)
        answer = Answer(line, sql, types, sort, reply, None if rendered == reply else rendered)
        self._referee.check(answer, code)
        if self._reply_bytes + len(reply) > _MAX_FILE_REPLY_BYTES:
            raise Unusable("its file's results are too large together")
        self._reply_bytes += len(reply)
        (self.public if public else self.spare).append((answer, likeness(rendered, len(types))))
        if public:
            self._write(Query(0, (), sql, types, sort))

    def _write(self, record: Statement | Query) -> int:
        line = self._next_line
        self.text.append(format_record(record))
        self._next_line += self.text[-1].count("\n")
        return line

    def _undo(self) -> None:
        """Take back a statement that left a trace, though no engine will be sent it."""
        self.replays += 1
        self._replay()

    def _replay(self) -> None:
        self._oracle = Oracle()
        self._referee = Referee(self._oracle)
        for sql in self.statements:
            with suppress(SqlError):
                self._oracle.run(sql)
            self._referee.observe(sql, code_of(sql))


@lru_cache(1024)  # Some files repeat the same few statements thousands of times.
def _core_code(sql: str) -> str:
    code = code_of(sql)
    if feature := specific_feature(code):
        raise specific(feature)
    return code


def _as_expected(record: Query, reply: bytes, sort: str) -> tuple[str, bytes]:
    """The types under which `reply` is what `record` expects, and its table under them."""
    declared = "".join(letter if letter in "IR" else "T" for letter in record.types.upper())
    columns = width(reply) if reply else len(declared) or 1
    # sqllogictest-rs ignores declared types, so its files expect every value as text.
    for types in dict.fromkeys([declared, "T" * columns]):
        if len(types) == columns and matches(
            rendered := table(reply, types, sort), record.expected
        ):
            return types, rendered
    raise Unusable("SQLite gives another answer than the file expects")
