"""Write bzip2 bit by bit, for the streams that libbz2 never emits. It suits small blocks only."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random

from codecsuite._huffman import canonical_codes, fitted_lengths, lopsided_lengths

_GROUP = 50
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


@dataclass(frozen=True)
class Block:
    """The fields of a block, which a shape may change before they are written."""

    crc: int
    origin: int
    size: int
    used: frozenset[int]
    tables: Sequence[Sequence[int]]
    selectors: Sequence[int]
    """As written: positions in a move-to-front list of the tables."""
    body: str


def block(rng: Random, data: bytes, tables: int = 2, *, lopsided: bool = False) -> Block:
    text = b"".join(_shorten_runs(data))
    doubled = text * 2
    order = sorted(range(len(text)), key=lambda at: doubled[at : at + len(text)])
    used = sorted(set(text))
    symbols = [*_zero_runs(_move_to_front((text[at - 1] for at in order), used)), len(used) + 1]
    alphabet = len(used) + 2
    lengths = [
        lopsided_lengths(rng, alphabet, 20)
        if lopsided
        else fitted_lengths([*range(alphabet), *symbols[n::tables]], alphabet, 17)
        for n in range(tables)
    ]
    codes = [canonical_codes(table) for table in lengths]
    chosen = [rng.randrange(tables) for _ in range(0, len(symbols), _GROUP)]
    body = "".join(codes[chosen[n // _GROUP]][symbol] for n, symbol in enumerate(symbols))
    selectors = list(_move_to_front(chosen, range(tables)))
    return Block(_crc(data), order.index(0), len(text), frozenset(used), lengths, selectors, body)


def stream(rng: Random, *blocks: Block, crc_error: int = 0) -> bytes:
    crc = 0
    for each in blocks:
        crc = (crc << 1 & 0xFFFFFFFF | crc >> 31) ^ each.crc
    bits = "".join(map(_write, blocks)) + f"{0x177245385090:048b}{crc ^ crc_error:032b}"
    bits += "0" * (-len(bits) % 8)
    return b"BZh%d" % rng.randint(1, 9) + int(bits, 2).to_bytes(len(bits) // 8)


def _write(block: Block) -> str:
    rows = ["".join("01"[16 * row + n in block.used] for n in range(16)) for row in range(16)]
    parts = [
        f"{0x314159265359:048b}{block.crc:032b}0{block.origin:024b}",
        *("01"["1" in row] for row in rows),
        *(row for row in rows if "1" in row),
        f"{len(block.tables):03b}{len(block.selectors):015b}",
        *("1" * selector + "0" for selector in block.selectors),
    ]
    for table in block.tables:
        parts.append(f"{table[0]:05b}")
        for before, length in zip([table[0], *table], table, strict=False):
            parts.append("10" * (length - before) + "11" * (before - length) + "0")
    return "".join(parts) + block.body


def _crc(data: bytes) -> int:
    """bzip2's CRC is zlib's with every bit order reversed."""
    return int(f"{zlib.crc32(data.translate(_MIRRORED)):032b}"[::-1], 2)


def _shorten_runs(data: bytes) -> Iterator[bytes]:
    for byte, run in groupby(data):
        left = len(list(run))
        while left >= 4:
            step = min(left, 255)
            yield bytes([byte] * 4 + [step - 4])
            left -= step
        yield bytes([byte] * left)


def _move_to_front(values: Iterable[int], alphabet: Iterable[int]) -> Iterator[int]:
    recent = list(alphabet)
    for value in values:
        position = recent.index(value)
        recent.insert(0, recent.pop(position))
        yield position


def _zero_runs(positions: Iterable[int]) -> Iterator[int]:
    """A run of zeros is written in bijective base 2, with symbols 0 and 1."""
    for position, run in groupby(positions):
        count = len(list(run))
        if position:
            yield from [position + 1] * count
        else:
            yield from map(int, f"{count + 1:b}"[:0:-1])
