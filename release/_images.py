"""Build each environment's sandbox image and server image from one corpus."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from release._programs import ROOT, run
from rustgrader import Task


@dataclass(frozen=True)
class Bases:
    """Debian images to build on. The Dockerfiles name the defaults."""

    python: str | None = None
    rust: str | None = None


@dataclass(frozen=True)
class Images:
    sandbox: str
    server: str

    @classmethod
    def named(cls, prefix: str, environment: str, tag: str) -> "Images":
        return cls(f"{prefix}{environment}-sandbox:{tag}", f"{prefix}{environment}-server:{tag}")


def build_images(
    tasks: Iterable[Task], runners: Path, bases: Bases, work: Path, prefix: str, tag: str
) -> dict[str, Images]:
    """Images named `candidate`, by environment. Each server expects its sandbox to get `tag`.

    `runners` holds the harness. Each environment's halves are left in a folder under `work`.
    """
    toolchain, code = f"{prefix}toolchain:candidate", f"{prefix}envserver:candidate"
    _build(toolchain, "images/toolchain.Dockerfile", ROOT, RUST_IMAGE=bases.rust)
    _build(code, "Dockerfile", ROOT, PYTHON_IMAGE=bases.python)
    built = {}
    for task in tasks:
        images = built[task.environment] = Images.named(prefix, task.environment, "candidate")
        sandbox, server = _split(task, runners, work / task.environment)
        _build(images.sandbox, "images/sandbox.Dockerfile", sandbox, TOOLCHAIN_IMAGE=toolchain)
        final = Images.named(prefix, task.environment, tag).sandbox
        _build(
            images.server,
            "images/server.Dockerfile",
            server,
            SERVER_IMAGE=code,
            SANDBOX_IMAGE=final,
        )
    return built


def _split(task: Task, runners: Path, folder: Path) -> tuple[Path, Path]:
    """Two build contexts, so that neither image's build can see the other's half."""
    corpus, root = task.suite.corpus, folder / "sandbox/root"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(corpus.inputs, root / task.suite.mount.lstrip("/"))
    shutil.copytree(corpus.answers, folder / "server/corpus/answers")
    shutil.copy(corpus.path / "corpus.json", folder / "server/corpus")
    (root / "usr/bin").mkdir(parents=True)
    runner = Path(shutil.copy(runners / task.runner, root / "usr/bin"))
    for path in folder.rglob("*"):
        path.chmod(0o755 if path.is_dir() or path == runner else 0o644)
    return folder / "sandbox", folder / "server"


def _build(name: str, dockerfile: str, context: Path, **arguments: str | None) -> None:
    print(f"Building {name}", flush=True)
    given = [f"--build-arg={key}={value}" for key, value in arguments.items() if value]
    run("docker", "build", "--force-rm", "-t", name, "-f", ROOT / dockerfile, *given, context)
