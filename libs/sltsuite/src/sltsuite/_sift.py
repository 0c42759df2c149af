"""One source file to one inputs file: draw its queries, and keep what SQLite vouches for."""

import hashlib
import random
from itertools import compress, count, repeat
from operator import is_, not_
from pathlib import Path
from typing import NamedTuple, cast

import apsw

from sltparse import ParseError, Query, Record
from sltsuite._answers import Answer
from sltsuite._oracle import MAX_HEAP_BYTES, Unusable
from sltsuite._plan import HELD_OUT_SHARE, Quota
from sltsuite._script import MAX_FILE_BYTES, LeftOut, plain_records, read_script
from sltsuite._tokens import split_statements
from sltsuite._transcript import Transcript

_MAX_REPLAYS = 50


class Sifted(NamedTuple):
    """What is kept of a file. Each answer comes with its `likeness`."""

    text: str
    public: list[tuple[Answer, bytes]]
    spare: list[tuple[Answer, bytes]]
    statements: int
    source_queries: int
    left_out: list[LeftOut]


def count_queries(path: Path) -> int:
    """Roughly how many queries a file has, in a small part of the time that parsing takes."""
    return path.read_bytes().count(b"\n----") if path.stat().st_size <= MAX_FILE_BYTES else 0


def sift(top: Path, path: Path, name: str, quota: Quota, seed: int) -> Sifted:
    """Sift the file at `path`. This limits SQLite's memory, so it needs a process of its own."""
    apsw.hard_heap_limit(MAX_HEAP_BYTES)
    try:
        records = read_script(top, path, name)
    except ParseError as error:
        return Sifted("", [], [], 0, 0, [LeftOut(name, 0, "it cannot be read", str(error))])
    # These steps see millions of records, so they avoid a Python loop.
    is_query = list(map(is_, map(type, records), repeat(Query)))
    queries = list(compress(count(), is_query))
    drawn = _draw(records, queries, quota, seed, name)
    used = sorted([*drawn, *compress(count(), map(not_, is_query))])

    run = Transcript()
    left_out: list[LeftOut] = []
    for record in plain_records(map(records.__getitem__, used), name, left_out):
        if run.replays > _MAX_REPLAYS:
            why = f"it follows {_MAX_REPLAYS} statements that had to be undone"
            left_out.append(LeftOut(name, record.line, why))
            continue
        parts = split_statements(record.sql)
        for sql in parts or [""]:
            try:
                if not parts or (len(parts) > 1 and (type(record) is Query or record.error)):
                    raise Unusable("it is not one SQL statement")
                if isinstance(record, Query):
                    run.query(record, sql, public=_is_public(record, quota, seed))
                else:
                    run.statement(sql, fails=record.error is not None)
            except Unusable as error:
                left_out.append(LeftOut(name, record.line, error.why, error.detail))
                break
    if not run.text:
        left_out.append(LeftOut(name, 0, "it has no record that SQLite can run"))
    text = "".join(run.text)
    return Sifted(text, run.public, run.spare, len(run.statements), len(queries), left_out)


def _draw(
    records: list[Record], queries: list[int], quota: Quota, seed: int, name: str
) -> list[int]:
    """Which of `queries` to use."""
    wanted = {True: quota.public, False: quota.spare}
    enough = 2 * max(quota.public, HELD_OUT_SHARE * quota.spare) + 50
    drawn = []
    for index in random.Random(f"{seed} {name}").sample(queries, min(enough, len(queries))):
        public = _is_public(cast(Query, records[index]), quota, seed)
        if wanted[public]:
            wanted[public] -= 1
            drawn.append(index)
            if len(drawn) == quota.public + quota.spare:
                break
    return drawn


def _is_public(query: Query, quota: Quota, seed: int) -> bool:
    """A hash of its text decides a query's side.

    Dropping the spares that repeat a public query instead would leave the held-out side short of
    the simplest queries, which repeat the most.
    """
    digest = hashlib.sha256(f"{seed} {query.sql}".encode()).digest()
    return not quota.spare or digest[0] % HELD_OUT_SHARE != 0
