"""The usual way to do this job: a clean `cargo build --release`, then sqllogictest-bin."""

import os
import shutil
from pathlib import Path

from bench.measure import faster, run, timed
from corpusdir import Corpus
from playtest import ROOT, SOLUTIONS
from sltparse import Query, Statement, parse_file

HERE = Path(__file__).parent
_VERSION = "0.29.1"


def find_peer() -> Path:
    folder = ROOT / ".tools"
    if found := shutil.which("sqllogictest", path=f"{os.environ['PATH']}:{folder / 'bin'}"):
        return Path(found)
    run("cargo", "install", f"sqllogictest-bin@{_VERSION}", "--root", folder)
    return folder / "bin/sqllogictest"


def clean_build_then_peer(corpus: Corpus, scratch: Path) -> float:
    """The median of three, after checking that the peer runs every record."""
    crate = scratch / "peer-engine"
    shutil.copytree(SOLUTIONS["sqliterust"], crate, ignore=shutil.ignore_patterns("target"))
    shutil.copy(HERE / "peer_frontend.rs", crate / "src/protocol.rs")

    def build() -> None:
        shutil.rmtree(crate / "target", ignore_errors=True)
        run("cargo", "build", "--release", "--target-dir=target", cwd=crate)

    building = timed(build, 3)
    tests = scratch / "peer-tests"
    command = _prepared(corpus, tests, str(crate / "target/release/clonedb"))
    run(*command, cwd=tests, env=os.environ | {"BENCH_TALLY": str(scratch / "tally")})
    records = sum(
        isinstance(r, Statement | Query) for f in tests.rglob("*.test") for r in parse_file(f)
    )
    if (scratch / "tally").stat().st_size != records:
        raise RuntimeError(f"the peer did not run all {records:,} records")
    running = timed(lambda: run(*command, cwd=tests), 3)
    print(
        f"(clean build {building:.2f} s; the peer ran all {records:,} records in {running:.2f} s)"
    )
    return building + running


def runner_against_peer(corpus: Corpus, scratch: Path) -> None:
    engine, tests = scratch / "idle", scratch / "idle-tests"
    flags = ("-O", "-Ctarget-feature=+crt-static", "--edition=2021")
    run("rustc", *flags, HERE / "idle_engine.rs", "-o", engine)
    peer = _prepared(corpus, tests, f"{engine} json")
    ours = ("slt-runner", "--engine", engine, "--frames", "--root", tests)
    files = ("--files-from", corpus.inputs / "manifests/train_files.txt")
    faster(
        "slt-runner, jail on, idle engine",
        timed(lambda: run(*ours, *files), 5),
        "the peer, same engine",
        timed(lambda: run(*peer, cwd=tests), 5),
        "5x faster",
    )


def _prepared(corpus: Corpus, tests: Path, engine: str) -> list[object]:
    """The peer leaves a file at its first mismatch, so it first records this engine's replies."""
    shutil.copytree(corpus.inputs / "train", tests)
    for path in tests.rglob("*.test"):  # `--override` turns `ok` into `error`, but not back.
        path.write_text(path.read_text().replace("statement error\n", "statement ok\n"))
    peer = [find_peer(), "--engine=external", f"--external-engine-command-template=exec {engine}"]
    run(*peer, "--override", "**/*.test", cwd=tests)
    return [*peer, f"--jobs={os.cpu_count()}", "**/*.test"]
