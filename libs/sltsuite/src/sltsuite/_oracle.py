"""Real SQLite, confined so that it is safe to give it anyone's SQL."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import apsw

from sltsemantics import Value
from sltsuite._tokens import FUNCTIONS

MAX_STEPS = 100_000_000
"""For one record. Counting SQLite's instructions, not seconds, keeps a build reproducible."""
MAX_VALUES = 1_000_000
MAX_REPLY_BYTES = 8 << 20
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

Row = tuple[Value, ...]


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
        with self._confined(querying=False):
            for _ in self.connection.execute(sql):
                pass

    def query(self, sql: str) -> list[Row]:
        """Run a query, which may not write. Raises `Unusable`."""
        rows: list[Row] = []
        size = 0
        with self._confined(querying=True):
            for row in self.connection.execute(sql):
                rows.append(row)
                for value in row:
                    if isinstance(value, str | bytes):
                        size += len(value)
                if size > MAX_REPLY_BYTES or len(rows) * len(row) > MAX_VALUES:
                    raise Unusable("its result is too large")
        return rows

    def state(self) -> tuple[int, bool]:
        """What a statement that failed can still have changed."""
        return self.connection.total_changes(), self.connection.in_transaction

    @contextmanager
    def _confined(self, *, querying: bool) -> Iterator[None]:
        self._querying, self._ticks, self._refusal = querying, 0, None
        try:
            yield
        except apsw.InterruptError:
            raise Unusable("it runs too long") from None
        except (apsw.TooBigError, apsw.NoMemError, MemoryError):
            raise Unusable("its result is too large") from None
        except (apsw.BindingsError, ValueError) as error:
            raise Unusable("it has parameters, or bytes that are not text", str(error)) from None
        except apsw.Error as error:
            raise self._refusal or SqlError("SQLite rejects it", str(error)) from None
        finally:
            self._querying, self._ticks = False, 0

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
