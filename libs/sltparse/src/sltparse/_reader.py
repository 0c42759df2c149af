"""The general reader: any record, a line at a time."""

from sltparse._errors import MalformedError, ParseError
from sltparse._headers import argument, parse_condition, parse_header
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

_SPACES = " \t"


class Reader:
    """A cursor over `text`, whose lines all end in LF.

    `pos` is the start of a line, and `line` is the number of lines before it.
    """

    def __init__(self, text: str, name: str) -> None:
        self.text = text
        self.name = name
        self.pos = 0
        self.line = 0
        self._conditions: list[Condition] = []
        self._connection: str | None = None

    @property
    def pending(self) -> bool:
        """Whether lines already read apply to a record still to come."""
        return bool(self._conditions or self._connection)

    def read(self) -> Record | None:
        """Read the next record, or return None at the end of the text."""
        try:
            while (line := self._next()) is not None:
                words = line.split()
                if not words or words[0][0] == "#":
                    continue
                keyword = words[0].lower()
                if keyword in ("skipif", "onlyif"):
                    self._conditions.append(parse_condition(words))
                elif keyword == "connection":
                    name = argument(words[1:], "connection NAME")
                    self._connection = None if name == "default" else name
                else:
                    return self._record(parse_header(words)._replace(line=self.line))
        except MalformedError as error:
            raise ParseError(self.name, self.line, str(error)) from None
        if self._conditions:
            raise ParseError(self.name, self.line, "the file ends after a condition")
        return None

    def _next(self) -> str | None:
        end = self.text.find("\n", self.pos)
        if end < 0:
            return None
        line = self.text[self.pos : end]
        self.pos = end + 1
        self.line += 1
        return line.rstrip(_SPACES)

    def _record(self, record: Record) -> Record:
        # As in sqllogictest-rs, conditions pass over its one-line directives.
        if isinstance(record, Statement | Query | Let | System | Halt | HashThreshold):
            record = record._replace(conditions=tuple(self._conditions))
            self._conditions.clear()
        if isinstance(record, Statement | Query | Let):
            sql, divided = self._body(record)
            record = record._replace(sql=sql, connection=self._connection)
            self._connection = None
            return self._outcome(record) if divided else record
        if isinstance(record, System):
            command, divided = self._body(record)
            return record._replace(command=command, stdout=self._block() if divided else None)
        return record

    def _body(self, record: Record) -> tuple[str, bool]:
        """The SQL or command, and whether `----` follows it."""
        lines = []
        while (line := self._next()) and line != "----":
            if line[0] != "#" or isinstance(record, System):
                lines.append(line)
        if not lines:
            raise ParseError(self.name, record.line, "the record has no SQL or command")
        return "\n".join(lines), line == "----"

    def _outcome(self, record: Statement | Query | Let) -> Record:
        if isinstance(record, Query) and not record.error:
            lines = []
            while line := self._next():
                if line[0] != "#":
                    lines.append(line)
            return record._replace(expected="\n".join(lines))
        if isinstance(record, Let) or not record.error:
            raise MalformedError("only a query or an expected error may have `----`")
        if record.error.kind != "any":
            raise MalformedError("the error is given twice, in the header and below `----`")
        return record._replace(error=ExpectedError("exact", self._block()))

    def _block(self) -> str:
        """Free text, which ends at two blank lines in a row."""
        lines: list[str] = []
        while (line := self._next()) is not None and (line or lines[-1:] != [""]):
            lines.append(line)
        return "\n".join(lines).strip()
