"""Files and text to records."""

import os
from collections.abc import Iterator
from pathlib import Path

from sltparse._errors import ParseError
from sltparse._records import Record
from sltparse._scanner import scan


def parse_file(path: str | os.PathLike[str]) -> Iterator[Record]:
    """Yield the records of a UTF-8 file. Iterating raises `ParseError` at the first fault."""
    try:
        text = Path(path).read_bytes().decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ParseError(os.fspath(path), line, "not UTF-8; save the file as UTF-8") from None
    return parse_text(text, os.fspath(path))


def parse_text(text: str, name: str = "<text>") -> Iterator[Record]:
    """Yield the records of `text`. `name` stands for the file, as if it were its path."""
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return scan(text.rstrip("\n"), name)
