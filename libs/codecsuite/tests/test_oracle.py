import bz2
import gzip
import zlib
from random import Random

import pytest

from codecsuite._deflate_bits import bits, stream
from codecsuite._draw import draw_reject
from codecsuite._gzip_shapes import wrong_header_crc
from codecsuite._oracle import LARGEST_OUTPUT, Invalid, Unfit, decode
from codecsuite._recipe import Recipe

TEXT = b"a strict oracle reads to the very end. " * 30
RAW = zlib.compress(TEXT, wbits=-15)
GZIP, BZIP2 = gzip.compress(TEXT, mtime=0), bz2.compress(TEXT)


def with_bits(data, at, mask):
    return data[:at] + bytes([data[at] ^ mask]) + data[at + 1 :]


def test_every_member_is_decoded():
    assert decode("gunzip", GZIP * 3) == decode("bunzip2", BZIP2 * 3) == TEXT * 3


LENIENT = {
    "raw stream and garbage": ("inflate", RAW + b"x"),
    "two raw streams": ("inflate", RAW * 2),
    "empty gzip": ("gunzip", b""),
    "gzip and zeros": ("gunzip", GZIP + bytes(9)),
    "wrong header CRC": ("gunzip", wrong_header_crc(Random(0), TEXT)),
    "reserved flag": ("gunzip", with_bits(GZIP, 3, 0x80)),
    "empty bzip2": ("bunzip2", b""),
    "bzip2 and garbage": ("bunzip2", BZIP2 + b"garbage"),
    "corrupt second stream": ("bunzip2", BZIP2 + with_bits(BZIP2, 10, 1)),
}


@pytest.mark.parametrize("name", LENIENT)
def test_what_the_one_shot_functions_accept_is_invalid(name):
    with pytest.raises(Invalid):
        decode(*LENIENT[name])


@pytest.mark.parametrize("count", [31, 32])
def test_surplus_distance_codes_are_kept_out(count):
    with pytest.raises(Unfit):
        decode("inflate", stream("01" + bits(0, 5) + bits(count - 1, 5) + "0" * 40))


def test_randomised_bzip2_blocks_are_kept_out():
    with pytest.raises(Unfit):
        decode("bunzip2", with_bits(BZIP2, 14, 0x80))


def test_a_bomb_is_kept_out():
    with pytest.raises(Unfit):
        decode("inflate", zlib.compress(bytes(LARGEST_OUTPUT + 1), wbits=-15))


def test_damage_that_leaves_a_stream_valid_is_not_a_reject():
    changed_literal = with_bits(zlib.compress(TEXT, 0, -15), 20, 1)
    streams = iter([changed_literal, RAW[:-1]])
    drawn = draw_reject("inflate", Recipe(lambda rng, data: next(streams)), Random(0))
    assert drawn.stdin == RAW[:-1]
