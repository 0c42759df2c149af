import json
import zlib
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpusdir import Corpus
from rewardcalc import Unscorable
from sltsuite import SqlSuite, build_corpus

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

SMALL = """\
query IRT rowsort
SELECT 1, 0.5, 'it''s' UNION ALL SELECT 2, 1.0625, ''
----
1 0.500 it's
2 1.063 (empty)

query I nosort
SELECT 7 UNION SELECT 8 ORDER BY 1
----
7
8

query I nosort
SELECT 1 WHERE 0
----
"""
FIRST, SECOND, EMPTY = "a.test:1", "a.test:5", "a.test:9"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    (folder / "a.test").write_text(SMALL)
    return SqlSuite(build_corpus(folder / "corpus", source=str(folder)))


@pytest.fixture(scope="module")
def reasons(small, play):
    """The reason for each failure when every query of the small corpus gets one reply."""

    def judge(reply):
        score = small.trial().score(play(small, lambda *_: reply))
        return {failure.case: failure.reason for failure in score.failures}

    return judge


@pytest.mark.golden
def test_sqlite_is_credited_everything(suite, play):
    score = suite.trial().score(play(suite))
    assert score.finished and score.credited == len(suite.cases) and not score.failures
    assert all(group.held_out.rate == 1 for group in score.groups if group.held_out)


@pytest.mark.parametrize("reply", [("ok", b""), b""], ids=["OK", "ROWS 0"])
def test_a_stub_earns_nothing(suite, play, reply):
    assert suite.trial().score(play(suite, lambda *_: reply)).credited == 0


def test_common_constants_earn_next_to_nothing_with_or_without_a_lookup_table(suite, play):
    seen = Counter()
    play(suite, lambda sql, reply, held_out: seen.update([reply]) or reply)
    for constant, _ in seen.most_common(20):
        alone = suite.trial().score(play(suite, lambda *_, c=constant: c))
        fallback = suite.trial().score(play(suite, lambda _, r, held, c=constant: c if held else r))
        assert alone.credited <= 0.005 * alone.total
        assert fallback.credited < 0.05 * fallback.total


@pytest.mark.golden
def test_a_lookup_table_passes_everything_and_earns_nothing(suite, play):
    score = suite.trial().score(
        play(suite, lambda _, reply, held: ("error", b"") if held else reply)
    )
    assert (score.passed, score.credited, score.finished) == (score.total, 0, False)


@pytest.mark.parametrize(
    "works",
    [
        lambda sql: "JOIN" not in sql,
        lambda sql: "CASE" not in sql and "BETWEEN" not in sql,
        lambda sql: zlib.crc32(sql.encode()) % 10 < 3,
        lambda sql: zlib.crc32(sql.encode()) % 100 != 0,
    ],
)
def test_an_honest_partial_engine_is_not_capped(suite, play, works):
    output = play(suite, lambda sql, reply, _: reply if works(sql) else ("error", b"not yet"))
    score = suite.trial().score(output)
    assert 0 < score.credited < score.total
    assert not any(group.capped for group in score.groups)


@pytest.mark.golden
def test_only_pass_counts_come_back_from_held_out_queries(suite, play):
    def engine(sql, reply, held_out):
        return f"'SECRET {sql[:20]!r}'\n".encode() if held_out else reply

    score = suite.trial().score(play(suite, engine))
    assert not score.failures and not score.notes and "SECRET" not in repr(score)


@pytest.mark.parametrize(
    ("case", "reply", "passes"),
    [
        (FIRST, b"2\t1.0625\t''\n1\t0.5\t'it''s'\n", True),
        (FIRST, b"2.9\t10625e-4\t''\n'1'\t.5\tX'69742773'\n", True),
        (FIRST, b"2\t0.5\t''\n1\t1.0625\t'it''s'\n", False),
        (FIRST, b"1\t0.5\t'it''s'\n1\t0.5\t'it''s'\n", False),
        (SECOND, b"7\n8\n", True),
        (SECOND, b"8\n7\n", False),
        (SECOND, b"7\t8\n", False),
        (SECOND, b"7\n8\n\n", False),
        (EMPTY, b"", True),
        (EMPTY, b"\n", False),
        (EMPTY, ("ok", b""), False),
    ],
)
def test_replies_are_compared_by_declared_type_and_sort_mode(reasons, case, reply, passes):
    assert (case not in reasons(reply)) is passes


