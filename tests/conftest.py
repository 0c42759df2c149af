"""Corpora and servers for the end-to-end tests. Start other servers with `playtest`."""

import fcntl
import os
from pathlib import Path

import pytest

import playtest
from corpusdir import Corpus, no_progress
from envserver.environments import ENVIRONMENTS


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for all the workers of a run."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


def _corpus(name, folder):
    if given := os.environ.get(f"TEST_{name.upper()}_CORPUS"):
        return Corpus.open(Path(given), name)
    with (folder / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (folder / name).exists():
            return Corpus.open(folder / name)
        return ENVIRONMENTS[name].build_corpus(folder / name, "starter", 0, no_progress)


@pytest.fixture(scope="session")
def sql_corpus(shared_folder):
    """The starter corpus, or the one that TEST_SQLITERUST_CORPUS names."""
    return _corpus("sqliterust", shared_folder)


@pytest.fixture(scope="session")
def inflate_corpus(shared_folder):
    """The default corpus, or the one that TEST_INFLATERUST_CORPUS names."""
    return _corpus("inflaterust", shared_folder)


@pytest.fixture(scope="session")
def sql_runs(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="session")
def sql_server(sql_corpus, sql_runs):
    options = ("--corpus", sql_corpus.path, "--runs", sql_runs)
    env = {"SERVER_SECRET": "only-the-server-knows"}
    with playtest.running_server("sqliterust", *options, env=env) as server:
        yield server


@pytest.fixture
async def agent(sql_server):
    """A new SQLiteRust episode."""
    async with playtest.play(sql_server) as agent:
        yield agent


@pytest.fixture
def engine(sql_corpus):
    """The reference. For the starter corpus it is not optimised, which saves most of the build."""
    files = playtest.crate_files(playtest.SOLUTIONS["sqliterust"])
    if sql_corpus.about["starter"]:
        files["Cargo.toml"] += "[profile.release]\nopt-level = 0\n"
    return files
