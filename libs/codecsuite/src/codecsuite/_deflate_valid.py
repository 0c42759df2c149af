"""Shapes of valid DEFLATE. Each decodes to `data`, and some then go on to copy parts of it."""

import zlib
from collections.abc import Iterator
from itertools import pairwise
from random import Random

from codecsuite._deflate_bits import (
    DISTANCE_BASES,
    DISTANCE_BITS,
    END,
    WINDOW,
    Token,
    bits,
    coded,
    dynamic,
    fit,
    fixed,
    header,
    literals,
    match,
    parse,
    runs,
    stored,
    stream,
)
from codecsuite._huffman import lopsided_lengths
from codecsuite._recipe import cuts, pieces


def by_zlib(
    rng: Random, data: bytes, level: int = 0, strategy: int = 0, flushes: int = 0, memory: int = 8
) -> bytes:
    """Level 0 is a random one."""
    encoder = zlib.compressobj(level or rng.randint(1, 9), zlib.DEFLATED, -15, memory, strategy)
    *early, last = pieces(rng, data, flushes + 1)
    modes = [zlib.Z_SYNC_FLUSH, zlib.Z_FULL_FLUSH, zlib.Z_PARTIAL_FLUSH]
    flushed = [encoder.compress(piece) + encoder.flush(rng.choice(modes)) for piece in early]
    return b"".join([*flushed, encoder.compress(last), encoder.flush()])


def stored_blocks(rng: Random, data: bytes, size: int = 65535, padding: str = "0") -> bytes:
    starts = range(0, len(data) or 1, size)
    return stream(*(stored(data[at : at + size]) for at in starts), padding=padding)


def empty_stored_blocks(rng: Random, data: bytes) -> bytes:
    blocks = [block for piece in pieces(rng, data, 5) for block in (stored(b""), stored(piece))]
    return stream(*blocks, stored(b""))


def fixed_blocks(rng: Random, data: bytes, count: int = 1, padding: str = "0") -> bytes:
    return stream(*map(fixed, _parsed_pieces(rng, data, count)), padding=padding)


def empty_fixed_blocks(rng: Random, data: bytes) -> bytes:
    return stream(*[fixed([])] * rng.randint(50, 500), fixed(parse(data)), fixed([]))


def fixed_every_match(rng: Random, data: bytes) -> bytes:
    return stream(fixed([*parse(data), *_every_match(rng)]))


def fixed_overlaps(rng: Random, data: bytes) -> bytes:
    """Matches that are longer than their distance."""
    tokens = parse(data)
    for distance in range(1, 40):
        tokens += [*literals(rng.randbytes(distance)), match(rng.randint(40, 258), distance)]
    return stream(fixed(tokens))


def no_distance_code(rng: Random, data: bytes) -> bytes:
    return stream(dynamic(literals(data)))


def one_distance_code(rng: Random, data: bytes) -> bytes:
    """A single one-bit code: the one incomplete code that RFC 1951 allows."""
    distance = rng.randint(1, len(data))
    tokens = literals(data)
    for byte in rng.randbytes(20):
        tokens += [match(rng.randint(3, 258), distance), Token(byte)]
    return stream(dynamic(tokens))


def longest_codes(rng: Random, data: bytes) -> bytes:
    """Codes of 15 bits, so that one match can take 48."""
    tokens = [*parse(data), *(_every_match(rng) if len(data) >= WINDOW else [])]
    return stream(dynamic(tokens, lopsided_lengths(rng, 286, 15), lopsided_lengths(rng, 30, 15)))


def dynamic_every_match(rng: Random, data: bytes) -> bytes:
    return stream(dynamic(parse(data)), dynamic(_every_match(rng)))


def zeros_across_tables(rng: Random, data: bytes) -> bytes:
    """One run of zeros ends the literal code lengths and starts the distance ones."""
    tokens = parse(data, nearest=9, longest=60)
    literal, distance = fit(tokens)
    return stream(dynamic(tokens, literal + [0] * (286 - len(literal)), distance))


def repeat_across_tables(rng: Random, data: bytes) -> bytes:
    """Symbol 16 repeats the last literal code length into the distance ones."""
    return stream(dynamic(parse(data), [8] * 196 + [9] * 88 + [5] * 2, [5] * 28 + [4] * 2))


def repeated_zero(rng: Random, data: bytes) -> bytes:
    """Symbol 16 follows a run of zeros, so it repeats zero and not the length before the run."""
    tokens = parse(data)
    literal, distance = fit(tokens)
    spelled = []
    for token in runs([*literal, *distance]):
        if token.symbol == 18 and (extra := int(token.extra[::-1], 2)) >= 3:
            spelled += [Token(18, bits(extra - 3, 7)), Token(16, "00")]
        else:
            spelled.append(token)
    start = header(len(literal), len(distance), spelled)
    return stream(start + coded([*tokens, END], literal, distance))


def mixed_blocks(rng: Random, data: bytes) -> bytes:
    """All three kinds of block, with matches that reach from one into another."""
    blocks = []
    for n, (start, end) in enumerate(pairwise(cuts(rng, len(data), rng.randint(6, 12)))):
        tokens = parse(data[:end], start)
        kind = (dynamic, None, fixed)[n % 3] if tokens else None
        blocks.append(kind(tokens) if kind else stored(data[start:end]))
    return stream(*blocks, padding=rng.choice("01"))


def empty_dynamic_block(rng: Random, data: bytes) -> bytes:
    empty = dynamic([], [1] + [0] * 255 + [1], [0])
    return stream(empty, dynamic(parse(data)), empty) if data else stream(empty)


def _parsed_pieces(rng: Random, data: bytes, count: int) -> Iterator[list[Token]]:
    tokens = parse(data)
    return (tokens[start:end] for start, end in pairwise(cuts(rng, len(tokens), count)))


def _every_match(rng: Random) -> list[Token]:
    """Every length, and both ends of every distance code. It needs a full window before it."""
    distances = [
        base + offset
        for base, width in zip(DISTANCE_BASES, DISTANCE_BITS, strict=True)
        for offset in (0, (1 << width) - 1)
    ]
    lengths = rng.sample(range(3, 259), 256)
    return [match(length, distances[-1 - n % 60]) for n, length in enumerate(lengths)]
