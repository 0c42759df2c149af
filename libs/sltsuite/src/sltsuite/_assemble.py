"""The steps from a source to the two halves of a corpus."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import apsw

from corpusdir import CorpusError, Draft, Progress
from sltsuite._answers import (
    FILE_LIST,
    LEFT_OUT_LIST,
    QUERY_LIST,
    TRAIN,
    FileAnswers,
    write_answers,
)
from sltsuite._guessing import settle
from sltsuite._plan import Quota, families, quotas, top_ups, without_small_samples
from sltsuite._sift import Sifted, count_queries, sift
from sltsuite._source import fetch, find_tests
from sltsuite._starter import STARTER_QUERIES, write_starter
from sltsuite._summary import left_out_table, reasons, summary
from sltsuite._workers import Workers, workers

_MAX_REPLY_BYTES = 96 << 20
"""For the public queries, and again for the held-out ones. slt-runner keeps 128 MB of each."""


def assemble(draft: Draft, source: str | None, seed: int, queries: int, progress: Progress) -> None:
    """Fill `draft`."""
    starter = source == "starter"
    if starter:
        top, queries = write_starter(draft.scratch, seed), min(queries, STARTER_QUERIES)
    else:
        top = fetch(source, draft.scratch, progress)
    paths, left_out = find_tests(top)
    family = families(list(paths))

    with workers(max(1, len(paths)), progress) as pool:
        counts = pool.map("counting", count_queries, {name: (paths[name],) for name in paths})
        quota = quotas(counts, family, queries)
        sifted = _sift_all(pool, top, paths, quota, seed)
        held_out = {file.name: len(file.held_out) for file in _settled(sifted, family)}
        if larger := top_ups(quota, held_out, family):
            sifted |= _sift_all(pool, top, paths, larger, seed, "drawing more to hold out")
    files = without_small_samples(_settled(sifted, family))

    left_out = sorted([*left_out, *(item for file in sifted.values() for item in file.left_out)])
    if not any(answer.reply for file in files for answer in file.public):
        causes = "".join(f"; left out {line}" for line in reasons(left_out)[:3])
        raise CorpusError(f"the source has no usable query that returns a row{causes}")
    for side in ([file.public for file in files], [file.held_out for file in files]):
        if sum(len(answer.reply) for answers in side for answer in answers) > _MAX_REPLY_BYTES:
            raise CorpusError(
                f"the queries return over {_MAX_REPLY_BYTES >> 20} MB together, which is more "
                "than a run may print: draw fewer, or leave out the files with the largest results"
            )
    _write_inputs(draft.inputs, sifted, files)
    write_answers(draft.answers, files)
    _write(draft.answers / LEFT_OUT_LIST, left_out_table(left_out))
    draft.about.update(
        starter=starter,
        seed=seed,
        sqlite=apsw.sqlite_lib_version(),
        summary=summary(files, list(sifted.values()), left_out),
    )


def _sift_all(
    pool: Workers,
    top: Path,
    paths: Mapping[str, Path],
    quota: Mapping[str, Quota],
    seed: int,
    step: str = "checking with SQLite",
) -> dict[str, Sifted]:
    busiest_first = sorted(quota, key=lambda name: -quota[name].spare)
    return pool.map(step, sift, {n: (top, paths[n], n, quota[n], seed) for n in busiest_first})


def _settled(sifted: Mapping[str, Sifted], family: Mapping[str, str]) -> list[FileAnswers]:
    public = {name: file.public for name, file in sifted.items() if file.text}
    return settle(public, {name: sifted[name].spare for name in public}, family)


def _write_inputs(half: Path, sifted: Mapping[str, Sifted], files: list[FileAnswers]) -> None:
    for file in files:
        _write(half / TRAIN / file.name, [sifted[file.name].text])
    _write(half / FILE_LIST, (f"{file.name}\n" for file in files))
    _write(half / QUERY_LIST, (f"{f.name}\t{answer.line}\n" for f in files for answer in f.public))


def _write(path: Path, pieces: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(pieces).encode())
