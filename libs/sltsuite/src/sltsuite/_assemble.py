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
from sltsuite._plan import families, quotas
from sltsuite._sift import Sifted, count_queries, sift
from sltsuite._source import fetch, find_tests
from sltsuite._starter import STARTER_QUERIES, write_starter
from sltsuite._summary import left_out_table, reasons, summary
from sltsuite._workers import workers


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
        busiest_first = sorted(paths, key=lambda name: -min(quota[name].public, counts[name]))
        jobs = {name: (top, paths[name], name, quota[name], seed) for name in busiest_first}
        sifted = pool.map("checking with SQLite", sift, jobs)

    left_out = sorted([*left_out, *(item for file in sifted.values() for item in file.left_out)])
    kept = {name: file for name, file in sifted.items() if file.text}
    if not any(answer.reply for file in kept.values() for answer, _ in file.public):
        causes = "".join(f"; left out {line}" for line in reasons(left_out)[:3])
        raise CorpusError(f"the source has no usable query that returns a row{causes}")
    files = settle(
        {name: file.public for name, file in kept.items()},
        {name: file.spare for name, file in kept.items()},
        family,
    )

    _write_inputs(draft.inputs, kept, files)
    write_answers(draft.answers, files)
    _write(draft.answers / LEFT_OUT_LIST, left_out_table(left_out))
    draft.about.update(
        starter=starter,
        seed=seed,
        sqlite=apsw.sqlite_lib_version(),
        summary=summary(files, list(sifted.values()), left_out),
    )


def _write_inputs(half: Path, kept: Mapping[str, Sifted], files: list[FileAnswers]) -> None:
    for name, file in kept.items():
        _write(half / TRAIN / name, [file.text])
    _write(half / FILE_LIST, (f"{name}\n" for name in kept))
    _write(half / QUERY_LIST, (f"{f.name}\t{answer.line}\n" for f in files for answer in f.public))


def _write(path: Path, pieces: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(pieces).encode())
