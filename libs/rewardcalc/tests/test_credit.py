from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rewardcalc import (
    Case,
    Failure,
    Ledger,
    Rubric,
    Tally,
    fixed_slack,
    held_out_cap,
    proportional_credit,
    sampling_slack,
)

seeded = settings(derandomize=True, database=None, deadline=None)
EIGHTH = fixed_slack(Fraction(1, 8))
slacks = st.sampled_from([EIGHTH, sampling_slack(Fraction(7, 2))])
GROUPS = ["a", "b", "c"]
kinds = st.tuples(st.sampled_from(GROUPS), st.sampled_from(["d/x", "d/y", "e/z"]), st.booleans())
corpora = (
    st.lists(kinds, min_size=1, max_size=40)
    .filter(lambda drawn: not all(guessable for *_, guessable in drawn))
    .map(lambda drawn: [Case(str(number), *kind) for number, kind in enumerate(drawn)])
)
tallies = st.integers(1, 300).flatmap(lambda n: st.builds(Tally, st.integers(0, n), st.just(n)))
held_outs = st.dictionaries(st.sampled_from(GROUPS), tallies)


def cases(group, pool, *, solid=0, guessable=0):
    flags = [False] * solid + [True] * guessable
    return [Case(f"{group}:{pool}:{n}", group, pool, flag) for n, flag in enumerate(flags)]


def fail(failed):
    return [Failure(case.id, "wrong") for case in failed]


@pytest.mark.golden
@seeded
@given(st.lists(st.none() | st.integers(0, 20_000)))
def test_rewards_sum_to_the_last_scored_build(builds):
    ledger = Ledger()
    paid = sum(ledger.settle(credited) for credited in builds)
    assert paid == next((credited for credited in reversed(builds) if credited is not None), 0)


@pytest.mark.golden
@seeded
@given(st.lists(st.integers(0, 20_000), min_size=1), st.integers(0, 20_000))
def test_only_a_scored_build_moves_the_baseline(before, after):
    ledger = Ledger()
    for credited in before:
        ledger.settle(credited)
    assert ledger.settle(None) == 0
    assert ledger.settle(after) == after - before[-1]


@pytest.mark.golden
@seeded
@given(corpora, held_outs, slacks)
def test_a_build_that_passes_everything_is_credited_everything(corpus, held_out, slack):
    perfect = {group: Tally(tally.total, tally.total) for group, tally in held_out.items()}
    score = Rubric(corpus, slack).score([], perfect)
    assert (score.credited, score.finished) == (len(corpus), True)


@pytest.mark.golden
@seeded
@given(corpora, held_outs, slacks, st.data())
def test_a_failing_or_capped_build_never_finishes(corpus, held_out, slack, data):
    failed = data.draw(st.sets(st.sampled_from(corpus)))
    score = Rubric(corpus, slack).score(fail(failed), held_out)
    assert 0 <= score.credited <= score.passed == len(corpus) - len(failed)
    assert score.finished == (not failed and not any(group.capped for group in score.groups))


@seeded
@given(corpora, held_outs, slacks)
def test_guessable_cases_alone_earn_nothing(corpus, held_out, slack):
    failures = fail(case for case in corpus if not case.guessable)
    assert Rubric(corpus, slack).score(failures, held_out).credited == 0


def test_guessable_cases_are_credited_at_their_own_pools_rate():
    good, poor = cases("g", "a", solid=4, guessable=10), cases("g", "b", solid=4, guessable=10)
    assert Rubric(good + poor, EIGHTH).score(fail(poor[:3]), {}).credited == 14 + 1 + 3


def test_a_pool_of_only_guessable_cases_uses_its_directorys_rate():
    near, far = cases("g", "d/a", solid=4), cases("g", "e/b", solid=96)
    corpus = near + far + cases("g", "d/empty", guessable=8)
    assert Rubric(corpus, EIGHTH).score(fail(near[:2] + far), {}).credited == 2 + 4


def test_the_rate_for_guessable_cases_is_taken_after_the_cap():
    corpus = cases("valid", "mode", solid=80) + cases("reject", "mode", guessable=40)
    reject, valid = Rubric(corpus, EIGHTH).score([], {"valid": Tally(3, 12)}).groups
    assert (valid.credited, valid.capped, reject.credited) == (30, 50, 15)


def test_rounding_in_many_pools_does_not_undo_a_cap():
    corpus = [case for pool in range(100) for case in cases("g", str(pool), solid=10, guessable=10)]
    assert Rubric(corpus, fixed_slack(0)).score([], {"g": Tally(1, 100)}).credited == 10 + 10


@pytest.mark.parametrize(("held_out", "credited"), [(0, 0), (3, 6), (12, 16)])
def test_a_group_with_nothing_held_out_follows_the_others(held_out, credited):
    corpus = cases("big", "a", solid=80) + cases("small", "b", solid=16)
    score = Rubric(corpus, EIGHTH).score([], {"big": Tally(held_out, 12)})
    assert score.groups[1].credited == credited


def test_passing_only_a_group_with_nothing_held_out_earns_nothing():
    big = cases("big", "a", solid=80)
    rubric = Rubric(big + cases("small", "b", solid=16), EIGHTH)
    assert rubric.score(fail(big), {"big": Tally(0, 12)}).credited == 0


def test_rounding_is_exact():
    assert proportional_credit(Tally(100, 100), Fraction(7, 100)) == 7  # 0.07 * 100 > 7 in floats.


def test_one_lucky_held_out_pass_unlocks_little():
    slack = sampling_slack(Fraction(7, 2))
    assert held_out_cap(Tally(0, 400), 1000, slack) == 0
    assert 3 <= held_out_cap(Tally(1, 400), 1000, slack) <= 30


@pytest.mark.parametrize("corpus", [cases("g", "p", solid=1) * 2, cases("g", "p", guessable=3), []])
def test_a_corpus_that_cannot_be_credited_is_refused(corpus):
    with pytest.raises(ValueError, match="case"):
        Rubric(corpus, EIGHTH)
