"""The SQL suite: how to run an engine over a corpus, and how to score what it did."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

import msgspec

from corpusdir import Corpus
from rewardcalc import Case, Failure, Rubric, Score, Tally, Unscorable, sampling_slack
from sltsuite._answers import FILE_LIST, TRAIN, Answer, FileAnswers, read_answers
from sltsuite._feedback import notes, one_line, reason
from sltsuite._frames import Outcome, Passes, read_frames, replies
from sltsuite._replies import Judge

SLACK = sampling_slack(Fraction(7, 2))


class SqlSuite:
    """A corpus's answers, loaded once. Episodes and threads can share it.

    `runner_flags` are passed on to slt-runner. To run it outside a sandbox, give the path of the
    inputs half as `mount`.
    """

    def __init__(
        self, corpus: Corpus, *, runner_flags: Sequence[str] = (), mount: str = "/srv/slt"
    ) -> None:
        files = read_answers(corpus)
        self.corpus = corpus
        self.mount = mount
        self.cases: Sequence[Case] = tuple(
            Case(f"{file.name}:{answer.line}", file.family, file.name, answer.guessable)
            for file in files
            for answer in file.public
        )
        self._trial = SqlTrial(files, Rubric(self.cases, SLACK), mount, runner_flags)

    def trial(self) -> "SqlTrial":
        """One run of every query. Each run is the same, so a binary always earns the same."""
        return self._trial


class SqlTrial:
    """slt-runner's command line and input, and the judge of its output."""

    def __init__(
        self, files: list[FileAnswers], rubric: Rubric, mount: str, runner_flags: Sequence[str]
    ) -> None:
        self._files = files
        self._rubric = rubric
        self._judge = Judge()
        self._details = {a.sql: one_line(a.sql) for file in files for a in file.public}
        self._flags = (
            *("--root", f"{mount}/{TRAIN}", "--files-from", f"{mount}/{FILE_LIST}"),
            *("--frames", "--held-out", *runner_flags),
        )
        self.stdin = msgspec.json.Encoder().encode_lines(
            {"file": file.name, "after": answer.line, "sql": answer.sql}
            for file in files
            for answer in file.held_out
        )

    def command(self, binary: str) -> Sequence[str]:
        """The command that runs the engine `binary`. It reads `stdin`."""
        return ("slt-runner", "--engine", binary, *self._flags)

    def score(self, output: bytes) -> Score:
        """Judge the command's output.

        Raises `Unscorable` if the engine stalled the run, and `ValueError` if the output is not
        what the runner writes for this corpus.
        """
        passes, end = read_frames(output)
        if end.gave_up is not None:
            raise Unscorable(one_line(end.gave_up))
        failures = [
            Failure(
                f"{file.name}:{answer.line}",
                reason(outcome, reply, answer.types),
                self._details[answer.sql],
            )
            for file in self._files
            for answer, outcome, reply in self._misses(output, passes, file, held_out=False)
        ]
        totals: Counter[str] = Counter()
        missed: Counter[str] = Counter()
        for file in self._files:
            if file.held_out:
                totals[file.family] += len(file.held_out)
                missed[file.family] += sum(
                    1 for _ in self._misses(output, passes, file, held_out=True)
                )
        return self._rubric.score(
            failures,
            {family: Tally(total - missed[family], total) for family, total in totals.items()},
            notes=notes(passes[file.name, False][0] for file in self._files),
            foreign_processes=end.foreign,
        )

    def _misses(
        self, output: bytes, passes: Passes, file: FileAnswers, *, held_out: bool
    ) -> Iterator[tuple[Answer, Outcome, bytes]]:
        """The queries that failed in one pass over `file`."""
        answers = file.held_out if held_out else file.public
        lines = list(range(len(answers))) if held_out else [answer.line for answer in answers]
        found = passes.get((file.name, held_out))
        if not found or [line for line, _, _ in found[0].queries] != lines:
            raise ValueError(
                f"slt-runner did not report the queries that the corpus has in {file.name}"
            )
        for answer, (outcome, reply) in zip(answers, replies(output, *found), strict=True):
            if outcome != "rows" or not self._judge.is_right(reply, answer):
                yield answer, outcome, reply
