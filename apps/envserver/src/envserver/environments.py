"""The two environments: a corpus, a suite, a policy and a prompt each."""

from importlib import resources
from pathlib import Path
from typing import Protocol

from corpusdir import Corpus, CorpusError, Progress
from rustgrader import Task
from rustpolicy import Policy

STARTER = "starter"


class Environment(Protocol):
    name: str

    def build_corpus(
        self, out: Path, source: str | None, seed: int, progress: Progress
    ) -> Corpus: ...

    def task(self, corpus: Corpus) -> Task: ...


class SQLiteRust:
    name = "sqliterust"
    policy = Policy(
        "clonedb",
        banned_crates=frozenset({"rusqlite", "libsqlite3-sys", "sqlite3-sys", "sqlx-sqlite"}),
        banned_symbols=frozenset({"sqlite3_*"}),
    )

    def build_corpus(self, out: Path, source: str | None, seed: int, progress: Progress) -> Corpus:
        from sltsuite import build_corpus

        return build_corpus(out, source=source, seed=seed, progress=progress)

    def task(self, corpus: Corpus) -> Task:
        from sltsuite import SqlSuite

        task_id = f"{self.name}-{STARTER if corpus.about[STARTER] else 'train'}"
        return Task(
            self.name, task_id, _prompt(self.name), self.policy, SqlSuite(corpus), "slt-runner"
        )


class InflateRust:
    name = "inflaterust"
    policy = Policy("inflate")

    def build_corpus(self, out: Path, source: str | None, seed: int, progress: Progress) -> Corpus:
        from codecsuite import build_corpus

        if source not in (None, STARTER):
            raise CorpusError(f"the {self.name} corpus is always generated: leave out --source")
        return build_corpus(out, seed=seed, progress=progress)

    def task(self, corpus: Corpus) -> Task:
        from codecsuite import CodecSuite

        suite = CodecSuite(corpus)
        return Task(
            self.name,
            f"{self.name}-train",
            _prompt(self.name),
            self.policy,
            suite,
            "inflate-runner",
        )


ENVIRONMENTS: dict[str, Environment] = {"sqliterust": SQLiteRust(), "inflaterust": InflateRust()}


def _prompt(name: str) -> str:
    return (resources.files("envserver") / "prompts" / f"{name}.md").read_text(encoding="utf-8")
