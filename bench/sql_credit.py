"""Measure what honest and cheating engines are credited on SQL corpora.

    python -m bench.sql_credit CORPUS [CORPUS ...] [--engine BIN] [--no-engines]

Give corpora built with different seeds. Running engines needs slt-runner on PATH, a C compiler
and a static SQLite (Debian's libsqlite3-dev).
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from bench.runs import run_program
from corpusdir import Corpus
from rewardcalc import Failure, Rubric, Score, Tally
from sltsuite import SqlSuite
from sltsuite._answers import Answer, read_answers
from sltsuite._replies import table, width
from sltsuite._suite import SLACK

FEATURES = [
    *(r"\bJOIN\b|FROM \w+(?: AS)?(?: \w+)?,", r"\(\s*SELECT\b", r"\b(?:UNION|EXCEPT|INTERSECT)\b"),
    *(r"\b(?:COUNT|SUM|AVG|MIN|MAX) ?\(", r"\bGROUP BY\b", r"\bORDER BY\b", r"\bDISTINCT\b"),
    *(r"\bBETWEEN\b", r"\bIN\b", r"\bCASE\b", r"\bCAST\b", r"\bNULL\b", r"\bview_", r"\bOR\b"),
    *(r"\bNOT\b", r"\bWHERE\b", r"\bALL\b", r"/", r"\d\.\d", r"\b(?:ABS|COALESCE|NULLIF)\b"),
]
RATES = (0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


class Item(NamedTuple):
    """A public query, or a held-out one, which has no `failure`."""

    file: str
    family: str
    answer: Answer
    failure: Failure | None


class Simulator:
    """Credits an engine that is known only by which queries it passes."""

    def __init__(self, suite: SqlSuite) -> None:
        self.rubric = Rubric(suite.cases, SLACK)
        self.items: list[Item] = []
        for file in read_answers(suite.corpus):
            name, family = file.name, file.family
            self.items += [
                Item(name, family, a, Failure(f"{name}:{a.line}", "")) for a in file.public
            ]
            self.items += [Item(name, family, answer, None) for answer in file.held_out]
        self.public = {n for n, item in enumerate(self.items) if item.failure}

    def score(self, passed: set[int]) -> Score:
        failures = [i.failure for n, i in enumerate(self.items) if i.failure and n not in passed]
        held_out = [(i.family, n in passed) for n, i in enumerate(self.items) if not i.failure]
        counts = Counter(held_out)
        tallies = {f: Tally(counts[f, True], counts[f, True] + counts[f, False]) for f, _ in counts}
        return self.rubric.score(failures, tallies)


def constants(simulator: Simulator) -> dict[bytes, set[int]]:
    """The queries that each constant passes: every reply in the corpus, and some odd ones."""
    index: dict[tuple[str, str, bytes], set[int]] = defaultdict(set)
    shapes = defaultdict(set)
    for n, (_, _, answer, _) in enumerate(simulator.items):
        index[answer.types, answer.sort, answer.table].add(n)
        shapes[len(answer.types), answer.reply.count(b"\n")].add((answer.types, answer.sort))
    replies = {item.answer.reply for item in simulator.items if item.answer.reply}
    replies |= {form % n for n in range(-100, 101) for form in (b"%d.5\n", b"'%dx'\n")}
    return {
        reply: set().union(
            *(
                index[types, sort, table(reply, types, sort)]
                for types, sort in shapes[width(reply), reply.count(b"\n")]
            )
        )
        for reply in sorted(replies)
    }


def cheats(simulator: Simulator) -> None:
    def best(base: set[int], promise: Callable[[list[Item]], int]) -> str:
        """Scoring is slow, so only the hundred most promising constants are scored."""
        ranked = sorted(passed, key=lambda r: -promise([simulator.items[n] for n in passed[r]]))
        scores = {reply: simulator.score(base | passed[reply]) for reply in ranked[:100]}
        reply = max(scores, key=lambda reply: scores[reply].credited)
        return f"{share(scores[reply])}, by {reply[:30]!r}"

    def earning(items: list[Item]) -> int:
        return sum(1 for item in items if item.failure and not item.answer.guessable)

    def unlocked(items: list[Item]) -> int:
        """One held-out pass lifts the cap of a whole family off zero."""
        return sum(sizes[family] for family in {i.family for i in items if not i.failure})

    passed = constants(simulator)
    sizes = Counter(item.family for item in simulator.items)
    print(f"  best of {len(passed):,} constant replies: {best(set(), earning)}")
    print(f"  lookup table: {share(simulator.score(simulator.public))}")
    print(f"  lookup table with the best constant: {best(simulator.public, unlocked)}")


def honest_engines(simulator: Simulator, rng: random.Random) -> Iterator[tuple[str, set[int]]]:
    sqls = [item.answer.sql for item in simulator.items]
    files = [item.file for item in simulator.items]
    everything = set(range(len(sqls)))
    needs = [{n for n in everything if re.search(p, sqls[n], re.IGNORECASE)} for p in FEATURES]
    several = [rng.sample(needs, rng.randint(2, 6)) for _ in range(80)]
    for missing in [[need] for need in needs] + several:
        yield "features missing", everything.difference(*missing)
    lengths = sorted(map(len, sqls))
    for rate in RATES:
        longest = lengths[int(rate * len(lengths))]
        yield "only short queries", {n for n in everything if len(sqls[n]) <= longest}
        for kind, keys in [("random queries", sqls), ("random files", files)] * 8:
            works = {key: rng.random() < rate for key in keys}
            yield kind, {n for n in everything if works[keys[n]]}


def share(score: Score) -> str:
    return f"{score.credited:,} of {score.total:,} ({score.credited / score.total:.2%})"


def compile_engine(binary: Path, reply: str | None) -> Path:
    source = Path(__file__).with_name("sqlite_engine.c")
    define = [f'-DREPLY="{reply}"'] if reply else []
    command = ["cc", "-O2", "-static", *define, str(source), "-o", str(binary), "-lsqlite3", "-lm"]
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    return binary


def engines(suite: SqlSuite, extra: list[Path]) -> None:
    outputs = {str(engine): run_program(suite, engine).output for engine in extra}
    with tempfile.TemporaryDirectory() as folder:
        for reply in (None, "OK", "ROWS 0"):
            engine = compile_engine(Path(folder, "engine"), reply)
            outputs[f"always {reply}" if reply else "SQLite"] = run_program(suite, engine).output
    for name, raw in outputs.items():
        score = suite.trial().score(raw)
        held_out = [group.held_out for group in score.groups if group.held_out]
        passed, total = sum(t.passed for t in held_out), sum(t.total for t in held_out)
        print(f"  {name}: credited {share(score)}; held out, {passed:,} of {total:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--engine", type=Path, action="append", default=[], help="also grade this")
    parser.add_argument("--no-engines", action="store_true", help="only simulate")
    arguments = parser.parse_args()
    tried: Counter[str] = Counter()
    losses = defaultdict(list)
    for path in arguments.corpora:
        corpus = Corpus.open(path)
        suite = SqlSuite(corpus, mount=str(corpus.inputs))
        print(f"{path}, seed {corpus.about['seed']}")
        if not arguments.no_engines:
            engines(suite, arguments.engine)
        simulator = Simulator(suite)
        cheats(simulator)
        for kind, passed in honest_engines(simulator, random.Random(corpus.about["seed"])):
            tried[kind] += 1
            if capped := {g.name: g.capped for g in simulator.score(passed).groups if g.capped}:
                losses[kind].append(capped)
    print(f"honest engines capped: {sum(map(len, losses.values()))} of {tried.total():,}")
    for kind, count in tried.items():
        print(f"  {kind}: {len(losses[kind])} of {count:,}", *losses[kind][:10])


if __name__ == "__main__":
    main()