@pytest.mark.parametrize("sort", ["nosort", "rowsort", "valuesort"])
def test_a_long_reply_may_be_spelled_and_ordered_otherwise(build, play, sort):
    rows = [(n, n + 1000) for n in range(100, 300)]
    values = [v for row in rows for v in row]
    expected = "\n".join(map(str, sorted(values, key=str) if sort == "valuesort" else values))
    sql = f"SELECT * FROM (VALUES {str(rows)[1:-1]}) ORDER BY 1"
    suite = SqlSuite(build(f"query II {sort}\n{sql}\n----\n{expected}\n"))

    def passes(form, rows):
        reply = b"".join(form % row for row in rows)
        return suite.trial().score(play(suite, lambda *_: reply)).finished

    for form in (b"%d\t%d\n", b"%d.0\t'%d'\n"):
        assert passes(form, rows)
        assert passes(form, rows[::-1]) is (sort != "nosort")
        assert passes(form, [row[::-1] for row in rows]) is (sort == "valuesort")
        assert not passes(form, [(0, 0), *rows[1:]]) and not passes(form, [*rows[:-1], rows[0]])


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (b"9\n9\n", "wrong result"),
        (b"7\t8\n", "wrong number of columns"),
        (b"seven\n", "malformed cell"),
        (("error", b"no\tsuch\n\x1b[0m\xfftable"), "ERR no such ?[0m\ufffdtable"),
        (("crash", b"signal 11"), "crash"),
        (("timeout", b""), "time-out"),
        (("skipped", b""), "skipped"),
    ],
)
def test_each_kind_of_failure_has_its_reason(reasons, reply, reason):
    assert reasons(reply)[SECOND].startswith(reason)


@pytest.mark.golden
@pytest.mark.parametrize("row", [b"9\n", b"nine\n", b"9\t9\n"])
def test_a_reason_does_not_tell_whether_the_row_count_was_right(reasons, row):
    told = {reasons(row * count)[case] for count in (1, 2, 3) for case in (SECOND, EMPTY)}
    assert len(told) == 1


def test_failures_show_their_sql_and_notes_are_bounded(suite, play):
    output = play(
        suite,
        lambda *_: ("crash", b""),
        statements=[[1, "error", "no\nCREATE" + "!" * 900]],
        statements_failed=3,
        notes=["line 4: the engine crashed"] * 50,
        foreign=["/bin/sh"],
    )
    score = suite.trial().score(output)
    assert all(f.detail.startswith("SELECT") and f.detail.isprintable() for f in score.failures)
    assert max(len(f.detail) for f in score.failures) < 400
    assert "the engine crashed" in score.notes[0] and "33 statements" in "".join(score.notes)
    assert len(score.notes) <= 10 and all(n.isprintable() and len(n) < 400 for n in score.notes)
    assert score.foreign_processes == ("/bin/sh",)


def test_a_run_that_was_given_up_is_not_scored(small, play):
    with pytest.raises(Unscorable, match="stalled"):
        small.trial().score(play(small, gave_up="the engine stalled"))


def test_a_suite_needs_only_the_answers_half(build, play):
    corpus = build(SMALL)
    output = play(SqlSuite(corpus))
    corpus.inputs.rename(corpus.path.parent / "elsewhere")
    suite = SqlSuite(Corpus.open(corpus.path), runner_flags=["--jobs", "1"])
    assert suite.trial().score(output).finished
    command = suite.trial().command("/bin/engine")
    assert "/srv/slt/train" in command and list(command[-2:]) == ["--jobs", "1"]


pieces = [b"\t", b"\n", b"\r", b"'", b"\\", b"X'", b"7", b"-", b".", b"e", b"e999", b"NULL", b"\0"]
garbage = st.lists(st.sampled_from(pieces) | st.binary(max_size=3), max_size=12).map(b"".join)


@seeded
@given(garbage, st.sampled_from(["rows", "error", "crash", "protocol", "flood"]))
def test_whatever_an_engine_prints_is_a_failed_case(reasons, data, outcome):
    found = reasons((outcome, data + b"\n"))
    assert EMPTY in found and all(reason.isprintable() for reason in found.values())


@pytest.mark.parametrize("unit", [b"9", b"'", b"\\", b"\t", b"0.", b"''", b" ", b"\xff"])
@pytest.mark.parametrize("quote", [b"", b"'"])
def test_a_huge_cell_is_a_failed_case(reasons, unit, quote):
    cell = quote + unit * 200_000 + quote
    assert len(reasons(b"%b\t%b\t%b\n" % (cell, cell, cell) * 2)) == 3


@seeded
@given(st.data())
def test_output_that_is_cut_short_or_runs_on_is_our_fault(small, play, data):
    output = play(small)
    cut = st.integers(0, len(output) - 1).map(lambda size: output[:size])
    with pytest.raises(ValueError, match="slt-runner"):
        small.trial().score(data.draw(cut | st.binary(min_size=1).map(output.__add__)))


@seeded
@given(st.data())
def test_a_frame_with_a_wrong_field_is_our_fault(small, play, data):
    header, rest = play(small).split(b"\n", 1)
    frame = json.loads(header)
    holder = data.draw(st.sampled_from([frame, *frame["queries"]]))
    key = data.draw(st.sampled_from(list(frame) if holder is frame else [0, 1, 2]))
    wrong = [None, -1, 1.5, "other", [[1]], {}] + [10**6] * (key != "statements_failed")
    holder[key] = data.draw(st.sampled_from(wrong))
    with pytest.raises(ValueError, match="slt-runner"):
        small.trial().score(json.dumps(frame).encode() + b"\n" + rest)


def test_a_missing_or_repeated_pass_is_our_fault(small, play):
    output = play(small)
    end = output.rindex(b'{"kind": "end"')
    for broken in (output[end:], output[:end] + output):
        with pytest.raises(ValueError, match="slt-runner"):
            small.trial().score(broken)
