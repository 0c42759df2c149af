"""Rewards that telescope."""

from dataclasses import dataclass


@dataclass
class Ledger:
    """Pays each scored build the change in credit, so the rewards sum to the last score."""

    baseline: int = 0
    """The credit of the last scored build, which is also the sum of all rewards so far."""
    best: int = 0
    scored_builds: int = 0

    def settle(self, credited: int | None) -> int:
        """The reward for a build. `None` is a build that was not scored: it changes nothing."""
        if credited is None:
            return 0
        reward = credited - self.baseline
        self.baseline = credited
        self.best = max(self.best, credited)
        self.scored_builds += 1
        return reward
