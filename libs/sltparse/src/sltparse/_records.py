"""The records of a file. They are named tuples because a corpus holds millions.

Every record starts with `line`, the 1-based line of its header, and `conditions`, the
`skipif` and `onlyif` lines stacked above it.
"""

from typing import Literal, NamedTuple

SortMode = Literal["nosort", "rowsort", "valuesort"]


class Condition(NamedTuple):
    """A `skipif` or `onlyif` line. `engine` is in lower case."""

    keyword: Literal["skipif", "onlyif"]
    engine: str


Conditions = tuple[Condition, ...]


class ExpectedError(NamedTuple):
    """The error that a record must raise: any, or one that `text` describes."""

    kind: Literal["any", "regex", "sqlstate", "exact"] = "any"
    text: str = ""


class Retry(NamedTuple):
    """A `retry 3 backoff 500ms` clause."""

    attempts: int
    backoff: str


class Statement(NamedTuple):
    """`statement ok`, `statement error` (`error` is set) or `statement count` (`rows` is set)."""

    line: int
    conditions: Conditions
    sql: str
    error: ExpectedError | None = None
    rows: int | None = None
    connection: str | None = None
    retry: Retry | None = None


class Query(NamedTuple):
    """`query TYPES`, or `query error` (`error` is set and `types` is empty).

    `expected` is the lines below `----`, joined by newlines; it is empty if there are none.
    `sort` is None if the header names no mode.
    """

    line: int
    conditions: Conditions
    sql: str
    types: str
    sort: SortMode | None = None
    label: str | None = None
    expected: str = ""
    error: ExpectedError | None = None
    connection: str | None = None
    retry: Retry | None = None


class Halt(NamedTuple):
    """`halt`: the file ends here for every engine that meets the conditions."""

    line: int
    conditions: Conditions


class HashThreshold(NamedTuple):
    """`hash-threshold N`: later results of more than N values are hashed. 0 means never."""

    line: int
    conditions: Conditions
    threshold: int


class Include(NamedTuple):
    """`include PATTERN`. The files that it names are not read."""

    line: int
    conditions: Conditions
    pattern: str


class Control(NamedTuple):
    """`control sortmode|resultmode|substitution VALUE`."""

    line: int
    conditions: Conditions
    setting: str
    value: str


class Subtest(NamedTuple):
    """`subtest NAME`."""

    line: int
    conditions: Conditions
    name: str


class Sleep(NamedTuple):
    """`sleep DURATION`."""

    line: int
    conditions: Conditions
    duration: str


class System(NamedTuple):
    """`system ok`, a shell command. `stdout` is None if the record expects nothing of it."""

    line: int
    conditions: Conditions
    command: str
    stdout: str | None = None
    retry: Retry | None = None


class Let(NamedTuple):
    """`let A, B`: a query whose one row is bound to the variables."""

    line: int
    conditions: Conditions
    sql: str
    variables: tuple[str, ...]
    connection: str | None = None


Record = (
    Statement | Query | Halt | HashThreshold | Include | Control | Subtest | Sleep | System | Let
)
