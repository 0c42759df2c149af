"""Run a suite's runner outside any sandbox."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from bench.measure import run
from codecsuite import CodecSuite
from corpusdir import Corpus
from playtest import SOLUTIONS
from rustgrader import Suite
from sltsuite import SqlSuite


class Ran(NamedTuple):
    """The times are CPU times."""

    output: bytes
    runner_seconds: float
    program_seconds: float


def run_reference(corpus: Corpus, scratch: Path) -> Ran:
    crate = SOLUTIONS[corpus.environment]
    as_graded = {"RUSTFLAGS": "-C target-feature=+crt-static", "CARGO_INCREMENTAL": "1"}
    run(
        "cargo",
        "build",
        "--release",
        "--target-dir",
        scratch,
        cwd=crate,
        env=os.environ | as_graded,
    )
    kind = SqlSuite if corpus.environment == "sqliterust" else CodecSuite
    return run_program(kind(corpus, mount=str(corpus.inputs)), scratch / "release" / crate.name)


def run_program(suite: Suite, program: Path) -> Ran:
    trial = suite.trial()
    with tempfile.TemporaryFile() as job, tempfile.TemporaryFile() as output:
        job.write(trial.stdin)
        job.seek(0)
        runner = subprocess.Popen(trial.command(str(program.resolve())), stdin=job, stdout=output)
        # Until it is reaped, the kernel keeps its own time apart from its children's.
        os.waitid(os.P_PID, runner.pid, os.WEXITED | os.WNOWAIT)
        fields = Path(f"/proc/{runner.pid}/stat").read_text().rpartition(")")[2].split()
        if runner.wait():
            raise RuntimeError(f"the runner failed with status {runner.returncode}")
        times = [int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in fields[11:15]]
        output.seek(0)
        return Ran(output.read(), sum(times[:2]), sum(times[2:]))
