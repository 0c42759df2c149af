"""Credit rules and a telescoping reward ledger, in exact arithmetic."""

from rewardcalc._cap import Slack, fixed_slack, held_out_cap, sampling_slack
from rewardcalc._credit import Rubric, proportional_credit
from rewardcalc._ledger import Ledger
from rewardcalc._score import Case, Failure, GroupScore, Score, Tally, Unscorable

__all__ = [
    "Case",
    "Failure",
    "GroupScore",
    "Ledger",
    "Rubric",
    "Score",
    "Slack",
    "Tally",
    "Unscorable",
    "fixed_slack",
    "held_out_cap",
    "proportional_credit",
    "sampling_slack",
]
