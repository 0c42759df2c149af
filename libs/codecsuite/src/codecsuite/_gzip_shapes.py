"""Shapes of gzip (RFC 1952), valid and invalid."""

import struct
import zlib
from functools import partial
from random import Random

from codecsuite import _oracle
from codecsuite._damage import flip_bit_at
from codecsuite._deflate_bits import fixed, match, stream
from codecsuite._deflate_valid import by_zlib
from codecsuite._recipe import Shape, pieces

TEXT, HEADER_CRC, EXTRA, NAME, COMMENT = (1 << n for n in range(5))
_LATIN_1 = bytes([*range(32, 127), *range(160, 256)])


def member(
    rng: Random, data: bytes, flags: int = 0, body: Shape = by_zlib, field: int | None = None
) -> bytes:
    """`field` is the length of each optional field."""
    deflated = body(rng, data)
    return _header(rng, flags, field) + deflated + _trailer(_oracle.decode("inflate", deflated))


def members(rng: Random, data: bytes, count: int, flags: int = 0) -> bytes:
    """Each has a random few of `flags`."""
    parts = pieces(rng, data, count)
    return b"".join(member(rng, part, flags & rng.getrandbits(5)) for part in parts)


def empty_members(rng: Random, data: bytes) -> bytes:
    first, second = pieces(rng, data, 2)
    return b"".join(member(rng, part) for part in (b"", first, b"", second, b""))


def header_inside_data(rng: Random, data: bytes, body: Shape) -> bytes:
    """A whole member is stored inside another, which misleads a search for the magic number."""
    return member(rng, data + member(rng, data), body=body)


def _header(rng: Random, flags: int, field: int | None = None, method: int = 8) -> bytes:
    size = rng.randint(4, 60) if field is None else field
    level, system = rng.choice([0, 2, 4]), rng.choice([0, 3, 11, 255])
    header = b"\x1f\x8b" + struct.pack("<BBIBB", method, flags, rng.getrandbits(31), level, system)
    if flags & EXTRA:
        subfield = b"Xy" + struct.pack("<H", size) + rng.randbytes(size) if size else b""
        header += struct.pack("<H", len(subfield)) + subfield
    for flag in (NAME, COMMENT):
        if flags & flag:
            header += bytes(rng.choices(_LATIN_1, k=size)) + b"\0"
    if flags & HEADER_CRC:
        header += struct.pack("<H", zlib.crc32(header) & 0xFFFF)
    return header


def _trailer(data: bytes) -> bytes:
    return struct.pack("<II", zlib.crc32(data), len(data))


def flipped(rng: Random, data: bytes, start: int, size: int, count: int = 1) -> bytes:
    """One bit is wrong in the field of `size` bytes at `start`."""
    return flip_bit_at(rng, members(rng, data, count), start + rng.randrange(size))


def wrong_method(rng: Random, data: bytes) -> bytes:
    return _header(rng, 0, method=rng.choice([0, 7, 9])) + by_zlib(rng, data) + _trailer(data)


def wrong_header_crc(rng: Random, data: bytes) -> bytes:
    header = _header(rng, HEADER_CRC | rng.getrandbits(5))
    return flip_bit_at(rng, header, -rng.randint(1, 2)) + by_zlib(rng, data) + _trailer(data)


def wrong_crc_in_first_member(rng: Random, data: bytes) -> bytes:
    return flipped(rng, data, -8, 4) + member(rng, data)


def cut_header(rng: Random, data: bytes, flags: int, after_member: bool = False) -> bytes:
    return (member(rng, data) if after_member else b"") + _header(rng, flags)[:-2]


def cut_trailer(rng: Random, data: bytes, missing: int) -> bytes:
    return member(rng, data)[:-missing]


def match_into_previous_member(rng: Random, data: bytes) -> bytes:
    second = _header(rng, 0) + stream(fixed([match(20, 20)])) + _trailer(data[-20:])
    return member(rng, data) + second


def zlib_wrapper(rng: Random, data: bytes) -> bytes:
    return zlib.compress(data)


INVALID: tuple[Shape, ...] = (
    partial(flipped, start=0, size=2),
    partial(flipped, start=-8, size=4),
    partial(flipped, start=-4, size=4),
    partial(flipped, start=-8, size=4, count=3),
    partial(flipped, start=-4, size=4, count=2),
    *(partial(member, flags=reserved) for reserved in (32, 64, 128)),
    wrong_method,
    wrong_header_crc,
    wrong_crc_in_first_member,
    partial(cut_header, flags=NAME),
    partial(cut_header, flags=EXTRA),
    partial(cut_header, flags=0, after_member=True),
    partial(cut_trailer, missing=1),
    partial(cut_trailer, missing=8),
    match_into_previous_member,
    zlib_wrapper,
)
