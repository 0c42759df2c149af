"""envserver as a user installs it, outside the checkout. `nox -s packages` runs these."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from playtest import ROOT, constant_engine, play, program, running_server

pytestmark = pytest.mark.skipif("TEST_WHEELS" not in os.environ, reason="run by `nox -s packages`")
STUBS = {
    "sqliterust": constant_engine("ROWS 0"),
    "inflaterust": program("fn main() { std::process::exit(1) }", "inflate"),
}


def with_pip(venv, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    wheels, pins = os.environ["TEST_WHEELS"], ROOT / "constraints.txt"
    install = ["install", "-q", "--no-compile", "--find-links", wheels, "-c", pins, "envserver"]
    subprocess.run([venv / "bin/pip", *install], check=True, cwd=tmp_path)


def with_uv_from_git(venv, tmp_path):
    # A repository of the files as they are now, so that uncommitted work is tested too.
    repository = tmp_path / "repository"
    listed = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listed, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    commit = "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm all"
    subprocess.run(commit, shell=True, cwd=repository, check=True)
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, venv], check=True, cwd=tmp_path)
    source = f"git+file://{repository}#subdirectory=apps/envserver"
    subprocess.run(
        ["uv", "pip", "install", "-q", "--python", venv, source], check=True, cwd=tmp_path
    )


@pytest.mark.parametrize("install", [with_pip, with_uv_from_git])
async def test_it_serves_and_grades_both_environments(
    install, tmp_path, monkeypatch, sql_corpus, inflate_corpus
):
    venv = tmp_path / "venv"
    install(venv, tmp_path)
    monkeypatch.chdir(tmp_path)
    elsewhere = [
        folder for folder in os.environ["PATH"].split(":") if not folder.startswith(str(ROOT))
    ]
    monkeypatch.setenv("PATH", ":".join(elsewhere))
    for corpus in (sql_corpus, inflate_corpus):
        name, crate = corpus.environment, tmp_path / corpus.environment
        for path, text in STUBS[name].items():
            (crate / path).parent.mkdir(parents=True, exist_ok=True)
            (crate / path).write_text(text)
        grade = [venv / "bin/envserver", "grade", name, crate, "--corpus", corpus.path, "--json"]
        graded = json.loads(subprocess.check_output(grade))
        assert graded["passed"] > graded["credited"] == 0

        options = ("--corpus", corpus.path, "--runs", tmp_path / "runs")
        with running_server(name, *options, python=venv / "bin/python") as server:
            async with play(server) as agent:
                await agent.write(STUBS[name])
                assert (await agent.run_tests()).metadata["passed"] == graded["passed"]
