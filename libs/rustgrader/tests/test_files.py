"""The results table and the run log. The pipeline has end-to-end tests in the workspace."""

import json

import pytest

from rewardcalc import Case, Failure
from rustgrader import RunLogError, read_runs
from rustgrader._results import results_table
from rustgrader._runlog import append

FORMAT_1 = {
    "format": 1, "time": "2027-01-02T10:00:00+00:00", "environment": "sqliterust", "task": "t",
    "split": "train", "corpus": "c", "episode": "e", "build": 1, "change": 2, "baseline": 2,
    "status": "scored", "passed": 3, "credited": 2, "total": 4, "finished": False,
    "violations": [{"rule": "r", "detail": "d"}], "integrity_violations": [], "message": "",
    "fault": "", "seconds": {"total": 1.5}, "source_hash": "s",
    "groups": [{"name": "g", "passed": 3, "credited": 2, "total": 4, "capped": 1,
                "held_out": {"passed": 1, "total": 9}}],
}  # fmt: skip


def test_an_engines_text_stays_in_its_cell():
    cases = [Case("a", "g"), Case("b", "g")]
    table = results_table(cases, [Failure("b", "x\ty\nb\tpass", "\r\x1b\u2028")]).decode()
    assert table.splitlines()[1:] == ["b\tfail\tx\\ty\\nb\\tpass\t\\r\\x1b\\u2028", "a\tpass\t\t"]


@pytest.mark.parametrize("failing", [0, 3000, 40_000])
def test_a_long_table_is_cut_at_a_line_and_says_so(failing):
    cases = [Case(f"some/long/path.test:{line}", "g") for line in range(40_000)]
    table = results_table(cases, [Failure(case.id, "é" * 9, "x" * 200) for case in cases[:failing]])
    _, *rows, note = table.decode().splitlines()
    assert 500 << 10 < len(table) <= 512 << 10
    assert [row.split("\t")[1] for row in rows] == (["fail"] * failing + ["pass"] * 40_000)[
        : len(rows)
    ]
    assert note.startswith(f"# {40_000 - len(rows)} more")


def test_a_torn_line_loses_only_itself(tmp_path, caplog):
    line = json.dumps(FORMAT_1)
    (tmp_path / "e.jsonl").write_text(f"\ufeff{line}\r\n\n{line[:90]}")
    (first,) = read_runs(tmp_path)
    assert first.groups[0].held_out.total == 9
    append(tmp_path, first)
    assert list(read_runs(tmp_path)) == [first, first]
    assert "e.jsonl:3" in caplog.text


def test_a_newer_format_is_named(tmp_path):
    (tmp_path / "e.jsonl").write_text('{"format": 2}\n')
    with pytest.raises(RunLogError, match="format 2"):
        list(read_runs(tmp_path))
