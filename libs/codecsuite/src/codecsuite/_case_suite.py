"""A suite for any program that is graded by its exit code and stdout."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from codecsuite._judges import Judge
from codecsuite._runner import Call, read_results, write_job
from corpusdir import Corpus
from rewardcalc import Case, Failure, Rubric, Score, Slack, Tally, fixed_slack

_SLACK = fixed_slack(Fraction(1, 8))


@dataclass(frozen=True, slots=True)
class PublicCase:
    """A case that the agent can read, and that earns credit."""

    case: Case
    call: Call
    judge: Judge


@dataclass(frozen=True, slots=True)
class HeldOutCase:
    """A case that the agent never sees, and that caps the credit of public ones."""

    call: Call
    judges: Mapping[str, Judge]
    """A judge for each group that it counts towards."""


class CaseSuite:
    """Runs cases through `inflate-runner` and credits them. Threads may share one."""

    def __init__(
        self,
        corpus: Corpus,
        public: Iterable[PublicCase],
        held_out: Callable[[], Iterable[HeldOutCase]],
        *,
        mount: str,
        slack: Slack = _SLACK,
        runner_flags: Sequence[str] = (),
    ) -> None:
        """`held_out` is called for each trial. The runner finds the inputs half at `mount`."""
        self.corpus = corpus
        self.mount = mount
        self._public = tuple(public)
        self.cases: Sequence[Case] = tuple(public.case for public in self._public)
        self._rubric = Rubric(self.cases, slack)
        self._held_out = held_out
        self._flags = ("--root", mount, *runner_flags)

    def trial(self) -> "CaseTrial":
        """One run of every public case, and of newly drawn held-out ones."""
        held_out = {f"held-out:{n}": case for n, case in enumerate(self._held_out())}
        # Else a misspelt group would go uncapped without a word.
        groups = {group for case in held_out.values() for group in case.judges}
        if unknown := groups - {case.group for case in self.cases if not case.guessable}:
            raise ValueError(f"held-out cases name a group with nothing to cap: {min(unknown)}")
        public = {public.case.id: public for public in self._public}
        return CaseTrial(public, held_out, self._rubric, self._flags)


@dataclass(frozen=True, repr=False)
class CaseTrial:
    """Run `command` with `stdin`, and give its stdout to `score`."""

    _public: Mapping[str, PublicCase]
    _held_out: Mapping[str, HeldOutCase]
    _rubric: Rubric
    _flags: Sequence[str]

    @property
    def stdin(self) -> bytes:
        public = {name: case.call for name, case in self._public.items()}
        held_out = {name: case.call for name, case in self._held_out.items()}
        # Held-out cases go last, so that they leave no trace (a process id, say) in public ones.
        return write_job(public, held_out=False) + write_job(held_out, held_out=True)

    def command(self, binary: str) -> Sequence[str]:
        return ["inflate-runner", "--program", binary, *self._flags]

    def score(self, output: bytes) -> Score:
        """Raises `Unscorable` if the runner gave up, and `RunnerError` if `output` is unsound."""
        results, foreign = read_results(output, [*self._public, *self._held_out])
        failures = [
            Failure(name, *miss)
            for name, case in self._public.items()
            if (miss := case.judge(results[name]))
        ]
        passed: Counter[str] = Counter()
        total: Counter[str] = Counter()
        for name, held_out in self._held_out.items():
            for group, judge in held_out.judges.items():
                passed[group] += judge(results[name]) is None
                total[group] += 1
        tallies = {group: Tally(passed[group], total[group]) for group in total}
        return self._rubric.score(failures, tallies, foreign_processes=foreign)
