"""Scoring, and the reference engine, beside SQLite in process."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median

import apsw

from bench.measure import faster, relative, timed
from bench.runs import run_reference
from corpusdir import Corpus
from sltparse import Query, Statement, parse_file
from sltsuite import SqlSuite
from sltsuite._answers import TRAIN, read_answers
from sltsuite._frames import read_frames

_OTHER_DIGITS = bytes.maketrans(b"123456789", b"234567891")


def against_sqlite(corpus: Corpus, scratch: Path) -> None:
    ran = run_reference(corpus, scratch)
    output, reference = ran.output, ran.runner_seconds + ran.program_seconds
    sqlite = sqlite_seconds(corpus)
    answers = (answer for file in read_answers(corpus) for answer in file.public + file.held_out)
    values = sum(len(answer.types) * answer.reply.count(b"\n") for answer in answers)
    wrong = rewritten(output, lambda reply: reply.translate(_OTHER_DIGITS))
    for what, raw in ((f"Scoring {values:,} values", output), ("The same, all wrong", wrong)):
        # A new suite each time, as one remembers the replies that it has passed.
        scoring = median(timed(partial(SqlSuite(corpus).trial().score, raw)) for _ in range(5))
        faster(what, scoring, "SQLite running those records", sqlite, "10x faster")
    relative(
        "CPU of the reference engine and its runner", reference, "the same", sqlite, "at most 1.5x"
    )


def sqlite_seconds(corpus: Corpus) -> float:
    """The CPU time that apsw takes to run each statement once, and every query."""
    seconds = 0.0
    for file in read_answers(corpus):
        records = parse_file(corpus.inputs / TRAIN / file.name)
        script = [(r.line, r.sql) for r in records if isinstance(r, Statement | Query)]
        script += [(answer.line, answer.sql) for answer in file.held_out]
        script.sort(key=lambda step: step[0])
        start = time.process_time()
        connection = apsw.Connection(":memory:")
        for _, sql in script:
            with suppress(apsw.Error):
                connection.execute(sql).fetchall()
        seconds += time.process_time() - start
    return seconds


def rewritten(output: bytes, change: Callable[[bytes], bytes]) -> bytes:
    """`output` with each reply changed, at the same length."""
    result = bytearray(output)
    for frame, start in read_frames(output)[0].values():
        for _, _, size in frame.queries:
            result[start : start + size] = change(output[start : start + size])
            start += size
    return bytes(result)
