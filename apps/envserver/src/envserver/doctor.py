"""`envserver doctor`: try each thing that grading needs, for real."""

import asyncio
import logging
from functools import cached_property
from pathlib import Path

from corpusdir import Corpus, CorpusError
from envserver.commands import MISTAKES, grade_once
from envserver.corpora import default_folder, open_corpus
from envserver.environments import ENVIRONMENTS
from rustgrader import Arena, Settings, SetupError, find_toolchain
from rustpolicy import Sources

_JAIL_ADVICE = (
    "The build needs gcc and binutils 2.37 or later, and the jail needs Linux or gVisor with "
    "seccomp filters"
)


def examine(folder: Path | None, settings: Settings) -> bool:
    """Print a line for each check. Returns whether all passed."""
    logging.getLogger("rustgrader").setLevel(logging.ERROR)
    host = _Host(folder, settings)
    failed: list[str] = []
    for check, needs in (
        (host.toolchain, ()),
        (host.corpus, ()),
        (host.sandbox, ("toolchain", "corpus")),
        (host.jail, ("toolchain", "corpus", "sandbox")),
    ):
        if blockers := [name for name in failed if name in needs]:
            print(f"skip  {check.__name__}: fix the {blockers[0]} first")
            continue
        try:
            print(f"ok    {check.__name__}: {check()}", flush=True)
        except MISTAKES as error:
            failed.append(check.__name__)
            print(f"FAIL  {check.__name__}: {' '.join(str(error).split())}")
    return not failed


class _Host:
    """Each check returns what it found, or raises an error that says what to do."""

    def __init__(self, folder: Path | None, settings: Settings) -> None:
        self._folder = folder
        self._settings = settings

    def toolchain(self) -> str:
        return "in the image" if self._settings.image else f"Rust {find_toolchain().version}"

    def corpus(self) -> str:
        return "; ".join(f"{corpus.environment} at {corpus.path}" for corpus in self._corpora)

    def sandbox(self) -> str:
        asyncio.run(self._arena.try_sandbox())
        return f"{self._settings.sandbox} starts, and has the corpus's inputs"

    def jail(self) -> str:
        # A runner fails rather than run a program unjailed, so any score proves the jail.
        manifest = f'[package]\nname = "{self._arena.task.policy.binary}"\nedition = "2021"\n'
        crate = Sources({"Cargo.toml": manifest.encode(), "src/main.rs": b"fn main() {}"})
        build = grade_once(self._arena, crate)
        if build.score is None:
            causes = (build.fault or build.message, *(v.detail for v in build.violations))
            raise SetupError(f"{' '.join(causes)}. {_JAIL_ADVICE}")
        return "an empty crate builds, and runs in it"

    @cached_property
    def _corpora(self) -> list[Corpus]:
        if self._folder:
            corpus = Corpus.open(self._folder)
            if corpus.environment not in ENVIRONMENTS:
                raise CorpusError(f"{corpus.path} is for another environment, {corpus.environment}")
            return [corpus]
        first, *others = ENVIRONMENTS.values()
        built = [environment for environment in others if default_folder(environment).exists()]
        return [open_corpus(environment, None) for environment in (first, *built)]

    @cached_property
    def _arena(self) -> Arena:
        corpus = self._corpora[0]
        return Arena(ENVIRONMENTS[corpus.environment].task(corpus), self._settings)
