import fcntl
import hashlib
import io
import json
import os
import zlib
from pathlib import Path

import pytest

from codecsuite import CodecSuite, build_corpus
from corpusdir import Corpus


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """The default corpus, built once for all xdist workers."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with (shared / "codec.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        out = shared / "codec"
        return Corpus.open(out) if out.exists() else build_corpus(out)


@pytest.fixture(scope="session")
def trial(corpus):
    return CodecSuite(corpus, mount=str(corpus.inputs)).trial()


def _read_job(trial):
    """Each case's header and stdin."""
    command = trial.command("program")
    root = Path(command[command.index("--root") + 1])
    job = io.BytesIO(trial.stdin)
    while line := job.readline():
        case = json.loads(line)
        payload = job.read(case["bytes"])
        yield case, (root / case["path"]).read_bytes() if case["path"] else payload


def _frame(case, code, stdout, stderr=""):
    frame = {
        "kind": "case",
        "id": case["id"],
        "outcome": "panic" if code == 101 else "exit",
        "code": code,
        "size": len(stdout),
        "sha256": hashlib.sha256(stdout).hexdigest(),
        "stderr": stderr,
        "bytes": 0,
    }
    if case["decode"] and code == 0:
        decoder = zlib.decompressobj({"deflate": -15, "gzip": 31}[case["decode"]])
        try:
            decoded = decoder.decompress(stdout)
            if not decoder.eof or decoder.unused_data:
                raise zlib.error("not one whole stream")
            frame["decoded_sha256"] = hashlib.sha256(decoded).hexdigest()
        except zlib.error as error:
            frame["decode_error"] = str(error)
    return frame


@pytest.fixture(scope="session")
def read_job():
    return _read_job


@pytest.fixture(scope="session")
def play():
    """Score `program(case, stdin) -> (code, stdout[, stderr])`, standing in for the runner."""

    def play(trial, program):
        frames = [_frame(case, *program(case, stdin)) for case, stdin in _read_job(trial)]
        frames.append({"kind": "end", "gave_up": None, "foreign": [], "bytes": 0})
        return trial.score("".join(f"{json.dumps(frame)}\n" for frame in frames).encode())

    return play
