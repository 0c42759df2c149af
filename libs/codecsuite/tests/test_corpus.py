import csv
import json
import shutil
from collections import Counter
from random import Random

import pytest

from codecsuite import CodecSuite, digest
from codecsuite._answers import read_answers
from codecsuite._build import plan
from corpusdir import Corpus, CorpusError, drafting


def test_the_corpus_has_463_cases_and_188_rejects(corpus):
    cases = CodecSuite(corpus).cases
    assert Counter(case.id.split("/")[0] for case in cases) == {
        "decode": 179,
        "encode": 96,
        "reject": 188,
    }
    assert all(case.guessable == case.id.startswith("reject/") for case in cases)
    assert {case.pool for case in cases} == {"inflate", "gunzip", "bunzip2", "deflate", "gzip"}
    assert corpus.about["summary"][0].startswith("463 cases")


def test_each_case_depends_on_the_seed_and_on_nothing_else(corpus):
    def redraw(seed, case):
        draw, recipe = plan(seed)[case]
        return draw(recipe, Random(f"{seed}/{case}")).stdin

    for case in list(plan(0))[5::40]:
        assert redraw(0, case) == (corpus.inputs / f"{case}.in").read_bytes() != redraw(1, case)


@pytest.mark.golden
def test_the_inputs_half_holds_the_cases_and_no_answer(corpus):
    with (corpus.inputs / "manifest.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    answers = read_answers(corpus.answers)
    assert rows == [
        {"id": case, "mode": answer.mode, "file": f"{case}.in"} for case, answer in answers.items()
    ]
    assert set(corpus.input_digests) == {"manifest.tsv", *(row["file"] for row in rows)}
    outputs = {answer.sha256 for case, answer in answers.items() if case.startswith("decode/")}
    assert outputs & set(corpus.input_digests.values()) == {digest(b"")}


def test_the_answers_half_is_enough_for_a_suite(corpus, tmp_path):
    shutil.copytree(corpus.path, tmp_path / "half", ignore=shutil.ignore_patterns("inputs"))
    suite = CodecSuite(Corpus.open(tmp_path / "half"))
    assert (len(suite.cases), suite.mount) == (463, "/srv/inflate")


@pytest.mark.parametrize("stored", [None, "[", json.dumps({"format": 2, "cases": {}})])
def test_a_corpus_of_another_kind_is_refused(tmp_path, stored):
    with drafting(tmp_path / "other", "inflaterust") as draft:
        if stored:
            (draft.answers / "cases.json").write_text(stored)
    with pytest.raises(CorpusError, match="build the corpus again"):
        CodecSuite(Corpus.open(tmp_path / "other"))
