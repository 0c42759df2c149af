"""What a malformed file raises."""


class ParseError(ValueError):
    """A malformed file. It prints as `file:line: cause`."""

    def __init__(self, file: str, line: int, cause: str) -> None:
        # Passing every argument on lets the error cross a process pool.
        super().__init__(file, line, cause)
        self.file = file
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause}"


class MalformedError(Exception):
    """A cause, raised by code that does not know the file or the line."""


def quoted(text: str) -> str:
    """Quote a piece of the file for a one-line message."""
    return repr(text if len(text) <= 60 else text[:60] + "...")
