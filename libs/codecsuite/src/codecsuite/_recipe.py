"""How to draw one case. Public and fresh cases come from the same recipes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from random import Random
from typing import TypeVar

from codecsuite._data import COMPRESSIBLE, KB, sample

Shape = Callable[[Random, bytes], bytes]
"""Makes a program's input out of sample data."""

_T = TypeVar("_T")


def as_is(rng: Random, data: bytes) -> bytes:
    return data


@dataclass(frozen=True)
class Recipe:
    shape: Shape = as_is
    sizes: tuple[int, int] = (2 * KB, 24 * KB)
    kind: str | None = None
    """Of the sample data. The default is any compressible kind."""

    @property
    def suits_fresh_cases(self) -> bool:
        """An empty or tiny answer could be guessed, and a huge one is too slow for every build."""
        return self.sizes[0] >= 32 and self.sizes[1] <= 300 * KB

    def draw(self, rng: Random) -> bytes:
        data = sample(rng, self.kind or rng.choice(COMPRESSIBLE), rng.randint(*self.sizes))
        return self.shape(rng, data)


def spread(rng: Random, items: Sequence[_T], count: int) -> list[_T]:
    """Evenly spaced items from a random start, so that neighbours keep their share of the list."""
    start = rng.randrange(len(items))
    return [items[(start + n * len(items)) // count] for n in range(count)]


def cuts(rng: Random, size: int, count: int) -> list[int]:
    """The bounds of `count` random pieces of something `size` long."""
    return [0, *sorted(rng.randint(0, size) for _ in range(count - 1)), size]


def pieces(rng: Random, data: bytes, count: int) -> list[bytes]:
    return [data[start:end] for start, end in pairwise(cuts(rng, len(data), count))]


def name_of(shape: Shape) -> str:
    return name_of(shape.func) if isinstance(shape, partial) else shape.__name__
