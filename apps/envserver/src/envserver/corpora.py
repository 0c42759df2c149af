"""Where corpora are kept, and which one is used when none is named."""

import fcntl
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from corpusdir import Corpus
from envserver.environments import STARTER, Environment
from envserver.terminal import progress, say


def default_folder(environment: Environment) -> Path:
    return user_data_path("envserver") / "corpora" / environment.name


def open_corpus(environment: Environment, folder: Path | None) -> Corpus:
    """The corpus in `folder`, or else the one built before, or else a generated one."""
    if folder or default_folder(environment).exists():
        corpus = Corpus.open(folder or default_folder(environment), environment.name)
    else:
        corpus = _generated(environment)
    if corpus.about.get(STARTER):
        say(
            f"Using the small {STARTER} corpus. For the real one, run "
            f"`envserver corpus build {environment.name}`."
        )
    return corpus


def _generated(environment: Environment) -> Corpus:
    cache = user_cache_path("envserver", ensure_exists=True)
    folder = cache / f"{environment.name}-{STARTER}"
    # Servers that start together wait for one build.
    with (cache / f"{environment.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if folder.exists():
            return Corpus.open(folder, environment.name)
        say(f"No {environment.name} corpus has been built: generating one.")
        with progress() as report:
            return environment.build_corpus(folder, STARTER, 0, report)
