"""The data that cases compress and decompress."""

import struct
from collections.abc import Callable, Iterator
from random import Random

from codecsuite import _text

KB = 1 << 10
MB = 1 << 20


def sample(rng: Random, kind: str, size: int) -> bytes:
    """Exactly `size` bytes of one of `KINDS`."""
    pieces = KINDS[kind](rng)
    data = bytearray()
    while len(data) < size:
        data += next(pieces)
    return bytes(data[:size])


def _records(rng: Random) -> Iterator[bytes]:
    layout = struct.Struct(rng.choice("<>") + "IIHhf8s")
    labels = [bytes(rng.choices(range(65, 91), k=rng.randint(3, 8))) for _ in range(12)]
    key, clock, level = rng.getrandbits(24), rng.getrandbits(30), 0
    while True:
        key += 1
        clock += int(rng.expovariate(0.05))
        level = max(-999, min(999, level + rng.randint(-3, 3)))
        flags = 1 << int(rng.random() * 5)
        yield layout.pack(key, clock, flags, level, level / 8, rng.choice(labels))


def _image(rng: Random) -> Iterator[bytes]:
    """Rows of pixels, each a retouched copy of the one above."""
    width, channels = rng.randint(60, 300), rng.choice([1, 3])
    palette = [rng.randbytes(channels) for _ in range(rng.randint(16, 64))]
    row = [palette[0]] * width
    while True:
        for _ in range(width // 10):
            start = int(rng.random() * width)
            end = min(width, start + 1 + int(rng.expovariate(0.3)))
            row[start:end] = [rng.choice(palette)] * (end - start)
        yield b"".join(row)


def _runs(rng: Random) -> Iterator[bytes]:
    values = rng.randbytes(rng.randint(4, 40))
    while True:
        unit = bytes(rng.choices(values, k=rng.choice([1, 1, 1, 2, 3])))
        yield unit * (1 + int(rng.expovariate(1 / rng.choice([3, 3, 10, 10, 60]))))


def _noise(rng: Random) -> Iterator[bytes]:
    while True:
        yield rng.randbytes(4 * KB)


def _archive(rng: Random) -> Iterator[bytes]:
    """Files of several kinds end to end, which rewards an encoder for splitting blocks."""
    kinds = rng.sample(["prose", "code", "table", "log", "records"], 4)
    sources = [KINDS[kind](rng) for kind in kinds]
    written = 0
    while True:
        for source in sources:
            # Shorter files make zopfli's search for block boundaries ten times slower.
            end = written + rng.randint(6 * KB, 12 * KB + written // 8)
            while written < end:
                piece = next(source)
                written += len(piece)
                yield piece


KINDS: dict[str, Callable[[Random], Iterator[bytes]]] = {
    "prose": _text.prose,
    "code": _text.code,
    "table": _text.table,
    "log": _text.log,
    "documents": _text.documents,
    "records": _records,
    "image": _image,
    "runs": _runs,
    "archive": _archive,
    "noise": _noise,
}
COMPRESSIBLE = tuple(kind for kind in KINDS if kind != "noise")
