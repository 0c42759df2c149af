"""Write DEFLATE bit by bit (RFC 1951), for the streams that zlib never emits."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from codecsuite._huffman import canonical_codes, fitted_lengths

WINDOW = 32768
LENGTH_BITS = [0] * 4 + [n // 4 for n in range(24)] + [0]
LENGTH_BASES = [*accumulate((1 << n for n in LENGTH_BITS[:-2]), initial=3), 258]
DISTANCE_BITS = [0, 0] + [n // 2 for n in range(28)]
DISTANCE_BASES = [*accumulate((1 << n for n in DISTANCE_BITS[:-1]), initial=1)]

_HEADER_ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)
_FIXED = [8] * 144 + [9] * 112 + [7] * 24 + [8] * 8
_ALIGN = "|"


class Token(NamedTuple):
    """A symbol and its extra bits. A match has a distance symbol too."""

    symbol: int
    extra: str = ""
    distance: int | None = None
    distance_extra: str = ""


END = Token(256)


def bits(value: int, count: int) -> str:
    return f"{value:0{count}b}"[::-1][:count]


def literals(data: bytes) -> list[Token]:
    return [Token(byte) for byte in data]


def match(length: int, distance: int) -> Token:
    n, d = bisect_right(LENGTH_BASES, length) - 1, bisect_right(DISTANCE_BASES, distance) - 1
    extra = bits(length - LENGTH_BASES[n], LENGTH_BITS[n])
    return Token(257 + n, extra, d, bits(distance - DISTANCE_BASES[d], DISTANCE_BITS[d]))


def parse(data: bytes, start: int = 0, *, nearest: int = 1, longest: int = 258) -> list[Token]:
    """Greedy LZ77 of `data[start:]`, whose matches may reach back before `start`."""
    seen = {data[at : at + 3]: at for at in range(start)}
    tokens, at = [], start
    while at < len(data):
        source = seen.get(data[at : at + 3], at)
        seen[data[at : at + 3]] = at
        length = 0
        if nearest <= at - source <= WINDOW:
            most = min(longest, len(data) - at)
            while length < most and data[source + length] == data[at + length]:
                length += 1
        tokens.append(match(length, at - source) if length >= 3 else Token(data[at]))
        at += length if length >= 3 else 1
    return tokens


def stored(data: bytes, complement: int | None = None) -> str:
    complement = len(data) ^ 0xFFFF if complement is None else complement
    body = bits(int.from_bytes(data, "little"), 8 * len(data))
    return "00" + _ALIGN + bits(len(data), 16) + bits(complement, 16) + body


def fixed(tokens: Iterable[Token]) -> str:
    return "10" + coded([*tokens, END], _FIXED, [5] * 32)


def dynamic(tokens: Sequence[Token], *lengths: Sequence[int]) -> str:
    """A block with the given literal and distance code lengths, or else with fitted ones."""
    literal, distance = lengths or fit(tokens)
    return header(len(literal), len(distance), runs([*literal, *distance])) + coded(
        [*tokens, END], literal, distance
    )


def fit(tokens: Sequence[Token]) -> tuple[list[int], list[int]]:
    symbols = [token.symbol for token in (*tokens, END)]
    distances = [token.distance for token in tokens if token.distance is not None]
    return (
        fitted_lengths(symbols, max(symbols) + 1, 15),
        fitted_lengths(distances, max(distances, default=0) + 1, 15),
    )


def runs(lengths: Iterable[int]) -> Iterator[Token]:
    """Code lengths in the header's own alphabet, with its repeat symbols."""
    for length, run in groupby(lengths):
        left = len(list(run))
        if length:
            yield Token(length)
            left -= 1
        while left >= 3:
            step = min(left, 6 if length else 138)
            symbol, least, width = (
                (16, 3, 2) if length else (17, 3, 3) if step < 11 else (18, 11, 7)
            )
            yield Token(symbol, bits(step - least, width))
            left -= step
        yield from [Token(length)] * left


def header(
    literal_count: int, distance_count: int, tokens: Iterable[Token], code: Sequence[int] = ()
) -> str:
    """The start of a dynamic block. `code` is the code lengths of the header's own alphabet."""
    tokens = list(tokens)
    code = code or fitted_lengths((token.symbol for token in tokens), 19, 7)
    count = max(4, *(n + 1 for n, symbol in enumerate(_HEADER_ORDER) if code[symbol]))
    counts = bits(literal_count - 257, 5) + bits(distance_count - 1, 5) + bits(count - 4, 4)
    table = "".join(bits(code[symbol], 3) for symbol in _HEADER_ORDER[:count])
    return "01" + counts + table + coded(tokens, code, ())


def coded(tokens: Iterable[Token], literal: Sequence[int], distance: Sequence[int]) -> str:
    codes, distance_codes = canonical_codes(literal), canonical_codes(distance)
    return "".join(
        codes[symbol] + extra + ("" if far is None else distance_codes[far] + far_extra)
        for symbol, extra, far, far_extra in tokens
    )


def stream(*blocks: str, padding: str = "0", final: str = "1") -> bytes:
    """Blocks as bytes. `final` is the last block's flag, and `padding` fills unused bits."""
    flagged = "".join(f"0{block}" for block in blocks[:-1]) + final + blocks[-1]
    aligned = "".join(part + padding * (-len(part) % 8) for part in flagged.split(_ALIGN))
    return int(aligned[::-1], 2).to_bytes(len(aligned) // 8, "little")
