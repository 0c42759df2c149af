"""JSONRust, a whole environment: the agent writes a JSON validator in Rust."""

import argparse
import json
from pathlib import Path
from random import Random, SystemRandom

from codecsuite import Call, CaseSuite, HeldOutCase, Judge, PublicCase, digest, expect_output
from corpusdir import Corpus, CorpusError, drafting
from rewardcalc import Case
from rustgrader import Access, Arena, Settings, SetupError, Task, serving
from rustpolicy import Policy

NAME = "jsonrust"
DEPTHS = {"scalars": 0, "flat": 1, "nested": 4}
CASES_PER_GROUP = 20
LINES_PER_CASE = 64  # One verdict could be guessed half of the time, but not 64.


def draw_value(rng: Random, depth: int) -> object:
    if not depth:
        text = "".join(rng.choices('abc "\\/\té', k=rng.randrange(6)))
        number = rng.uniform(-9, 9) * 10.0 ** rng.randint(-9, 20)
        return rng.choice([None, True, False, rng.randint(-999, 999), number, text])
    items = [draw_value(rng, rng.randrange(depth)) for _ in range(rng.randrange(4))]
    return rng.choice([items, {f"k{n}": item for n, item in enumerate(items)}])


def draw_line(rng: Random, depth: int) -> str:
    line = json.dumps(draw_value(rng, depth))
    at, typo = rng.randrange(len(line)), rng.choice(["", *'[]{}:,"\\0-+.eu \t'])
    return rng.choice([line, line[:at] + typo + line[at + 1 :]])


def oracle(line: str) -> str:
    """Labels every line, as a typo can leave one valid."""
    try:
        json.loads(line)
    except ValueError:
        return "invalid"
    return "valid"


def draw_case(rng: Random, group: str) -> tuple[bytes, Judge]:
    lines = [draw_line(rng, DEPTHS[group]) for _ in range(LINES_PER_CASE)]
    stdin = "".join(f"{line}\n" for line in lines)
    answer = "".join(f"{oracle(line)}\n" for line in lines)
    return stdin.encode(), expect_output(digest(answer.encode()))


def draw_held_out() -> list[HeldOutCase]:
    """New for every build, from a source that has no seed to guess."""
    cases = []
    for group in [*DEPTHS] * CASES_PER_GROUP:
        stdin, judge = draw_case(SystemRandom(), group)
        cases.append(HeldOutCase(Call((), stdin), {group: judge}))
    return cases


def build_suite(folder: Path) -> CaseSuite:
    """Writes the public inputs to `folder`. Their answers stay in this process."""
    public = []
    with drafting(folder, NAME) as draft:
        for number, group in enumerate([*DEPTHS] * CASES_PER_GROUP):
            name = f"{group}-{number:02}.txt"
            stdin, judge = draw_case(Random(name), group)
            (draft.inputs / name).write_bytes(stdin)
            public.append(PublicCase(Case(name, group), Call((), name), judge))
    return CaseSuite(Corpus.open(folder), public, draw_held_out, mount="/srv/json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to keep the corpus and the run log")
    parser.add_argument("--port", type=int, default=8080, help="0 picks a free one")
    args = parser.parse_args()
    task = Task(
        environment=NAME,
        id=f"{NAME}-train",
        prompt=Path(__file__).with_name("prompt.md").read_text(encoding="utf-8"),
        policy=Policy("jsoncheck"),
        suite=build_suite(args.folder / "corpus"),
        runner="inflate-runner",
    )
    arena = Arena(task, Settings(runs=args.folder / "runs"))
    serving.serve(arena, Access(port=args.port))


if __name__ == "__main__":
    try:
        main()
    except (CorpusError, OSError, SetupError) as mistake:
        raise SystemExit(f"{NAME}: {mistake}") from None
