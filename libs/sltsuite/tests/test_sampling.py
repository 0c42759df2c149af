import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from sltparse import Query, parse_file
from sltsuite import SqlSuite, build_corpus


def numbers(start, count, empty=lambda n: False):
    return "".join(
        f"query I nosort\nSELECT {n} WHERE {int(not empty(n))}\n----\n{'' if empty(n) else n}\n\n"
        for n in range(start, start + count)
    )


def held_out(suite):
    return [json.loads(line) for line in suite.trial().stdin.splitlines()]


def test_the_starter_has_held_out_queries_that_are_never_public(starter, suite, left_out):
    assert starter.about["starter"] and 1_900 < len(suite.cases) < 2_100 and not left_out(starter)
    records = [r for path in starter.inputs.rglob("*.test") for r in parse_file(path)]
    assert not any(r.expected or r.label for r in records if isinstance(r, Query))
    assert not {query["sql"] for query in held_out(suite)} & {record.sql for record in records}

    hidden = Counter(query["file"] for query in held_out(suite))
    assert hidden <= Counter(case.pool for case in suite.cases)
    families = Counter(file.partition("/")[0] for file in hidden.elements())
    assert len(families) == 4 and min(families.values()) >= 200


def test_the_seed_decides_the_starter(starter, tmp_path):
    same, other = (build_corpus(tmp_path / "c", source="starter", seed=n) for n in (0, 1))
    assert same.fingerprint == starter.fingerprint and other.input_digests != same.input_digests


def test_the_manifest_is_what_the_runner_lists(starter):
    runner = shutil.which("slt-runner") or shutil.which(
        "slt-runner", path=Path(sys.executable).parent
    )
    if not runner:
        pytest.skip("slt-runner is not installed")
    manifests = starter.inputs / "manifests"
    files = ["--root", starter.inputs / "train", "--files-from", manifests / "train_files.txt"]
    listed = subprocess.run([runner, "--list-queries", *files], capture_output=True, check=True)
    assert listed.stdout == (manifests / "train_queries.tsv").read_bytes()


def test_the_sample_is_spread_and_small_families_get_a_share(build):
    files = {f"random/expr/10/{n}.test": numbers(1_000 * n, 300) for n in range(20)}
    files |= {"select1.test": numbers(50_000, 600), "evidence/in.test": numbers(60_000, 150)}
    files["evidence/ddl.test"] = "statement ok\nCREATE TABLE t(a)\n"
    suite = SqlSuite(build(files, queries=750))
    groups = Counter(case.group for case in suite.cases)
    assert groups.keys() == {"random/expr", "select", "evidence"}
    assert groups["evidence"] == 150 and groups["select"] > 150 and 720 < len(suite.cases) < 780
    assert len({case.pool for case in suite.cases}) == 22
    assert "train/evidence/ddl.test" in suite.corpus.input_digests
    assert {query["file"].partition("/")[0] for query in held_out(suite)} == {"random"}


def test_a_family_of_mostly_empty_answers_still_holds_enough_out(build):
    suite = SqlSuite(build(numbers(0, 12_000, empty=lambda n: n % 7), queries=600))
    assert len(held_out(suite)) >= 200
    assert all(query["sql"].endswith("WHERE 1") for query in held_out(suite))


def test_many_folders_make_few_families(build):
    suite = SqlSuite(build({f"{n % 2}/{n}/a.test": numbers(n, 1) for n in range(30)}))
    assert {case.group for case in suite.cases} == {"0", "1"} and len(suite.cases) == 30
