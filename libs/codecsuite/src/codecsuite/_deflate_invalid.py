"""Shapes of invalid DEFLATE. Each breaks one rule, so only a check of that rule rejects it."""

from collections.abc import Iterable, Sequence
from random import Random

from codecsuite._deflate_bits import (
    END,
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
from codecsuite._huffman import fitted_lengths


def reserved_block_type(rng: Random, data: bytes) -> bytes:
    return stream(fixed(parse(data)), "11" + fixed([])[2:])


def wrong_complement(rng: Random, data: bytes) -> bytes:
    return stream(stored(data, len(data) ^ 0xFFFF ^ 1 << rng.randrange(16)))


def short_stored_block(rng: Random, data: bytes) -> bytes:
    return stream(stored(data))[:-1]


def no_final_block(rng: Random, data: bytes) -> bytes:
    return stream(dynamic(parse(data)), stored(b""), final="0")


def second_stream(rng: Random, data: bytes) -> bytes:
    return stream(dynamic(parse(data))) * 2


def no_end_of_block(rng: Random, data: bytes) -> bytes:
    """The fixed end-of-block code is all zeros, so a reader that pads its input finds one."""
    return stream(fixed(parse(data))[:-7])


def match_before_start(rng: Random, data: bytes) -> bytes:
    return stream(fixed([match(rng.randint(3, 258), 1), *parse(data)]))


def distance_too_far(rng: Random, data: bytes) -> bytes:
    return stream(dynamic([*parse(data), match(rng.randint(3, 258), len(data) + 1)]))


def reserved_length_symbol(rng: Random, data: bytes) -> bytes:
    return stream(fixed([*parse(data), Token(rng.choice([286, 287]), "", 0)]))


def reserved_distance_symbol(rng: Random, data: bytes) -> bytes:
    return stream(fixed([*parse(data), Token(257, "", rng.choice([30, 31]), bits(0, 14))]))


def overfull_literal_code(rng: Random, data: bytes) -> bytes:
    tokens = parse(data, longest=200)
    literal, distance = fit(tokens)
    return stream(dynamic(tokens, [*literal, 15], distance))


def overfull_distance_code(rng: Random, data: bytes) -> bytes:
    tokens = parse(data)
    literal, distance = fit(tokens)
    return stream(dynamic(tokens, literal, [*distance, 15]))


def incomplete_literal_code(rng: Random, data: bytes) -> bytes:
    tokens = parse(data)
    literal, distance = fit(tokens)
    return stream(dynamic(tokens, _with_gap(literal), distance))


def incomplete_distance_code(rng: Random, data: bytes) -> bytes:
    tokens = parse(data)
    literal, distance = fit(tokens)
    return stream(dynamic(tokens, literal, _with_gap(distance)))


def overfull_header_code(rng: Random, data: bytes) -> bytes:
    literal, distance = fit(literals(data))
    spelled = [Token(length) for length in (*literal, *distance)]
    code = fitted_lengths((token.symbol for token in spelled), 19, 7)
    code[18] = 7
    start = header(len(literal), 1, spelled, code)
    return stream(start + coded([*literals(data), END], literal, distance))


def no_code_for_end_of_block(rng: Random, data: bytes) -> bytes:
    literal = fitted_lengths(data, 257, 15)
    return stream(header(257, 1, runs([*literal, 0])) + coded(literals(data), literal, ()))


def repeat_of_nothing(rng: Random, data: bytes) -> bytes:
    tokens = literals(bytes(max(byte, 3) for byte in data))
    literal, distance = fit(tokens)
    return _respelled(tokens, [Token(16, "00"), *runs([*literal[3:], *distance])])


def repeat_past_the_tables(rng: Random, data: bytes) -> bytes:
    tokens = literals(data)
    return _respelled(tokens, [*runs(fit(tokens)[0]), Token(17, bits(rng.randrange(8), 3))])


def match_without_distance_code(rng: Random, data: bytes) -> bytes:
    return stream(dynamic([*literals(data), Token(257)]))


def unassigned_distance_code(rng: Random, data: bytes) -> bytes:
    """The distance code has one symbol, 0, and a match uses 1."""
    tokens = [*literals(data), match(3, 1), Token(257, "1")]
    return stream(dynamic(tokens))


def _with_gap(lengths: Sequence[int]) -> list[int]:
    shortest = lengths.index(min(filter(None, lengths)))
    return [length + (symbol == shortest) for symbol, length in enumerate(lengths)]


def _respelled(tokens: Sequence[Token], spelled: Iterable[Token]) -> bytes:
    literal, distance = fit(tokens)
    start = header(len(literal), len(distance), spelled)
    return stream(start + coded([*tokens, END], literal, distance))


SHAPES = (
    reserved_block_type,
    wrong_complement,
    short_stored_block,
    no_final_block,
    second_stream,
    no_end_of_block,
    match_before_start,
    distance_too_far,
    reserved_length_symbol,
    reserved_distance_symbol,
    overfull_literal_code,
    overfull_distance_code,
    incomplete_literal_code,
    incomplete_distance_code,
    overfull_header_code,
    no_code_for_end_of_block,
    repeat_of_nothing,
    repeat_past_the_tables,
    match_without_distance_code,
    unassigned_distance_code,
)
