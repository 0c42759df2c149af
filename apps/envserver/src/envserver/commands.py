"""What `serve`, `grade` and `corpus` do."""

import asyncio
import json
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

from platformdirs import user_data_path

from corpusdir import Corpus, CorpusError
from envsandbox import SandboxError
from envserver.corpora import default_folder, open_corpus
from envserver.environments import ENVIRONMENTS
from envserver.pins import with_pins
from envserver.terminal import progress, say
from rustgrader import Access, Arena, Build, Grader, RunLogError, Settings, SetupError, describe
from rustpolicy import Sources, read_folder

MISTAKES = (CorpusError, OSError, RunLogError, SandboxError, SetupError)
"""Errors whose message is all that the operator needs."""


def settings(sandbox: str, image: str | None, options: list[str] | None) -> Settings:
    pairs = [option.partition("=") for option in options or ()]
    for name, equals, _ in pairs:
        if not equals:
            raise SetupError(f"--sandbox-option takes NAME=VALUE, not {name!r}")
    return Settings(str(sandbox), image, {name: value for name, _, value in pairs})


def serve(
    name: str,
    folder: Path | None,
    chosen: Settings,
    access: Access,
    *,
    runs: Path | None,
    clean_builds: bool,
    builds: int | None,
) -> None:
    runs = (runs or user_data_path("envserver") / "runs").resolve()
    runs.mkdir(parents=True, exist_ok=True)
    arena = _arena(
        name, folder, replace(chosen, runs=runs, clean_builds=clean_builds, builds=builds)
    )
    if chosen.sandbox == "openreward":  # Its key comes with each episode, so none can start yet.
        arena.agent_sandbox({})
    else:
        asyncio.run(arena.try_sandbox())

    from rustgrader import serving

    task = arena.task
    say(f"Task {task.id}: {len(task.suite.cases):,} cases, in {chosen.sandbox} sandboxes.")
    say(f"Run log: {runs}")
    serving.serve(arena, access)


def grade(name: str, crate: Path, folder: Path | None, chosen: Settings, *, as_json: bool) -> bool:
    """Returns whether the build was scored."""
    arena = _arena(name, folder, chosen)
    with progress() as report:
        report("Building and grading", 0, 0)
        build = grade_once(arena, read_folder(arena.task.policy, crate))
    summary = build.summary(len(arena.task.suite.cases))
    print(json.dumps(summary, indent=2) if as_json else describe(build))
    return build.score is not None


def grade_once(arena: Arena, sources: Sources) -> Build:
    async def grade() -> Build:
        async with aclosing(Grader(arena)) as grader:
            return await grader.grade(sources)

    return asyncio.run(grade())


def build_corpus(name: str, source: str | None, seed: int, out: Path | None) -> None:
    environment = ENVIRONMENTS[name]
    with progress() as report:
        corpus = environment.build_corpus(out or default_folder(environment), source, seed, report)
    _summarise(corpus)


def check_corpus(folder: Path) -> None:
    corpus = Corpus.open(folder)
    if not corpus.inputs.exists():
        raise CorpusError(f"corpus {corpus.path} has sound answers, but no inputs half")
    _summarise(corpus)


def _summarise(corpus: Corpus) -> None:
    print(*corpus.about.get("summary", ()), sep="\n")
    print(f"The {corpus.environment} corpus at {corpus.path} is whole.")
    print(f"Fingerprint: {corpus.fingerprint}")


def _arena(name: str, folder: Path | None, chosen: Settings) -> Arena:
    environment = ENVIRONMENTS[name]
    chosen = with_pins(name, chosen)
    return Arena(environment.task(open_corpus(environment, folder)), chosen)
