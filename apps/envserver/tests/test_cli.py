import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
import typer

from envserver.cli import app

ENGINE = 'fn main() { for _ in std::io::stdin().lines() { println!("ROWS 0") } }'


@pytest.fixture
def envserver(tmp_path):
    def run(*arguments, **env):
        return subprocess.run(
            [sys.executable, "-m", "envserver", *map(str, arguments)],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | {"XDG_DATA_HOME": str(tmp_path / "data")} | env,
        )

    return run


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    out = tmp_path_factory.mktemp("cli") / "corpus"
    build = ["corpus", "build", "SQLiteRust", "--source", "starter", "--out", out]
    subprocess.run([sys.executable, "-m", "envserver", *build], check=True)
    return out


@pytest.fixture
def crate(tmp_path):
    (tmp_path / "crate/src").mkdir(parents=True)
    (tmp_path / "crate/Cargo.toml").write_text('[package]\nname = "clonedb"\nedition = "2021"\n')
    (tmp_path / "crate/src/main.rs").write_text(ENGINE)
    return tmp_path / "crate"


def test_grade_prints_one_object_and_fails_unless_scored(envserver, corpus, crate):
    scored = envserver(
        "grade", "sqliterust", crate, ENVSERVER_CORPUS=str(corpus), ENVSERVER_JSON="1"
    )
    result = json.loads(scored.stdout)
    assert (scored.returncode, result["status"], result["finished"]) == (0, "scored", False)
    assert result["total"] > result["passed"] > result["credited"] == 0
    assert result["seconds"]["total"] > result["seconds"]["build"] > 0
    assert "starter corpus" in scored.stderr
    assert sorted(path.name for path in crate.iterdir()) == ["Cargo.toml", "src"]

    (crate / "build.rs").write_text("fn main() {}")
    refused = envserver("grade", "sqliterust", crate, "--corpus", corpus)
    assert refused.returncode == 1
    assert "[build_script] Cargo.toml" in refused.stdout


def test_a_built_corpus_becomes_the_default(envserver, corpus, tmp_path):
    assert envserver("corpus", "build", "sqliterust", "--source", "starter").returncode == 0
    default = tmp_path / "data/envserver/corpora/sqliterust"
    assert (default / "corpus.json").read_bytes() == (corpus / "corpus.json").read_bytes()
    assert "is whole" in envserver("corpus", "check", default).stdout
    doctor = envserver("doctor")
    assert (doctor.returncode, doctor.stdout.count("ok  ")) == (0, 4)
    assert str(default) in doctor.stdout


def test_mistakes_get_one_line(envserver, corpus, crate, tmp_path):
    damaged = shutil.copytree(corpus, tmp_path / "damaged")
    (damaged / "inputs/manifests/train_files.txt").write_text("")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, words in [
            (["grade", "sqlite", crate], "'sqlite' is not one of"),
            (["grade", "sqliterust", "nowhere"], "does not exist"),
            (["grade", "inflaterust", crate, "--corpus", corpus], "is a corpus for sqliterust"),
            (["grade", "sqliterust", crate, "--corpus", damaged], "do not match"),
            (["grade", "sqliterust", crate, "--sandbox-option", "x"], "NAME=VALUE"),
            (["corpus", "check", crate], "not a corpus"),
            (["corpus", "build", "sqliterust", "--source", "nowhere"], "nowhere"),
            (
                ["corpus", "build", "sqliterust", "--source", "starter", "--out", crate],
                "new folder",
            ),
            (["corpus", "build", "inflaterust", "--source", crate], "always generated"),
            (["serve", "sqliterust", "--host", "0.0.0.0"], "needs a key"),
            (
                ["serve", "sqliterust", "--corpus", corpus, "--port", taken.getsockname()[1]],
                "cannot listen",
            ),
            (["report", "nowhere"], "nowhere"),
        ]:
            result = envserver(*arguments)
            assert result.returncode in (1, 2), arguments
            assert "Traceback" not in result.stderr
            assert result.stderr.splitlines()[-1].startswith("envserver: ")
            assert words in result.stderr.splitlines()[-1]


def test_doctor_says_how_to_get_a_toolchain(envserver, corpus):
    doctor = envserver("doctor", "--corpus", corpus, PATH="/nowhere")
    assert doctor.returncode == 1
    assert "FAIL  toolchain: rustc is missing" in doctor.stdout
    assert "skip  jail" in doctor.stdout


def test_doctor_says_how_to_allow_user_namespaces(envserver, corpus, tmp_path):
    refusal = "bwrap: setting up uid map: Permission denied"
    (tmp_path / "bwrap").write_text(f"#!/bin/sh\necho '{refusal}' >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    doctor = envserver("doctor", "--corpus", corpus, PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert doctor.returncode == 1
    assert f"FAIL  sandbox: {refusal}" in doctor.stdout
    assert "apparmor_restrict_unprivileged_userns" in doctor.stdout


def test_every_option_has_a_variable():
    def options(command):
        yield from (option for option in command.params if option.opts[0].startswith("--"))
        for subcommand in getattr(command, "commands", {}).values():
            yield from options(subcommand)

    found = {option.opts[0]: option.envvar for option in options(typer.main.get_command(app))}
    assert found["--clean-builds"] == "ENVSERVER_CLEAN_BUILDS"
    assert all(variable.startswith("ENVSERVER_") for variable in found.values())


def test_only_serve_imports_the_sdk():
    check = "import sys, envserver.cli, envserver.commands; sys.exit('openreward' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
