"""Run records on SQLite, and write down those that it vouches for."""

from contextlib import suppress
from functools import lru_cache

from sltparse import ExpectedError, Query, SortMode, Statement, format_record
from sltsemantics import matches
from sltsuite._answers import Answer
from sltsuite._fairness import Referee
from sltsuite._guessing import likeness
from sltsuite._oracle import Oracle, SqlError, Unusable, specific
from sltsuite._replies import in_stored_order, table, width
from sltsuite._tokens import code_of, specific_feature

_MAX_FILE_REPLY_BYTES = 32 << 20
"""Half of what slt-runner keeps for a file, as an engine may spell values at greater length."""


class Transcript:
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
