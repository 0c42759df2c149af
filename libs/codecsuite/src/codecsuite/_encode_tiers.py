"""The recipes and size targets of the encode cases."""

import zlib
from collections.abc import Callable
from random import Random
from typing import Literal

import zopfli.zlib  # type: ignore[import-untyped]

from codecsuite._data import KB, MB
from codecsuite._recipe import Recipe, spread

EncodeMode = Literal["deflate", "gzip"]
ENCODE_MODES: tuple[EncodeMode, ...] = ("deflate", "gzip")

_GZIP_WRAPPER = 18
_ZLIB_WRAPPER = 6

_KINDS = {
    "deflate": "runs code image table log records prose documents code archive log prose",
    "gzip": "documents image prose log records table runs code prose table archive code",
}
_LEAST_KB = (2, 2, 3, 3, 4, 4, 5, 6, 8, 12, 16, 33)
_MOST_KB = (3, 4, 4, 5, 5, 6, 7, 9, 12, 16, 24, 40)
_VALID = [
    Recipe(sizes=(0, 0)),
    Recipe(sizes=(1, 1), kind="noise"),
    Recipe(sizes=(100, 600)),
    Recipe(sizes=(65 * KB, 70 * KB), kind="noise"),
]
_LARGE_KINDS = {"deflate": "prose", "gzip": "archive"}


def ratio_recipes(mode: EncodeMode) -> list[Recipe]:
    """Twelve pairs of a kind and a range of sizes. The modes pair them differently."""
    return [
        Recipe(sizes=(low * KB, high * KB), kind=kind)
        for kind, low, high in zip(_KINDS[mode].split(), _LEAST_KB, _MOST_KB, strict=True)
    ]


def tier_recipes(rng: Random, mode: EncodeMode) -> dict[str, list[Recipe]]:
    """The recipes of the public cases of each tier."""
    ratio = ratio_recipes(mode)
    large = Recipe(sizes=(4 * MB, 4 * MB + 99 * KB), kind=_LARGE_KINDS[mode])
    return {
        "valid": _VALID,
        "shrink": spread(rng, ratio, 4),
        "near": [*spread(rng, ratio, 7), large],
        "zlib": spread(rng, ratio, 10),
        "z9": spread(rng, ratio, 10),
        "zopfli": ratio,
    }


def target(tier: str, mode: EncodeMode, data: bytes) -> int:
    """The most bytes that `data` may compress to."""
    return _TARGETS[tier](data, _GZIP_WRAPPER if mode == "gzip" else 0)


def _zlib(data: bytes, level: int) -> int:
    return len(zlib.compress(data, level, -15))


_TARGETS: dict[str, Callable[[bytes, int], int]] = {
    "valid": lambda data, wrapper: 2 * len(data) + KB,
    "shrink": lambda data, wrapper: len(data) - 1,
    "near": lambda data, wrapper: (_zlib(data, 6) + wrapper) * 11 // 10,
    "zlib": lambda data, wrapper: _zlib(data, 6) + wrapper,
    "z9": lambda data, wrapper: _zlib(data, 9) + wrapper,
    "zopfli": lambda data, wrapper: len(zopfli.zlib.compress(data)) - _ZLIB_WRAPPER + wrapper,
}
ENCODE_TIERS = tuple(_TARGETS)
