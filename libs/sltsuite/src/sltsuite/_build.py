"""Build a corpus."""

from pathlib import Path

from corpusdir import Corpus, CorpusError, Progress, drafting, no_progress
from sltsuite._answers import ENVIRONMENT


def build_corpus(
    out: Path,
    *,
    source: str | None = None,
    seed: int = 0,
    queries: int = 16_000,
    progress: Progress = no_progress,
) -> Corpus:
    """Build a corpus of about `queries` graded queries at `out`, whole or not at all.

    `source` is a folder, a tar or zip archive, a git URL, "starter" for a small generated corpus,
    or None for the pinned upstream commit. The same content and seed give the same bytes.
    Raises `CorpusError`.
    """
    # A server that only scores should not pay for loading SQLite.
    from sltsuite._assemble import assemble

    if queries < 1:
        raise CorpusError(f"a corpus needs at least one query, not {queries}")
    try:
        with drafting(out, ENVIRONMENT) as draft:
            assemble(draft, source, seed, queries, progress)
    except OSError as error:
        raise CorpusError(f"cannot build {out}: {error}") from None
    return Corpus.open(out, ENVIRONMENT)
