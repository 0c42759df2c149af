"""What an episode's earlier builds earned, small enough to keep for thousands of them."""

import pickle
import zlib
from dataclasses import replace

from rewardcalc import GroupScore, Score


class Memory:
    """Scores by the hash of the sources or of the binary. Its methods take CPU: use a thread."""

    def __init__(self) -> None:
        self._credit: dict[str, bytes] = {}
        self._last_hashes: tuple[str, ...] = ()
        self._last = b""

    def recall(self, digest: str) -> Score | None:
        """The last score, if it was for these sources or this binary."""
        if digest not in self._last_hashes:
            return None
        score: Score = pickle.loads(zlib.decompress(self._last))
        return score

    def as_first_graded(self, score: Score, *digests: str) -> Score:
        """Give a program that was graded before its first credit, whatever luck it had now."""
        for digest in digests:
            if digest in self._credit:
                groups: tuple[GroupScore, ...] = pickle.loads(self._credit[digest])
                return replace(score, groups=groups)
        return score

    def keep(self, score: Score, *digests: str) -> None:
        self._credit |= dict.fromkeys(digests, pickle.dumps(score.groups))
        self._last = zlib.compress(pickle.dumps(score), 1)
        self._last_hashes = digests
