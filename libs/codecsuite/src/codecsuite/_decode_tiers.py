"""The recipes of the valid decode cases.

Recipes that need the same feature are neighbours. Fresh cases are spread evenly over each list,
so a decoder that lacks a feature fails about the same share of them as of the public cases.
"""

import zlib
from functools import partial

from codecsuite import _bzip2_shapes as bzip2
from codecsuite import _deflate_valid as deflate
from codecsuite import _gzip_shapes as gzip
from codecsuite._data import COMPRESSIBLE, KB, MB
from codecsuite._gzip_shapes import COMMENT, EXTRA, HEADER_CRC, NAME, TEXT
from codecsuite._recipe import Recipe

_EMPTY = (0, 0)
_TINY = (32, 200)
_SHORT = (1 * KB, 3 * KB)
_FULL_WINDOW = (33 * KB, 40 * KB)
_LONG = (70 * KB, 140 * KB)
_ALL_FIELDS = TEXT | HEADER_CRC | EXTRA | NAME | COMMENT
_zlib_fixed = partial(deflate.by_zlib, strategy=zlib.Z_FIXED)

_STORED = [
    Recipe(deflate.stored_blocks, _EMPTY),
    Recipe(deflate.stored_blocks, _TINY),
    *(Recipe(deflate.stored_blocks, kind=kind) for kind in ("prose", "records", "noise")),
    *[Recipe(partial(deflate.stored_blocks, padding="1"))] * 2,
    Recipe(partial(deflate.stored_blocks, size=1), _SHORT),
    Recipe(partial(deflate.stored_blocks, size=1000)),
    *[Recipe(deflate.empty_stored_blocks)] * 2,
    *(Recipe(deflate.stored_blocks, _LONG, kind) for kind in ("noise", "log")),
    Recipe(deflate.stored_blocks, (2 * MB, 2 * MB + 99 * KB), "noise"),
]

_FIXED = [
    Recipe(deflate.fixed_blocks, _EMPTY),
    Recipe(deflate.fixed_blocks, _TINY),
    *(Recipe(_zlib_fixed, kind=kind) for kind in COMPRESSIBLE[:6]),
    Recipe(deflate.fixed_blocks, _SHORT, "noise"),
    Recipe(partial(deflate.fixed_blocks, padding="1"), _SHORT),
    Recipe(deflate.fixed_overlaps, _SHORT),
    Recipe(_zlib_fixed, kind="runs"),
    Recipe(partial(deflate.fixed_blocks, count=30)),
    Recipe(deflate.empty_fixed_blocks, _SHORT),
    *[Recipe(deflate.fixed_every_match, _FULL_WINDOW)] * 2,
    Recipe(_zlib_fixed, _LONG),
    Recipe(partial(_zlib_fixed, level=4), (3 * MB, 4 * MB), "code"),
]

_DYNAMIC = [
    Recipe(deflate.empty_dynamic_block, _EMPTY),
    *(Recipe(deflate.by_zlib, kind=kind) for kind in COMPRESSIBLE),
    Recipe(partial(deflate.by_zlib, strategy=zlib.Z_HUFFMAN_ONLY)),
    Recipe(partial(deflate.by_zlib, strategy=zlib.Z_RLE), kind="image"),
    Recipe(partial(deflate.by_zlib, memory=1), kind="prose"),
    Recipe(partial(deflate.by_zlib, flushes=6)),
    Recipe(deflate.mixed_blocks, (3 * KB, 8 * KB)),
    Recipe(deflate.by_zlib, _LONG),
    Recipe(deflate.dynamic_every_match, _FULL_WINDOW),
    Recipe(deflate.longest_codes, _FULL_WINDOW),
    Recipe(deflate.longest_codes, _SHORT),
    Recipe(deflate.empty_dynamic_block, _SHORT),
    *[Recipe(deflate.no_distance_code, _SHORT)] * 2,
    *[Recipe(deflate.one_distance_code, _SHORT)] * 2,
    Recipe(deflate.zeros_across_tables, _SHORT, "prose"),
    Recipe(deflate.repeat_across_tables, _SHORT),
    *[Recipe(deflate.repeated_zero, _SHORT, "code")] * 2,
    Recipe(partial(deflate.by_zlib, level=6), (7 * MB, 8 * MB), "archive"),
]

