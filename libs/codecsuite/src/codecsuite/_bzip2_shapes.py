"""Shapes of bzip2, valid and invalid. A valid one decodes to `data`, and some then go on."""

import bz2
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random

from codecsuite._bzip2_bits import Block, block, stream
from codecsuite._damage import flip_bit_at
from codecsuite._recipe import Shape, pieces


def by_libbz2(rng: Random, data: bytes, level: int = 0) -> bytes:
    """Level 0 is a random one."""
    return bz2.compress(data, level or rng.randint(1, 9))


def streams(rng: Random, data: bytes, count: int) -> bytes:
    return b"".join(by_libbz2(rng, piece) for piece in pieces(rng, data, count))


def empty_streams(rng: Random, data: bytes) -> bytes:
    first, second = pieces(rng, data, 2)
    return b"".join(by_libbz2(rng, piece) for piece in (b"", first, b"", second, b""))


def periodic(rng: Random, data: bytes) -> bytes:
    """Equal rotations, so the inverse transform is several cycles and not one."""
    return by_libbz2(rng, data * rng.randint(20, 200))


def run_boundaries(rng: Random, data: bytes) -> bytes:
    """Runs around the lengths where a count byte starts and overflows. One ends the block."""
    lengths = [*rng.sample([3, 4, 5, 8, 254, 255, 256, 258, 259, 260, 510, 5000], 12), 4]
    values = rng.sample(range(256), len(lengths))
    runs = (bytes([value] * length) for value, length in zip(values, lengths, strict=True))
    return by_libbz2(rng, data + b"".join(runs))


def small_blocks(rng: Random, data: bytes) -> bytes:
    parts = filter(None, pieces(rng, data, rng.randint(4, 40)))
    return stream(rng, *(block(rng, part, rng.randint(2, 6)) for part in parts))


def longest_codes(rng: Random, data: bytes) -> bytes:
    """Codes of 20 bits. libbz2 writes at most 17."""
    return stream(rng, block(rng, data, 6, lopsided=True))


def surplus_selectors(rng: Random, data: bytes, total: int = 0) -> bytes:
    """More selectors than the symbols need, as lbzip2 writes to pad a block."""
    whole = block(rng, data, rng.randint(2, 6))
    surplus = total - len(whole.selectors) if total else rng.randint(1, 8)
    return stream(rng, replace(whole, selectors=[*whole.selectors, *[0] * surplus]))


def _broken(change: Callable[[Block], Block]) -> Shape:
    def shape(rng: Random, data: bytes) -> bytes:
        return stream(rng, change(block(rng, data)))

    shape.__name__ = change.__name__
    return shape


def wrong_block_crc(whole: Block) -> Block:
    return replace(whole, crc=whole.crc ^ 1)


def origin_past_the_end(whole: Block) -> Block:
    return replace(whole, origin=whole.size)


def no_bytes_used(whole: Block) -> Block:
    return replace(whole, used=frozenset())


def no_selectors(whole: Block) -> Block:
    return replace(whole, selectors=[])


def too_few_selectors(whole: Block) -> Block:
    return replace(whole, selectors=whole.selectors[:-1])


def selector_without_table(whole: Block) -> Block:
    return replace(whole, selectors=[*whole.selectors[:-1], len(whole.tables)])


def code_length(rng: Random, data: bytes, length: int) -> bytes:
    whole = block(rng, data)
    first, second = whole.tables
    return stream(rng, replace(whole, tables=[first, second, [*second[:-1], length]]))


def table_count(rng: Random, data: bytes, count: int) -> bytes:
    return stream(rng, block(rng, data, count))


def wrong_stream_crc(rng: Random, data: bytes) -> bytes:
    return stream(rng, block(rng, data), crc_error=1 << rng.randrange(32))


def wrong_crc_in_second_stream(rng: Random, data: bytes) -> bytes:
    return by_libbz2(rng, data) + wrong_stream_crc(rng, data)


def flipped(rng: Random, data: bytes, start: int, size: int) -> bytes:
    return flip_bit_at(rng, by_libbz2(rng, data), start + rng.randrange(size))


def level_zero(rng: Random, data: bytes) -> bytes:
    return b"BZh0" + by_libbz2(rng, data)[4:]


def block_over_its_level(rng: Random, data: bytes) -> bytes:
    text = bytes(rng.sample(range(256), 250))
    return b"BZh1" + bz2.compress(data + text * 420, 2)[4:]


def header_of_second_stream(rng: Random, data: bytes) -> bytes:
    return by_libbz2(rng, data) + b"BZh9"


INVALID: tuple[Shape, ...] = (
    _broken(wrong_block_crc),
    _broken(origin_past_the_end),
    _broken(no_bytes_used),
    _broken(no_selectors),
    _broken(too_few_selectors),
    _broken(selector_without_table),
    partial(code_length, length=0),
    partial(code_length, length=21),
    partial(table_count, count=1),
    partial(table_count, count=7),
    wrong_stream_crc,
    wrong_crc_in_second_stream,
    partial(flipped, start=0, size=3),
    partial(flipped, start=4, size=6),
    partial(flipped, start=-10, size=5),
    level_zero,
    block_over_its_level,
    header_of_second_stream,
)
