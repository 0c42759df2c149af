"""What an environment supplies: its cases, and how to run and score them."""

from collections.abc import Sequence
from typing import Protocol

from corpusdir import Corpus
from rewardcalc import Case, Score


class Trial(Protocol):
    """One run of every case, public and held out."""

    @property
    def stdin(self) -> bytes:
        """The runner's input. Held-out cases travel here, so no compiler can read them."""

    def command(self, binary: str) -> Sequence[str]:
        """The runner's command line. Any exit code but 0 is a fault of ours."""

    def score(self, output: bytes) -> Score:
        """Judge the runner's output. Called in a thread.

        Raises `rewardcalc.Unscorable` if the program stalled the run. Any other exception is a
        fault of ours.
        """


class Suite(Protocol):
    """A corpus, loaded once and shared by every episode."""

    @property
    def corpus(self) -> Corpus: ...

    @property
    def mount(self) -> str:
        """Where sandboxes see the corpus's inputs half, such as `/srv/slt`."""

    @property
    def cases(self) -> Sequence[Case]: ...

    def trial(self) -> Trial:
        """Called in a thread for each run, so it may wait for fresh cases."""
