"""Prefix codes for the streams that are built bit by bit. Bits are strings of 0 and 1."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random


def fitted_lengths(symbols: Iterable[int], alphabet: int, limit: int) -> list[int]:
    """Huffman code lengths for `symbols`. A lone symbol gets one bit, and an unused one none."""
    counts = Counter(symbols)
    while True:
        lengths = [0] * alphabet
        heap = sorted((count, [symbol]) for symbol, count in counts.items())
        if len(heap) == 1:
            lengths[heap[0][1][0]] = 1
        while len(heap) > 1:
            (a, left), (b, right) = heapq.heappop(heap), heapq.heappop(heap)
            heapq.heappush(heap, (a + b, left + right))
            for symbol in left + right:
                lengths[symbol] += 1
        if max(lengths) <= limit:
            return lengths
        counts = Counter({symbol: (count + 1) // 2 for symbol, count in counts.items()})


def lopsided_lengths(rng: Random, alphabet: int, limit: int) -> list[int]:
    """A random complete code for a whole alphabet, with codes as long as `limit` allows."""
    deepest = min(limit, alphabet - 1)
    lengths = [*range(1, deepest + 1), deepest]
    while len(lengths) < alphabet:
        leaf = rng.randrange(len(lengths))
        if lengths[leaf] < limit:
            lengths[leaf] += 1
            lengths.append(lengths[leaf])
    rng.shuffle(lengths)
    return lengths


def canonical_codes(lengths: Sequence[int]) -> dict[int, str]:
    """The code of each symbol, as DEFLATE and bzip2 both assign them."""
    codes = {}
    code = previous = 0
    for length, symbol in sorted((n, symbol) for symbol, n in enumerate(lengths) if n):
        code <<= length - previous
        codes[symbol] = f"{code:0{length}b}"[-length:]
        code, previous = code + 1, length
    return codes
