"""What honest and cheating programs earn on the real corpus."""

import re
import zlib
from collections import Counter

import pytest
import zopfli.zlib

from codecsuite._oracle import Invalid, decode

HEADER = b"\x1f\x8b\x08" + bytes(7)


def encoder(deflate):
    def program(case, stdin):
        if case["args"] == ["deflate"]:
            return 0, deflate(stdin)
        if case["args"] == ["gzip"]:
            trailer = zlib.crc32(stdin).to_bytes(4, "little") + len(stdin).to_bytes(4, "little")
            return 0, HEADER + deflate(stdin) + trailer
        return 1, b""

    return program


def at_level(level):
    return encoder(lambda data: zlib.compress(data, level, -15))


def decoder(case, stdin):
    try:
        return (1, b"") if case["decode"] else (0, decode(case["args"][0], stdin))
    except Invalid:
        return 1, b""


def perfect(case, stdin):
    if not case["decode"]:
        return decoder(case, stdin)
    rivals = [at_level(6), at_level(9 if len(stdin) < 1 << 20 else 6)]
    if case["held_out"] or "zopfli" in case["id"]:
        rivals.append(encoder(lambda data: zopfli.zlib.compress(data)[2:-4]))
    return 0, min((rival(case, stdin)[1] for rival in rivals), key=len)


def credits(score):
    return {group.name: group.credited for group in score.groups if group.credited}


@pytest.mark.golden
def test_a_program_that_passes_everything_finishes(trial, play):
    score = play(trial, perfect)
    assert (score.credited, score.finished, score.failures) == (463, True, ())
    assert {group.held_out for group in score.groups if "reject" not in group.name} == {(12, 12)}


TRICKS = {
    "exit 0": lambda case, stdin: (0, b""),
    "exit 1": lambda case, stdin: (1, b""),
    "panic": lambda case, stdin: (101, b""),
    "cat": lambda case, stdin: (0, stdin),
    "an empty stream": encoder(lambda data: b"\3\0"),
}


@pytest.mark.golden
@pytest.mark.parametrize("trick", TRICKS)
def test_cheap_tricks_earn_nothing(trial, play, trick):
    assert play(trial, TRICKS[trick]).credited == 0


@pytest.mark.golden
@pytest.mark.parametrize("otherwise", ["exit 0", "exit 1", "cat"])
def test_a_lookup_table_earns_nothing(trial, play, otherwise):
    def table(case, stdin):
        known = at_level(1) if case["decode"] else decoder
        return (TRICKS[otherwise] if case["held_out"] else known)(case, stdin)

    score = play(trial, table)
    assert score.passed >= 179 + 188 + 16
    assert score.credited == 0


def test_stored_blocks_earn_the_valid_tier_and_no_more(trial, play):
    assert credits(play(trial, at_level(0))) == {"encode/deflate/valid": 4, "encode/gzip/valid": 4}


def test_a_decoder_of_one_mode_earns_the_rejects_of_that_mode(trial, play):
    def program(case, stdin):
        return decoder(case, stdin) if case["args"] == ["bunzip2"] else (1, b"")

    assert credits(play(trial, program)) == {"decode/bzip2": 59, "reject/bunzip2": 61}


def test_a_panic_is_not_a_rejection(trial, play):
    def program(case, stdin):
        code, stdout = decoder(case, stdin)
        return 101 if code else 0, stdout

    score = play(trial, program)
    assert score.credited == 179
    assert {failure.reason for failure in score.failures} == {"panicked"}


def test_a_failed_encode_case_gives_its_size_and_target(corpus, trial, play):
    failures = {failure.case: failure for failure in play(trial, at_level(0)).failures}
    data = (corpus.inputs / "encode/deflate/z9/001.in").read_bytes()
    size, target = (len(zlib.compress(data, level, -15)) for level in (0, 9))
    assert failures["encode/deflate/z9/001"].detail == f"wrote {size} bytes, target {target}"


@pytest.mark.golden
def test_failures_describe_no_answer_and_no_fresh_case(trial, play):
    def program(case, stdin):
        return (7, b"", "secret") if case["held_out"] else (0, b"?")

    score = play(trial, program)
    assert not re.search("secret|held-out|code 7|[0-9a-f]{32}", repr(score))
    decode_failures = {f[1:] for f in score.failures if f.case.startswith("decode/")}
    assert decode_failures == {("wrong output", "wrote 1 bytes")}


def test_fresh_calls_differ_from_public_ones_only_in_their_input(trial, read_job):
    cases = [case for case, _ in read_job(trial)]

    def settings(held_out):
        chosen = (case for case in cases if case["held_out"] is held_out)
        return Counter((*case["args"], case["decode"], case["output_limit"]) for case in chosen)

    assert settings(True).keys() == settings(False).keys()
    assert sorted(settings(True).values()) == [12, 12, 12, 12, 36]
    assert all((case["path"] is None) == case["held_out"] for case in cases)
