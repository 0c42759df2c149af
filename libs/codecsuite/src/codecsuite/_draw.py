"""Draw cases from recipes, and have the oracles label them."""

import os
from collections.abc import Iterable
from random import Random

from codecsuite import _oracle
from codecsuite._answers import Answer, Drawn
from codecsuite._decode_tiers import DECODE_TIERS
from codecsuite._encode_tiers import ENCODE_MODES, ENCODE_TIERS, EncodeMode, ratio_recipes, target
from codecsuite._judges import digest
from codecsuite._recipe import Recipe, spread

FRESH_PER_GROUP = 12
_ATTEMPTS = 200


def draw_decode(group: str, mode: str, recipe: Recipe, rng: Random) -> Drawn:
    stream = recipe.draw(rng)
    return Drawn(stream, [Answer(group, mode, digest(_oracle.decode(mode, stream)))])


def draw_reject(mode: str, recipe: Recipe, rng: Random) -> Drawn:
    for _ in range(_ATTEMPTS):
        stream = recipe.draw(rng)
        try:
            _oracle.decode(mode, stream)
        except _oracle.Unfit:
            continue
        except _oracle.Invalid:
            return Drawn(stream, [Answer(f"reject/{mode}", mode)])
    raise RuntimeError(f"{recipe} gave no invalid stream in {_ATTEMPTS} draws")


def draw_encode(tiers: Iterable[str], mode: EncodeMode, recipe: Recipe, rng: Random) -> Drawn:
    data = recipe.draw(rng)
    sha256 = digest(data)
    answers = [
        Answer(f"encode/{mode}/{tier}", mode, sha256, target(tier, mode, data)) for tier in tiers
    ]
    return Drawn(data, answers)


def draw_fresh() -> list[Drawn]:
    """The fresh cases of one trial."""
    rng = Random(os.urandom(32))
    batch = []
    for group, (mode, recipes) in DECODE_TIERS.items():
        suited = [recipe for recipe in recipes if recipe.suits_fresh_cases]
        batch += [draw_decode(group, mode, r, rng) for r in spread(rng, suited, FRESH_PER_GROUP)]
    for mode in ENCODE_MODES:
        chosen = spread(rng, ratio_recipes(mode), FRESH_PER_GROUP)
        batch += [draw_encode(ENCODE_TIERS, mode, recipe, rng) for recipe in chosen]
    return batch
