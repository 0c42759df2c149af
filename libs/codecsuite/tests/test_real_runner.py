import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


@pytest.mark.skipif(
    not all(shutil.which(tool, path=PATH) for tool in ("inflate-runner", "rustc")),
    reason="needs inflate-runner and rustc",
)
def test_a_rust_program_is_scored_through_the_runner(trial, tmp_path):
    source, binary = Path(__file__).with_name("stored_gzip.rs"), tmp_path / "inflate"
    flags = ["--edition=2021", "-O", "-Ctarget-feature=+crt-static"]
    subprocess.run(["rustc", *flags, source, "-o", binary], check=True)
    output = subprocess.check_output(
        trial.command(str(binary)), input=trial.stdin, env={"PATH": PATH}
    )
    score = trial.score(output)
    credited = {group.name: group.credited for group in score.groups if group.credited}
    assert credited == {"encode/deflate/valid": 4, "encode/gzip/valid": 4}
    assert score.passed == 8 + 66 + 61
    failures = {failure.case: failure for failure in score.failures}
    assert failures["reject/bunzip2/001"].reason == "panicked"
    assert "not written yet" in failures["reject/bunzip2/001"].detail
    assert failures["encode/gzip/shrink/001"].reason == "output is over the target"
