"""InflateRust's corpus and suite, and a suite for any program that `inflate-runner` can run."""

from codecsuite._build import build_corpus
from codecsuite._case_suite import CaseSuite, CaseTrial, HeldOutCase, PublicCase
from codecsuite._codec_suite import CodecSuite
from codecsuite._judges import (
    Judge,
    Miss,
    digest,
    expect_exit,
    expect_output,
    expect_rejection,
    expect_round_trip,
)
from codecsuite._runner import Call, Result, RunnerError

__all__ = [
    "Call",
    "CaseSuite",
    "CaseTrial",
    "CodecSuite",
    "HeldOutCase",
    "Judge",
    "Miss",
    "PublicCase",
    "Result",
    "RunnerError",
    "build_corpus",
    "digest",
    "expect_exit",
    "expect_output",
    "expect_rejection",
    "expect_round_trip",
]
