"""Records to text."""

from collections.abc import Iterable

from sltparse._records import (
    Control,
    ExpectedError,
    Halt,
    HashThreshold,
    Include,
    Let,
    Query,
    Record,
    Retry,
    Sleep,
    Statement,
    Subtest,
    System,
)


def format_records(records: Iterable[Record]) -> str:
    """Print records as a file that parses to the same records, line numbers aside."""
    return "".join(map(format_record, records))


def format_record(record: Record) -> str:
    """Print one record: its conditions, its own lines, and the blank line that ends it."""
    above = "".join([f"{keyword} {engine}\n" for keyword, engine in record.conditions])
    if isinstance(record, Statement | Query | Let) and record.connection:
        above += f"connection {record.connection}\n"
    return f"{above}{_own_lines(record)}\n\n"


def _own_lines(record: Record) -> str:
    match record:
        case Statement(error=None):
            outcome = "ok" if record.rows is None else f"count {record.rows}"
            return f"statement {outcome}{_retry(record.retry)}\n{record.sql}"
        case Query(error=None):
            header = " ".join(filter(None, ("query", record.types, record.sort, record.label)))
            expected = record.expected and f"\n{record.expected}"
            return f"{header}{_retry(record.retry)}\n{record.sql}\n----{expected}"
        case Statement(error=ExpectedError() as error):
            return f"statement {_failure(error, record)}"
        case Query(error=ExpectedError() as error):
            return f"query {_failure(error, record)}"
        case System():
            stdout = "" if record.stdout is None else _block(record.stdout)
            return f"system ok{_retry(record.retry)}\n{record.command}{stdout}"
        case Let():
            return f"let {', '.join(record.variables)}\n{record.sql}"
        case Halt():
            return "halt"
        case HashThreshold():
            return f"hash-threshold {record.threshold}"
        case Include():
            return f"include {record.pattern}"
        case Control():
            return f"control {record.setting} {record.value}"
        case Subtest():
            return f"subtest {record.name}"
        case Sleep():
            return f"sleep {record.duration}"
    raise TypeError(f"not a record: {record!r}")


def _retry(retry: Retry | None) -> str:
    return f" retry {retry.attempts} backoff {retry.backoff}" if retry else ""


def _failure(error: ExpectedError, record: Statement | Query) -> str:
    inline = {"regex": f" {error.text}", "sqlstate": f" ({error.text})"}.get(error.kind, "")
    block = _block(error.text) if error.kind == "exact" else ""
    return f"error{inline}{_retry(record.retry)}\n{record.sql}{block}"


def _block(text: str) -> str:
    """Free text needs a second blank line to end it."""
    return f"\n----\n{text}\n" if text else "\n----\n"
