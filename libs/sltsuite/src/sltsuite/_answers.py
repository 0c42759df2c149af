"""The layout of a SQL corpus, and what its answers half stores."""

from pathlib import Path
from typing import NamedTuple

import msgspec

from corpusdir import Corpus, CorpusError

ENVIRONMENT = "sqliterust"
TRAIN = "train"
FILE_LIST = "manifests/train_files.txt"
QUERY_LIST = "manifests/train_queries.tsv"
LEFT_OUT_LIST = "left_out.tsv"
_ANSWERS = "answers-v1.msgpack"


class Answer(NamedTuple):
    """A query, and what SQLite replies to it."""

    line: int
    """In the inputs file: the query's header or, if it is held out, the statement before it."""
    sql: str
    types: str
    sort: str
    reply: bytes
    """SQLite's rows as protocol lines. They are sorted if the query leaves their order free."""
    rendered: bytes | None
    """The rows rendered by `types` and sorted, or None if that is `reply` again."""
    guessable: bool = False

    @property
    def table(self) -> bytes:
        return self.rendered or self.reply


class FileAnswers(NamedTuple):
    """The queries of one inputs file."""

    name: str
    family: str
    public: list[Answer]
    held_out: list[Answer]


def write_answers(half: Path, files: list[FileAnswers]) -> None:
    (half / _ANSWERS).write_bytes(msgspec.msgpack.encode(files))


def read_answers(corpus: Corpus) -> list[FileAnswers]:
    try:
        data = (corpus.answers / _ANSWERS).read_bytes()
    except FileNotFoundError:
        raise CorpusError(
            f"{corpus.path} has no {ENVIRONMENT} answers that this release reads: "
            "build the corpus again"
        ) from None
    return msgspec.msgpack.decode(data, type=list[FileAnswers])
