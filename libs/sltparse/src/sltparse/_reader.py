"""The general reader: any record, a line at a time."""

import re
from collections import deque
from collections.abc import Iterator
from difflib import get_close_matches

from sltparse._errors import MalformedError, ParseError, quoted
from sltparse._headers import HEADERS, argument, parse_condition, parse_header
from sltparse._records import (
    Condition,
    ExpectedError,
    Halt,
    HashThreshold,
    Let,
    Query,
    Record,
    Statement,
    System,
)

_KEYWORDS = [*HEADERS, "skipif", "onlyif", "connection"]
_SPACES = re.compile(r"[ \t]+")
_HEADER = re.compile(
    r"statement (?:ok|error(?: .*)?|count \d+)|query (?:error .*|[ITR]+(?: \w+sort(?: \S+)?)?)"
)


class Reader:
    """Reads records from paragraphs, the pieces of a file between empty lines.

    The caller takes paragraphs from the same iterator, and hands over those it cannot read.
    """

    def __init__(self, paragraphs: Iterator[str], name: str) -> None:
        self.line = 0
        self._paragraphs = paragraphs
        self._name = name
        self._dialect = not name.lower().endswith(".test")
        self._lines: deque[str] = deque()
        self._conditions: list[Condition] = []
        self._connection: str | None = None

    def read(self, paragraph: str, line: int) -> Iterator[Record]:
        """Read a paragraph that follows line `line`, and any more that its records need."""
        self.line = line
        self._load(paragraph)
        condition_line = 0
        try:
            while self._lines or self._conditions or self._connection:
                if (text := self._next()) is None:
                    break
                words = text.split()
                if not words or words[0][0] == "#":
                    continue
                keyword = words[0].lower()
                if keyword in ("skipif", "onlyif"):
                    self._conditions.append(parse_condition(words))
                    condition_line = self.line
                elif keyword == "connection":
                    name = argument(words[1:], "connection NAME")
                    self._connection = None if name == "default" else name
                else:
                    yield self._record(parse_header(words))
        except MalformedError as error:
            raise ParseError(self._name, self.line, str(error)) from None
        if self._conditions:
            raise ParseError(self._name, condition_line, "no record follows this condition")

    def _load(self, paragraph: str) -> None:
        self._lines += paragraph.split("\n")
        self._lines.append("")

    def _next(self) -> str | None:
        if not self._lines:
            if (paragraph := next(self._paragraphs, None)) is None:
                return None
            self._load(paragraph)
        self.line += 1
        return self._lines.popleft().rstrip(" \t")

    def _next_in_record(self) -> str | None:
        """The next line, which is empty where the record ends."""
        # A line of spaces ends a record, but sqllogictest-rs reads on. Its files may do so
        # wherever the line below is neither a keyword nor a misspelt one.
        if self._dialect and self._lines and _SPACES.fullmatch(self._lines[0]):
            while _SPACES.fullmatch(self._lines[0]):
                self._next()
            word = self._lines[0].lstrip()[:20].partition(" ")[0].lower()
            if word.startswith("#") or get_close_matches(word, _KEYWORDS, 1, cutoff=0.75):
                return ""
        return self._next()

    def _record(self, header: Record) -> Record:
        # As in sqllogictest-rs, conditions pass over its one-line directives.
        if not isinstance(header, (Statement, Query, Let, System, Halt, HashThreshold)):
            return header._replace(line=self.line)
        record = header._replace(line=self.line, conditions=tuple(self._conditions))
        self._conditions.clear()
        if isinstance(record, (Halt, HashThreshold)):
            return record
        body, divided = self._body(record)
        if isinstance(record, System):
            return record._replace(command=body, stdout=self._block(record) if divided else None)
        record = record._replace(sql=body, connection=self._connection)
        self._connection = None
        return self._outcome(record) if divided else record

    def _body(self, record: Statement | Query | Let | System) -> tuple[str, bool]:
        """The SQL or command, and whether `----` follows it."""
        line = self._next_in_record()
        if line == "" and self._dialect:  # sqllogictest-rs allows an empty first line.
            line = self._next_in_record()
        lines = []
        while line and line != "----":
            if isinstance(record, System):
                lines.append(line)
            elif line[0] != "#":
                lines.append(_not_a_header(line))
            line = self._next_in_record()
        if not lines:
            raise ParseError(self._name, record.line, "no SQL or command follows this header")
        return "\n".join(lines), line == "----"

    def _outcome(self, record: Statement | Query | Let) -> Record:
        """Complete a record with what stands below its `----`."""
        if isinstance(record, Query) and not record.error:
            lines = []
            while line := self._next_in_record():
                # In the dialect, `#ff0000` is a value.
                if line[0] != "#" or (self._dialect and line[1:2] != " "):
                    lines.append(_not_a_header(line))
            return record._replace(expected="\n".join(lines))
        if isinstance(record, Let) or not record.error:
            raise MalformedError("only a query or an expected error may have `----`")
        if record.error.kind != "any":
            raise MalformedError("the error is given twice, in the header and below `----`")
        return record._replace(error=ExpectedError("exact", self._block(record)))

    def _block(self, record: Record) -> str:
        """Free text, which ends at two blank lines in a row."""
        lines: list[str] = []
        while (line := self._next()) is not None and (line or lines[-1:] != [""]):
            lines.append(line if isinstance(record, System) else _not_a_header(line))
        return "\n".join(lines).strip()


def _not_a_header(line: str) -> str:
    """Refuse a header inside a record, which would otherwise swallow the record it starts."""
    if _HEADER.fullmatch(line):
        raise MalformedError(f"a blank line is missing above {quoted(line)}")
    return line
