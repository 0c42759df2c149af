"""The steps of a release, in order. Nothing is tagged until every check has passed."""

import asyncio
import shutil
import zipfile
from dataclasses import astuple
from pathlib import Path

from corpusdir import Corpus, no_progress
from envserver import pins
from envserver.environments import ENVIRONMENTS
from release._audit import audit_sandbox, audit_server
from release._images import Bases, Images, build_images
from release._play import play_reference, server_container
from release._programs import ROOT, ReleaseError, run
from rustgrader import Task

DIST = ROOT / "dist"


def release(
    *, registry: str, owner: str, corpora: Path, bases: Bases, push: bool, root: Path = ROOT
) -> None:
    if push and not registry:
        raise ReleaseError("--push needs --registry, as HOST/NAME")
    if changes := run("git", "-C", root, "status", "--porcelain"):
        raise ReleaseError(f"commit or remove these changes first:\n{changes}")
    tag = f"sha-{run('git', '-C', root, 'rev-parse', 'HEAD')[:12]}"
    prefix = f"{registry.lower().rstrip('/')}/" if registry else ""

    tasks = [_task(name, corpora / name) for name in ENVIRONMENTS]
    candidates = build_images(tasks, _build_wheels(), bases, DIST, prefix, tag)
    for task in tasks:
        _check(task, candidates[task.environment])

    released = {name: Images.named(prefix, name, tag) for name in candidates}
    for name, images in released.items():
        for candidate, final in zip(astuple(candidates[name]), astuple(images), strict=True):
            run("docker", "tag", candidate, final)
            if push:
                run("docker", "push", final)
            print(f"{'Pushed' if push else 'Tagged'} {final}")
    pins.write({name: images.sandbox for name, images in released.items()}, owner)
    print(f"Pinned {tag}. Commit {pins.FILE} to deploy it.")


def _task(name: str, folder: Path) -> Task:
    environment = ENVIRONMENTS[name]
    if folder.exists():
        return environment.task(Corpus.open(folder, name))
    print(f"Building the {name} corpus in {folder}", flush=True)
    return environment.task(environment.build_corpus(folder, None, 0, no_progress))


def _build_wheels() -> Path:
    """Returns a folder with the programs of the harness's wheel."""
    print("Building the wheels", flush=True)
    wheels, runners = DIST / "wheels", DIST / "runners"
    shutil.rmtree(wheels, ignore_errors=True)
    run("uv", "build", "-q", "--all-packages", "--wheel", "--directory", ROOT, "--out-dir", wheels)
    shutil.rmtree(runners, ignore_errors=True)
    with zipfile.ZipFile(next(wheels.glob("envharness-*.whl"))) as harness:
        harness.extractall(runners)
    return next(runners.glob("*.data/scripts"))


def _check(task: Task, images: Images) -> None:
    print(f"Auditing and playing {task.environment}", flush=True)
    if findings := audit_sandbox(images.sandbox, task) + audit_server(images.server):
        raise ReleaseError("\n  ".join([f"the {task.environment} images failed:", *findings[:20]]))
    with server_container(task.environment, images) as (server, key):
        answer = asyncio.run(play_reference(server, api_key=key))
    if not answer.finished:
        raise ReleaseError(f"the reference solution did not finish:\n{answer.text}")
    print(f"The reference solution earned {answer.reward:,.0f} of {answer.metadata['total']:,}")
