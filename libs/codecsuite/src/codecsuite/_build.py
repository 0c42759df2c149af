"""Build the corpus folder from a seed."""

import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from random import Random

from codecsuite._answers import ENVIRONMENT, Answer, Drawn, input_file, write_answers
from codecsuite._decode_tiers import DECODE_TIERS
from codecsuite._draw import draw_decode, draw_encode, draw_reject
from codecsuite._encode_tiers import ENCODE_MODES, tier_recipes
from codecsuite._recipe import Recipe
from codecsuite._reject_tiers import REJECT_TIERS
from corpusdir import Corpus, Progress, drafting, no_progress

_Draw = Callable[[Recipe, Random], Drawn]
_STEP = "Generating cases"


def build_corpus(out: Path, *, seed: int = 0, progress: Progress = no_progress) -> Corpus:
    """Generate the corpus of `seed` at `out`, replacing any corpus that is there."""
    with drafting(out, ENVIRONMENT) as draft:
        answers = _write_inputs(draft.inputs, seed, progress)
        write_answers(draft.answers, answers)
        rows = [f"{case}\t{answer.mode}\t{input_file(case)}\n" for case, answer in answers.items()]
        (draft.inputs / "manifest.tsv").write_text("".join(["id\tmode\tfile\n", *rows]))
        draft.about.update(seed=seed, summary=_summary(draft.inputs, answers))
    return Corpus.open(out, ENVIRONMENT)


def plan(seed: int) -> dict[str, tuple[_Draw, Recipe]]:
    """How to draw each case, by id. A case's number says nothing about its recipe."""
    rng = Random(f"{seed}/plan")
    return {
        f"{group}/{number:03}": (draw, recipe)
        for group, draw, recipes in _groups(rng)
        for number, recipe in enumerate(rng.sample(recipes, len(recipes)), 1)
    }


def _groups(rng: Random) -> Iterator[tuple[str, _Draw, Sequence[Recipe]]]:
    for group, (mode, recipes) in DECODE_TIERS.items():
        yield group, partial(draw_decode, group, mode), recipes
    for mode in ENCODE_MODES:
        for tier, recipes in tier_recipes(rng, mode).items():
            yield f"encode/{mode}/{tier}", partial(draw_encode, [tier], mode), recipes
    for mode, recipes in REJECT_TIERS.items():
        yield f"reject/{mode}", partial(draw_reject, mode), recipes


def _write_inputs(half: Path, seed: int, progress: Progress) -> dict[str, Answer]:
    def write(case: str, draw: _Draw, recipe: Recipe) -> Answer:
        drawn = draw(recipe, Random(f"{seed}/{case}"))
        path = half / input_file(case)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(drawn.stdin)
        return drawn.answers[0]

    # zlib, libbz2 and zopfli all release the GIL.
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        jobs = {case: pool.submit(write, case, *how) for case, how in plan(seed).items()}
        for done, job in enumerate(as_completed(jobs.values()), 1):
            job.result()
            progress(_STEP, done, len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)
    return {case: job.result() for case, job in jobs.items()}


def _summary(half: Path, answers: dict[str, Answer]) -> list[str]:
    kinds = Counter(case.partition("/")[0] for case in answers)
    size = sum((half / input_file(case)).stat().st_size for case in answers)
    return [
        f"{len(answers)} cases: {', '.join(f'{n} {kind}' for kind, n in kinds.items())}",
        f"{size / 1e6:.1f} MB of inputs",
        f"streams and size targets from zlib {zlib.ZLIB_RUNTIME_VERSION}",
    ]
