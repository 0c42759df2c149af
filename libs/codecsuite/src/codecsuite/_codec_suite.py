"""InflateRust's suite."""

from collections.abc import Sequence

from codecsuite._answers import Answer, input_file, read_answers
from codecsuite._case_suite import CaseSuite, HeldOutCase, PublicCase
from codecsuite._encode_tiers import ENCODE_MODES
from codecsuite._fresh import FreshCases
from codecsuite._judges import Judge, expect_output, expect_rejection, expect_round_trip
from codecsuite._runner import Call
from corpusdir import Corpus
from rewardcalc import Case


class CodecSuite(CaseSuite):
    """The cases of a codec corpus, capped by fresh ones. It reads only the answers half."""

    def __init__(
        self, corpus: Corpus, *, runner_flags: Sequence[str] = (), mount: str = "/srv/inflate"
    ) -> None:
        public = [
            PublicCase(
                Case(name, answer.group, pool=answer.mode, guessable=answer.sha256 is None),
                _call(answer.mode, input_file(name)),
                _judge(answer),
            )
            for name, answer in read_answers(corpus.answers).items()
        ]
        fresh = FreshCases()

        def held_out() -> list[HeldOutCase]:
            return [
                HeldOutCase(
                    _call(drawn.answers[0].mode, drawn.stdin),
                    {answer.group: _judge(answer) for answer in drawn.answers},
                )
                for drawn in fresh.take()
            ]

        super().__init__(corpus, public, held_out, mount=mount, runner_flags=runner_flags)


def _call(mode: str, stdin: str | bytes) -> Call:
    return Call((mode,), stdin, decode=mode if mode in ENCODE_MODES else None)


def _judge(answer: Answer) -> Judge:
    if answer.sha256 is None:
        return expect_rejection
    if answer.target is None:
        return expect_output(answer.sha256)
    return expect_round_trip(answer.sha256, answer.target)
