import json
from collections import defaultdict
from contextlib import suppress

import apsw
import pytest

from sltparse import Statement, parse_file
from sltsuite import SqlSuite, build_corpus


@pytest.fixture(scope="session")
def starter(tmp_path_factory):
    return build_corpus(tmp_path_factory.mktemp("starter") / "corpus", source="starter")


@pytest.fixture(scope="session")
def suite(starter):
    return SqlSuite(starter)


@pytest.fixture
def source(tmp_path):
    """Write files, by their relative paths, into a new folder."""

    def write(files, name="source"):
        for path, text in files.items():
            (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / path).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def build(source, tmp_path):
    """Build a corpus from files, or from the text of one."""

    def build(files, **options):
        folder = source({"a.test": files} if isinstance(files, str) else files)
        return build_corpus(tmp_path / "corpus", source=str(folder), **options)

    return build


@pytest.fixture(scope="session")
def left_out():
    """The reason for each record and file that a corpus left out, by file and line."""

    def read(corpus):
        lines = (corpus.answers / "left_out.tsv").read_text().splitlines()[1:]
        rows = [line.split("\t") for line in lines]
        return {(file, int(line or 0)): why for file, line, why, _ in rows}

    return read


def _literal(value):
    if isinstance(value, str):
        escaped = value.replace("\\", r"\\").replace("\t", r"\t").replace("\n", r"\n")
        return "'" + escaped.replace("\r", r"\r").replace("'", "''") + "'"
    if isinstance(value, bytes):
        return f"X'{value.hex()}'"
    return "NULL" if value is None else repr(value)


def _pass(records, held_out):
    """SQLite's reply to each query of a pass, as (line, sql, reply)."""
    steps = [
        (record.line, isinstance(record, Statement), record.line, record.sql) for record in records
    ]
    if held_out:
        steps = [step for step in steps if step[1]]
        steps += [(query["after"], False, n, query["sql"]) for n, query in enumerate(held_out)]
    connection = apsw.Connection(":memory:")
    for _, is_statement, line, sql in sorted(steps, key=lambda step: step[0]):
        if is_statement:
            with suppress(apsw.Error):
                connection.execute(sql).fetchall()
        else:
            rows = connection.execute(sql)
            yield line, sql, "".join("\t".join(map(_literal, row)) + "\n" for row in rows).encode()


@pytest.fixture(scope="session")
def play():
    """What slt-runner prints for an engine.

    The engine is called with the SQL, SQLite's reply and whether the query is held out. It
    returns its rows, or an outcome and its bytes. Keywords go into the public or the last frame.
    """
    passes = {}

    def sqlite(suite):
        held_out = defaultdict(list)
        for query in map(json.loads, suite.trial().stdin.splitlines()):
            held_out[query["file"]].append(query)
        inputs = suite.corpus.inputs
        for name in (inputs / "manifests/train_files.txt").read_text().splitlines():
            records = list(parse_file(inputs / "train" / name))
            yield name, False, list(_pass(records, None))
            if name in held_out:
                yield name, True, list(_pass(records, held_out[name]))

    def play(suite, engine=lambda sql, reply, held_out: reply, **fields):
        if suite not in passes:
            passes[suite] = list(sqlite(suite))
        end = {"kind": "end", "gave_up": fields.pop("gave_up", None), "bytes": 0}
        end["foreign"] = fields.pop("foreign", [])
        output = b""
        for name, held_out, steps in reversed(passes[suite]):
            results = [engine(sql, reply, held_out) for _, sql, reply in steps]
            results = [("rows", r) if isinstance(r, bytes) else r for r in results]
            payload = b"".join(data for _, data in results)
            frame = {
                "kind": "file",
                "file": name,
                "held_out": held_out,
                "queries": [[s[0], r[0], len(r[1])] for s, r in zip(steps, results, strict=True)],
                "statements": [],
                "statements_failed": 0,
                "notes": [],
                "bytes": len(payload),
            }
            output += json.dumps(frame | ({} if held_out else fields)).encode() + b"\n" + payload
        return output + json.dumps(end).encode() + b"\n"

    return play
