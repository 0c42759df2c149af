"""Strict reference decoders. Python's one-shot functions all accept some invalid input."""

import bz2
import re
import zlib

LARGEST_OUTPUT = 12 << 20

_BZIP2_RANDOMISED = re.compile(f"{0x314159265359:048b}[01]{{32}}1")


class Invalid(Exception):
    """A decoder must reject this stream."""


class Unfit(Exception):
    """This stream cannot be a case: sound decoders disagree on it, or its output is huge."""


def decode(mode: str, stream: bytes) -> bytes:
    """What `inflate MODE` must write for `stream`."""
    output = bytearray()
    rest = stream
    while True:
        decoder = (
            bz2.BZ2Decompressor()
            if mode == "bunzip2"
            else zlib.decompressobj({"inflate": -15, "gunzip": 31}[mode])
        )
        try:
            output += decoder.decompress(rest, LARGEST_OUTPUT + 1 - len(output))
        except (OSError, zlib.error) as error:
            if _is_disputed(mode, stream, str(error)):
                raise Unfit(error) from None
            raise Invalid(error) from None
        if len(output) > LARGEST_OUTPUT:
            raise Unfit("the output is too large")
        if not decoder.eof:
            raise Invalid("the stream is cut short")
        rest = decoder.unused_data
        if not rest:
            return bytes(output)
        if mode == "inflate":
            raise Invalid("there is data after the last block")


def _is_disputed(mode: str, stream: bytes, error: str) -> bool:
    if mode == "bunzip2":
        return bool(_BZIP2_RANDOMISED.search(f"{int.from_bytes(stream):0{8 * len(stream)}b}"))
    # RFC 1951 allows a header to declare 31 or 32 distance codes, and zlib does not.
    return "too many length or distance symbols" in error
