"""The part that is not about codecs, and its reader of the runner's output."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codecsuite import (
    Call,
    CaseSuite,
    HeldOutCase,
    PublicCase,
    RunnerError,
    digest,
    expect_output,
    expect_rejection,
)
from corpusdir import Corpus
from rewardcalc import Case, Failure, Unscorable

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)
OK = expect_output(digest(b"ok"))
END = {"kind": "end", "gave_up": None, "foreign": [], "bytes": 0}


def make_suite(group="valid", **options):
    public = [
        PublicCase(Case("a", "valid"), Call(("check",), "a.json"), OK),
        PublicCase(Case("b", "invalid", guessable=True), Call((), b"{\n"), expect_rejection),
    ]
    held_out = [HeldOutCase(Call((), b"[]"), {group: OK})]
    corpus = Corpus(None, "json", "", {}, {})
    return CaseSuite(corpus, public, lambda: held_out, mount="/srv/json", **options)


def result(name, **changes):
    exited = {"outcome": "exit", "code": 0, "size": 2, "sha256": digest(b"ok"), "bytes": 0}
    return {"kind": "case", "id": name} | exited | changes


def dump(*frames):
    return "".join(f"{json.dumps(frame)}\n" for frame in frames).encode()


TRIAL = make_suite().trial()
RESULTS = [result("a"), result("b", code=1), result("held-out:0")]
SOUND = dump(*RESULTS, END)


def test_the_command_carries_the_flags():
    command = make_suite(runner_flags=["--jobs", "1"]).trial().command("/bin/x")
    assert command == [
        "inflate-runner",
        "--program",
        "/bin/x",
        "--root",
        "/srv/json",
        "--jobs",
        "1",
    ]


def test_a_held_out_case_must_name_a_group_that_it_can_cap():
    with pytest.raises(ValueError, match="vaild"):
        make_suite("vaild").trial()


@pytest.mark.parametrize(
    ("changes", "reason", "detail"),
    [
        ({"code": 0}, "accepted invalid input", ""),
        ({"outcome": "panic", "code": 101, "stderr": "a\n\tb\n"}, "panicked", "stderr: a b"),
        ({"outcome": "signal", "code": 11}, "killed by a signal", "signal 11"),
        ({"outcome": "timeout", "code": None}, "timed out", ""),
        ({"outcome": "flood", "code": 1}, "wrote too much", ""),
        ({"outcome": "skipped", "code": None}, "not run, after too many time-outs", ""),
    ],
)
def test_only_a_clean_exit_rejects(changes, reason, detail):
    score = TRIAL.score(dump(RESULTS[0], result("b", **changes), RESULTS[2], END))
    assert score.failures == (Failure("b", reason, detail),)


def test_the_right_output_with_the_wrong_exit_code_fails():
    score = TRIAL.score(dump(result("a", code=3), *RESULTS[1:], END))
    assert score.failures == (Failure("a", "wrong exit code", "exit code 3"),)


def test_foreign_processes_reach_the_score():
    score = TRIAL.score(dump(*RESULTS, END | {"foreign": ["/bin/sh"]}))
    assert score.foreign_processes == ("/bin/sh",)


def test_a_run_that_was_given_up_is_unscorable():
    with pytest.raises(Unscorable, match="it stalled"):
        TRIAL.score(dump(RESULTS[0], END | {"gave_up": "it stalled"}))


@SEEDED
@given(st.permutations(RESULTS), st.binary())
def test_order_and_payloads_do_not_matter(results, payload):
    frames = [dump(frame | {"bytes": len(payload)}) + payload for frame in results]
    assert TRIAL.score(b"".join(frames) + dump(END)).finished


def test_output_that_is_cut_anywhere_is_a_fault():
    for size in range(len(SOUND)):
        with pytest.raises(RunnerError):
            TRIAL.score(SOUND[:size])


@SEEDED
@given(st.lists(st.sampled_from([*RESULTS, result("stranger"), END]), max_size=6))
def test_a_missing_repeated_or_strange_frame_is_a_fault(frames):
    if len(frames) == 4 and frames[-1] == END and all(frame in frames for frame in RESULTS):
        assert TRIAL.score(dump(*frames)).finished
    else:
        with pytest.raises(RunnerError):
            TRIAL.score(dump(*frames))


@SEEDED
@given(
    st.sampled_from(["kind", "id", "outcome", "code", "size", "sha256", "bytes"]),
    st.sampled_from([None, [], {}, 1.5, True]),
)
def test_a_field_of_the_wrong_type_is_a_fault(field, value):
    with pytest.raises(RunnerError):
        TRIAL.score(dump(RESULTS[0] | {field: value}, *RESULTS[1:], END))


@SEEDED
@given(st.integers().filter(bool))
def test_a_wrong_payload_length_is_a_fault(size):
    with pytest.raises(RunnerError):
        TRIAL.score(dump(*RESULTS, END | {"bytes": size}))


@SEEDED
@given(st.integers(0, len(SOUND)), st.integers(0, 9), st.binary(max_size=9))
def test_damage_gives_a_score_or_a_runner_error(at, removed, inserted):
    try:
        score = TRIAL.score(SOUND[:at] + inserted + SOUND[at + removed :])
    except RunnerError:
        return
    assert score.total == 2
