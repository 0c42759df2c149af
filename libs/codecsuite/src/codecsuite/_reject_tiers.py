"""The recipes of the reject cases: each rule broken once, then random damage."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice

from codecsuite import _bzip2_shapes as bzip2
from codecsuite import _deflate_invalid
from codecsuite import _deflate_valid as deflate
from codecsuite import _gzip_shapes as gzip
from codecsuite._damage import AT_THE_END, FUZZ, damaged
from codecsuite._data import KB
from codecsuite._recipe import Recipe, Shape


def _recipes(total: int, invalid: Sequence[Shape], valid: Sequence[Shape]) -> list[Recipe]:
    shapes = [*invalid, *(damaged(damage, valid[0]) for damage in AT_THE_END)]
    shapes += islice(map(damaged, cycle(FUZZ), cycle(valid)), total - len(shapes))
    return [Recipe(shape, (1 * KB, 3 * KB)) for shape in shapes]


REJECT_TIERS = {
    "inflate": _recipes(
        66,
        _deflate_invalid.SHAPES,
        [deflate.by_zlib, deflate.fixed_blocks, deflate.mixed_blocks, deflate.longest_codes],
    ),
    "gunzip": _recipes(
        61,
        gzip.INVALID,
        [gzip.member, partial(gzip.member, flags=31), partial(gzip.members, count=3, flags=31)],
    ),
    "bunzip2": _recipes(
        61,
        bzip2.INVALID,
        [bzip2.by_libbz2, partial(bzip2.streams, count=2), bzip2.small_blocks],
    ),
}
"""The recipes of each mode."""
