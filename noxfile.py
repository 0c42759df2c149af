"""Every check. `./dev test` sets up the environment that these sessions run in."""

import os
import tempfile
from pathlib import Path

import nox

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "types", "rust", "packages", "tests"]

CRATES = ("harness", "solutions/clonedb", "solutions/inflate", "examples/jsonrust/solution")
LIBRARIES = sorted(Path("libs").iterdir())
PYTEST = ("pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadgroup")


@nox.session
def lint(session: nox.Session) -> None:
    """ruff, the import rules, rustfmt and clippy."""
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("lint-imports")
    session.run("rustfmt", "--check", "--edition=2024", *Path("bench").glob("*.rs"))
    for crate in CRATES:
        with session.chdir(crate):
            session.run("cargo", "fmt", "--all", "--check")
            session.run("cargo", "clippy", "-q", "--workspace", "--all-targets", "--", "-Dwarnings")


@nox.session
def types(session: nox.Session) -> None:
    """mypy, strict, on everything but the tests."""
    session.run("mypy")


@nox.session
def rust(session: nox.Session) -> None:
    """The tests of the harness and of the reference solutions."""
    for crate in CRATES:
        with session.chdir(crate):
            session.run("cargo", "test", "-q", "--workspace")


@nox.session
def tests(session: nox.Session) -> None:
    """Every Python test, the golden ones included. Arguments after `--` go to pytest."""
    session.run(*PYTEST, *session.posargs)


@nox.session
def golden(session: nox.Session) -> None:
    """Only the tests of the invariants in docs/architecture.md."""
    session.run(*PYTEST, "-m", "golden", *session.posargs)


@nox.session
def packages(session: nox.Session) -> None:
    """Test each library's wheel alone, then envserver as users install it."""
    env = {"UV_CONSTRAINT": str(Path("constraints.txt").resolve())}
    with tempfile.TemporaryDirectory() as folder:
        wheels = f"{folder}/wheels"
        session.run("uv", "build", "-q", "--all-packages", "--wheel", "--out-dir", wheels)
        install = ("uv", "pip", "install", "-q", "--find-links", wheels, "--python")
        for library in LIBRARIES:
            venv = f"{folder}/{library.name}"
            (wheel,) = Path(wheels).glob(f"{library.name}-*.whl")
            session.run("uv", "venv", "-q", "--python", ".venv/bin/python", venv)
            session.run(*install, venv, wheel, "pytest", "pytest-asyncio", "hypothesis", env=env)
            # Without the checkout's own programs, so that the wheel must bring what it needs.
            path = [
                p for p in os.environ["PATH"].split(":") if Path(p) != Path(".venv/bin").resolve()
            ]
            session.run(
                *(f"{venv}/bin/pytest", "-q", "-o", "pythonpath=", library / "tests"),
                env={"PATH": ":".join([f"{venv}/bin", *path])},
            )
        # The third environment needs just these two libraries.
        python = f"{folder}/rustgrader/bin/python"
        session.run(*install, python, "codecsuite", env=env)
        env |= {"TEST_WHEELS": wheels, "TEST_JSONRUST_PYTHON": python}
        session.run(*PYTEST, "-q", "tests/installed", "tests/examples/test_jsonrust.py", env=env)


@nox.session
def bench(session: nox.Session) -> None:
    """Speed, as ratios from one run: `nox -s bench -- --help`."""
    session.run("python", "-m", "bench", *session.posargs)


@nox.session
def soak(session: nox.Session) -> None:
    """Hundreds of episodes while graders are killed: `nox -s soak -- --help`."""
    session.run("python", "-m", "bench.soak", *session.posargs)
