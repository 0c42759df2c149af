"""Real SQLite, confined so that it is safe to give it anyone's SQL."""

import re
from collections import deque
from itertools import islice

import apsw

from sltsuite._replies import encode
from sltsuite._tokens import FUNCTIONS

MAX_STEPS = 20_000_000
"""For one record: well inside slt-runner's time limit. A count keeps a build reproducible."""
MAX_REPLY_BYTES = 4 << 20
MAX_VALUE_BYTES = 1 << 20
MAX_HEAP_BYTES = 512 << 20

_READING = {apsw.SQLITE_SELECT, apsw.SQLITE_READ, apsw.SQLITE_FUNCTION}
_FORBIDDEN = {
    apsw.SQLITE_ATTACH: "ATTACH",
    apsw.SQLITE_PRAGMA: "PRAGMA",
    apsw.SQLITE_CREATE_VTABLE: "virtual tables",
    apsw.SQLITE_RECURSIVE: "recursive CTEs",
}
_FUNCTIONS = {name: re.compile(text, re.IGNORECASE) for name, text in FUNCTIONS.items()}
_ANY_FUNCTION = re.compile("|".join(FUNCTIONS.values()), re.IGNORECASE)
_FAULTS = (apsw.Error, ValueError, MemoryError)


class Unusable(Exception):
    """A record must be left out. `why` is shared by all of its kind, so they can be counted."""

    def __init__(self, why: str, detail: str = "") -> None:
        super().__init__(why, detail)
        self.why = why
        self.detail = detail


class SqlError(Unusable):
    """SQLite rejected the SQL, as any engine should."""


def specific(feature: str) -> Unusable:
    return Unusable(f"uses {feature}")


class Oracle:
    """An in-memory database that cannot touch a file, or run or grow without bound."""

    def __init__(self, *, reverse_scans: bool = False) -> None:
        self.connection = connection = apsw.Connection(":memory:", statementcachesize=0)
        connection.pragma("temp_store", "memory")
        connection.pragma("recursive_triggers", False)  # SQLite's default, which apsw changes.
        connection.pragma("reverse_unordered_selects", reverse_scans)
        connection.limit(apsw.SQLITE_LIMIT_ATTACHED, 0)
        connection.limit(apsw.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        connection.drop_modules(None)
        connection.authorizer = self._authorize
        connection.set_progress_handler(self._too_long, MAX_STEPS // 100)
        self._querying = False
        self._ticks = 0
        self._refusal: Unusable | None = None

    def run(self, sql: str) -> None:
        """Run a statement. Raises `Unusable`."""
        self._querying, self._ticks, self._refusal = False, 0, None
        try:
            deque(self.connection.execute(sql), maxlen=0)
        except _FAULTS as error:
            raise self._explained(error) from None

    def query(self, sql: str) -> bytes:
        """Run a query, which may not write, and return its reply. Raises `Unusable`."""
        self._querying, self._ticks, self._refusal = True, 0, None
        reply = bytearray()
        try:
            cursor = self.connection.execute(sql)
            while rows := list(islice(cursor, 256)):
                reply += encode(rows)
                if len(reply) > MAX_REPLY_BYTES:
                    cursor.close(force=True)
                    raise MemoryError
        except _FAULTS as error:
            raise self._explained(error) from None
        finally:
            self._querying, self._ticks = False, 0
        return bytes(reply)

    def state(self) -> tuple[int, bool]:
        """What a statement that failed can still have changed."""
        return self.connection.total_changes(), self.connection.in_transaction

    def _explained(self, error: Exception) -> Unusable:
        match error:
            case apsw.InterruptError():
                return Unusable("it runs too long")
            case apsw.TooBigError() | apsw.NoMemError() | MemoryError():
                return Unusable("its result is too large")
            case apsw.BindingsError() | ValueError():
                return Unusable("it has parameters, or bytes that are not text", str(error))
        return self._refusal or SqlError("SQLite rejects it", str(error))

    def _too_long(self) -> bool:
        self._ticks += 1
        return self._ticks > 100

    def _authorize(self, action: int, first: str | None, second: str | None, *_: object) -> int:
        """Catch what tokens cannot show, such as a quoted name or the inside of a view."""
        if action == apsw.SQLITE_READ:
            if not (self._querying and first and first.lower().startswith("sqlite_")):
                return apsw.SQLITE_OK
            self._refusal = specific("SQLite's own tables")
        elif action in _FORBIDDEN:
            self._refusal = specific(_FORBIDDEN[action])
        elif self._querying and action not in _READING:
            self._refusal = Unusable("it is a query that writes")
        elif action == apsw.SQLITE_FUNCTION and second:
            # ALTER TABLE calls sqlite_* functions of its own.
            internal = not self._querying and second.startswith("sqlite_")
            if internal or not _ANY_FUNCTION.fullmatch(second):
                return apsw.SQLITE_OK
            self._refusal = specific(next(n for n, p in _FUNCTIONS.items() if p.fullmatch(second)))
        else:
            return apsw.SQLITE_OK
        return apsw.SQLITE_DENY
