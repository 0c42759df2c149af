import zlib
from random import Random

import pytest

from codecsuite import _deflate_invalid as invalid
from codecsuite._data import COMPRESSIBLE, KINDS, sample
from codecsuite._decode_tiers import DECODE_TIERS
from codecsuite._deflate_bits import Token, match
from codecsuite._oracle import Invalid, decode
from codecsuite._recipe import spread


@pytest.mark.parametrize("kind", KINDS)
def test_samples_have_the_size_asked_for_and_follow_the_seed(kind):
    first, again, other = (sample(Random(seed), kind, 5000) for seed in (1, 1, 2))
    assert len(first) == 5000
    assert first == again != other


@pytest.mark.parametrize("kind", COMPRESSIBLE)
def test_the_shortest_ratio_inputs_shrink_with_room_to_spare(kind):
    samples = (sample(Random(seed), kind, 2048) for seed in range(40))
    assert max(len(zlib.compress(data, 1)) for data in samples) < 2048 * 0.7


@pytest.mark.parametrize("group", DECODE_TIERS)
def test_valid_shapes_decode_to_their_data(group):
    mode, recipes = DECODE_TIERS[group]
    rng = Random(group)
    for recipe in [recipe for recipe in recipes if recipe.suits_fresh_cases] * 2:
        data = sample(rng, recipe.kind or rng.choice(COMPRESSIBLE), rng.randint(*recipe.sizes))
        assert decode(mode, recipe.shape(rng, data)).startswith(data), recipe


@pytest.mark.parametrize(
    ("shape", "complaint"),
    [
        (invalid.reserved_block_type, "block type"),
        (invalid.wrong_complement, "stored block lengths"),
        (invalid.no_final_block, "cut short"),
        (invalid.distance_too_far, "too far back"),
        (invalid.reserved_length_symbol, "literal/length code"),
        (invalid.reserved_distance_symbol, "invalid distance code"),
        (invalid.overfull_literal_code, "literal/lengths set"),
        (invalid.incomplete_distance_code, "distances set"),
        (invalid.overfull_header_code, "code lengths set"),
        (invalid.no_code_for_end_of_block, "missing end-of-block"),
        (invalid.repeat_of_nothing, "bit length repeat"),
        (invalid.repeat_past_the_tables, "bit length repeat"),
        (invalid.unassigned_distance_code, "invalid distance code"),
    ],
)
def test_invalid_shapes_break_the_rule_they_name(shape, complaint):
    rng = Random(0)
    with pytest.raises(Invalid, match=complaint):
        decode("inflate", shape(rng, sample(rng, "prose", 2000)))


def test_length_258_is_never_written_as_symbol_284():
    assert match(258, 1) == Token(285, "", 0, "")
    assert match(257, 32768) == Token(284, "01111", 29, "1" * 13)


def test_spread_gives_every_stretch_of_a_list_its_share():
    for seed in range(100):
        chosen = spread(Random(seed), range(56), 12)
        for end in range(56):
            assert abs(sum(item < end for item in chosen) - 12 * end / 56) < 1
