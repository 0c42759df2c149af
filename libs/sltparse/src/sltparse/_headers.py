"""The first line of a record, as a record whose body, line and conditions are still blank."""

import re
from collections.abc import Callable
from typing import cast, get_args

from sltparse._errors import MalformedError, quoted
from sltparse._records import (
    Condition,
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
    SortMode,
    Statement,
    Subtest,
    System,
)

SORT_MODES = get_args(SortMode)
_CONTROLS = {
    "sortmode": SORT_MODES,
    "resultmode": ("rowwise", "valuewise"),
    "substitution": ("on", "off"),
}
_NUMBER = re.compile(r"\+?[0-9]{1,20}")
_DURATION = re.compile(r"0|(?:[0-9]+(?:\.[0-9]+)?[a-zA-Zµ]+){1,20}")
_SQLSTATE = re.compile(r"\(([0-9A-Z]{5})\)")


def parse_header(words: list[str]) -> Record:
    """Read a header line, given its words."""
    keyword, rest = words[0].lower(), words[1:]
    if keyword not in HEADERS:
        raise MalformedError(f"expected a record, found {quoted(' '.join(words))}")
    if keyword in ("statement", "query") and rest and rest[0].lower() == "error":
        error, retry = _error(rest[1:])
        if keyword == "query":
            return Query(0, (), "", "", error=error, retry=retry)
        return Statement(0, (), "", error, retry=retry)
    return HEADERS[keyword](rest)


def parse_condition(words: list[str]) -> Condition:
    """Read a `skipif` or `onlyif` line, given its words."""
    keyword = words[0].lower()
    engine = argument(words[1:], f"{keyword} ENGINE").lower()
    return Condition("skipif" if keyword == "skipif" else "onlyif", engine)


def argument(words: list[str], usage: str) -> str:
    """The only word before any comment."""
    words = _uncommented(words)
    if len(words) != 1:
        raise _expected(usage, words)
    return words[0]


def _uncommented(words: list[str]) -> list[str]:
    return next((words[:i] for i, word in enumerate(words) if word[0] == "#"), words)


def _expected(usage: str, words: list[str]) -> MalformedError:
    found = quoted(" ".join(words)) if words else "nothing more"
    return MalformedError(f"expected `{usage}`, found {found}")


def _number(word: str) -> int:
    if not _NUMBER.fullmatch(word):
        raise MalformedError(f"expected a whole number, found {quoted(word)}")
    return int(word)


def _duration(word: str) -> str:
    if not _DURATION.fullmatch(word):
        raise MalformedError(f"expected a duration such as 500ms, found {quoted(word)}")
    return word


def _retry(words: list[str]) -> Retry | None:
    match words:
        case []:
            return None
        case ["retry", attempts, "backoff", backoff]:
            if _number(attempts) == 0:
                raise MalformedError("`retry` needs at least one attempt")
            return Retry(int(attempts), _duration(backoff))
        case ["retry", *_]:
            raise _expected("retry ATTEMPTS backoff DURATION", words)
    raise MalformedError(f"unexpected {quoted(' '.join(words))} at the end of the header")


def _error(words: list[str]) -> tuple[ExpectedError, Retry | None]:
    match words:
        case [] | ["retry", _, "backoff", _]:
            return ExpectedError(), _retry(words)
        case [word] if code := _SQLSTATE.fullmatch(word):
            return ExpectedError("sqlstate", code[1]), None
    return ExpectedError("regex", " ".join(words)), None


def _statement(words: list[str]) -> Statement:
    match _uncommented(words):
        case [outcome, *rest] if outcome.lower() == "ok":
            return Statement(0, (), "", retry=_retry(rest))
        case [outcome, rows, *rest] if outcome.lower() == "count":
            return Statement(0, (), "", rows=_number(rows), retry=_retry(rest))
    raise _expected("statement ok|error|count N", words)


def _query(words: list[str]) -> Query:
    types, *rest = _uncommented(words) or [""]
    sort = label = None
    if rest and rest[0].lower() in SORT_MODES:
        sort = cast(SortMode, rest.pop(0).lower())
    if rest and rest[0] != "retry":
        label = rest.pop(0)
    return Query(0, (), "", types, sort, label, retry=_retry(rest))


def _halt(words: list[str]) -> Halt:
    if _uncommented(words):
        raise MalformedError(f"unexpected {quoted(' '.join(words))} after `halt`")
    return Halt(0, ())


def _control(words: list[str]) -> Control:
    match [word.lower() for word in _uncommented(words)]:
        case [setting, *value] if setting in _CONTROLS:
            if len(value) != 1 or value[0] not in _CONTROLS[setting]:
                raise _expected(f"control {setting} {'|'.join(_CONTROLS[setting])}", value)
            return Control(0, (), setting, value[0])
    raise _expected(f"control {'|'.join(_CONTROLS)} VALUE", words)


def _system(words: list[str]) -> System:
    match _uncommented(words):
        case [outcome, *rest] if outcome.lower() == "ok":
            return System(0, (), "", retry=_retry(rest))
    raise _expected("system ok", words)


def _let(words: list[str]) -> Let:
    names = (name.strip() for name in " ".join(_uncommented(words)).split(","))
    variables = tuple(filter(None, names))
    if not variables or not all(name.isascii() and name.isidentifier() for name in variables):
        raise _expected("let NAME, NAME, ...", words)
    return Let(0, (), "", variables)


HEADERS: dict[str, Callable[[list[str]], Record]] = {
    "statement": _statement,
    "query": _query,
    "halt": _halt,
    "hash-threshold": lambda w: HashThreshold(0, (), _number(argument(w, "hash-threshold N"))),
    "include": lambda w: Include(0, (), argument(w, "include PATTERN")),
    "control": _control,
    "subtest": lambda w: Subtest(0, (), argument(w, "subtest NAME")),
    "sleep": lambda w: Sleep(0, (), _duration(argument(w, "sleep DURATION"))),
    "system": _system,
    "let": _let,
}
