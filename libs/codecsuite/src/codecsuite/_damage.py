"""Damage to a stream of any format. It may leave the stream valid, so the oracle decides."""

from collections.abc import Callable
from random import Random

from codecsuite._recipe import Shape, name_of

Damage = Callable[[Random, bytes], bytes]


def damaged(damage: Damage, valid: Shape) -> Shape:
    def shape(rng: Random, data: bytes) -> bytes:
        return damage(rng, valid(rng, data))

    shape.__name__ = f"{name_of(damage)} of {name_of(valid)}"
    return shape


def flip_bit_at(rng: Random, stream: bytes, at: int) -> bytes:
    changed = bytearray(stream)
    changed[at] ^= 1 << rng.randrange(8)
    return bytes(changed)


def flip_bit(rng: Random, stream: bytes) -> bytes:
    return flip_bit_at(rng, stream, rng.randrange(len(stream)))


def flip_early_bit(rng: Random, stream: bytes) -> bytes:
    """Headers and code tables are where a decoder indexes out of bounds."""
    return flip_bit_at(rng, stream, rng.randrange(min(80, len(stream))))


def overwrite(rng: Random, stream: bytes) -> bytes:
    at, size = rng.randrange(len(stream)), rng.randint(1, 16)
    patch = rng.choice([rng.randbytes(size), bytes(size), b"\xff" * size])
    return stream[:at] + patch + stream[at + size :]


def splice(rng: Random, stream: bytes) -> bytes:
    at = rng.randrange(1, len(stream))
    return stream[:at] + stream[max(0, at + rng.randint(-20, 20)) :]


def truncate(rng: Random, stream: bytes) -> bytes:
    return stream[: rng.randrange(1, len(stream))]


def noise_after_start(rng: Random, stream: bytes) -> bytes:
    return stream[: rng.randint(10, 40)] + rng.randbytes(rng.randint(50, 2000))


def nothing(rng: Random, stream: bytes) -> bytes:
    return b""


def drop_last_byte(rng: Random, stream: bytes) -> bytes:
    return stream[:-1]


def append_noise(rng: Random, stream: bytes) -> bytes:
    return stream + rng.randbytes(rng.randint(2, 40))


def append_zero(rng: Random, stream: bytes) -> bytes:
    return stream + b"\0"


def append_zeros(rng: Random, stream: bytes) -> bytes:
    return stream + bytes(512)


FUZZ = (flip_bit, flip_early_bit, overwrite, splice, truncate, noise_after_start, flip_early_bit)
AT_THE_END = (nothing, drop_last_byte, append_noise, append_zero, append_zeros)