_GZIP = [
    Recipe(gzip.member, _EMPTY),
    Recipe(partial(gzip.member, body=deflate.stored_blocks), kind="noise"),
    Recipe(partial(gzip.header_inside_data, body=deflate.stored_blocks), _SHORT),
    *[Recipe(partial(gzip.member, body=_zlib_fixed))] * 2,
    *[Recipe(gzip.member, _TINY)] * 2,
    *(Recipe(gzip.member, kind=kind) for kind in COMPRESSIBLE * 2),
    *[Recipe(gzip.member, _LONG)] * 2,
    *(
        Recipe(partial(gzip.member, body=body), _SHORT)
        for body in (
            deflate.mixed_blocks,
            deflate.longest_codes,
            deflate.no_distance_code,
            deflate.one_distance_code,
        )
    ),
    *(
        Recipe(partial(gzip.member, flags=flags))
        for flags in (TEXT, NAME, NAME, NAME | TEXT, COMMENT, NAME | COMMENT, EXTRA, EXTRA | NAME)
    ),
    *(
        Recipe(partial(gzip.member, flags=EXTRA | NAME | COMMENT, field=size))
        for size in (0, 300, 40_000)
    ),
    *(
        Recipe(partial(gzip.member, flags=HEADER_CRC | flags))
        for flags in (EXTRA, _ALL_FIELDS, COMMENT, NAME | COMMENT, 0)
    ),
    *(Recipe(partial(gzip.members, count=n, flags=_ALL_FIELDS)) for n in (2, 3, 20)),
    *(Recipe(partial(gzip.members, count=n)) for n in (2, 2, 3, 8, 200)),
    *[Recipe(gzip.empty_members)] * 2,
    Recipe(partial(gzip.member, body=partial(deflate.by_zlib, level=6)), (4 * MB, 5 * MB), "log"),
    Recipe(gzip.member, (3 * MB, 4 * MB), "runs"),
]

_BZIP2 = [
    Recipe(bzip2.by_libbz2, _EMPTY),
    Recipe(bzip2.by_libbz2, (2, 3), "noise"),
    *[Recipe(bzip2.by_libbz2, _TINY)] * 3,
    *(Recipe(bzip2.by_libbz2, kind=kind) for kind in (*COMPRESSIBLE, "noise") * 2),
    *[Recipe(bzip2.run_boundaries, _SHORT)] * 3,
    *[Recipe(bzip2.periodic, _TINY)] * 3,
    *[Recipe(bzip2.by_libbz2, _LONG)] * 2,
    *(
        Recipe(partial(bzip2.by_libbz2, level=1), (110 * KB, 250 * KB), kind)
        for kind in ("prose", "records", "log", "noise")
    ),
    *[Recipe(bzip2.small_blocks, _SHORT)] * 4,
    *[Recipe(bzip2.longest_codes, _SHORT, "records")] * 3,
    *[Recipe(bzip2.surplus_selectors, _SHORT)] * 3,
    Recipe(partial(bzip2.surplus_selectors, total=18_008), _SHORT),
    *(Recipe(partial(bzip2.streams, count=n)) for n in (2, 2, 2, 3, 3, 5, 8, 40)),
    *[Recipe(bzip2.empty_streams)] * 2,
    Recipe(partial(bzip2.by_libbz2, level=9), (4 * MB, 5 * MB), "prose"),
]

DECODE_TIERS = {
    "decode/stored": ("inflate", _STORED),
    "decode/fixed": ("inflate", _FIXED),
    "decode/dynamic": ("inflate", _DYNAMIC),
    "decode/gzip": ("gunzip", _GZIP),
    "decode/bzip2": ("bunzip2", _BZIP2),
}
"""The mode and the recipes of each group."""
