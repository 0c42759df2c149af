import json
import os
import shutil

import pytest

from corpusdir import Corpus, CorpusError, drafting


def build(out, answer="42"):
    with drafting(out, "demo") as draft:
        (draft.inputs / "a").mkdir()
        (draft.inputs / "a/question").write_text("6 * 7")
        (draft.answers / "answer").write_text(answer)
        draft.about["seed"] = 1
    return Corpus.open(out)


def test_the_fingerprint_depends_on_content_alone(tmp_path):
    first, again = build(tmp_path / "1"), build(tmp_path / "2")
    assert first.fingerprint == again.fingerprint != build(tmp_path / "3", "43").fingerprint
    assert (first.inputs / "FINGERPRINT").read_text().strip() == first.fingerprint


def test_a_corpus_of_format_1_opens(tmp_path):
    """Every release must open this."""
    empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    fingerprint = "0110e0a599fac58f563c3b6c06c2f3d414a3860d895f45dc5e6fe810a663e7e5"
    manifest = {"format": 1, "environment": "demo", "about": {}, "inputs": {}}
    manifest |= {"answers": {"a": empty}, "fingerprint": fingerprint}
    (tmp_path / "answers").mkdir()
    (tmp_path / "answers/a").touch()
    (tmp_path / "corpus.json").write_text(json.dumps(manifest))
    assert Corpus.open(tmp_path, "demo").fingerprint == fingerprint


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("inputs/a/question", "6 * 8", "a/question was changed"),
        ("inputs/a/question", None, "a/question is missing"),
        ("inputs/answer", "42", "answer does not belong"),
        ("answers/answer", "43", "answer was changed"),
        ("corpus.json", None, "not a corpus"),
        ("corpus.json", "[", "damaged"),
        ("corpus.json", '{"format": 99}', "format 99"),
    ],
)
def test_damage_is_named(tmp_path, path, content, message):
    target = build(tmp_path / "c").path / path
    target.unlink() if content is None else target.write_text(content)
    with pytest.raises(CorpusError, match=message):
        Corpus.open(tmp_path / "c")


def test_halves_of_different_builds_do_not_match(tmp_path):
    one, other = build(tmp_path / "1"), build(tmp_path / "2", "43")
    shutil.copytree(other.inputs, one.inputs, dirs_exist_ok=True)
    with pytest.raises(CorpusError, match="halves"):
        Corpus.open(one.path)


def test_another_environments_corpus_is_refused(tmp_path):
    with pytest.raises(CorpusError, match="for demo, not other"):
        Corpus.open(build(tmp_path / "c").path, "other")


def test_an_interrupted_build_leaves_the_old_corpus_and_nothing_else(tmp_path):
    old = build(tmp_path / "c")
    with pytest.raises(KeyboardInterrupt), drafting(old.path, "demo") as draft:
        (draft.inputs / "half").touch()
        raise KeyboardInterrupt
    assert Corpus.open(old.path) == old
    assert [path.name for path in tmp_path.iterdir()] == ["c"]


def test_what_a_killed_build_left_is_removed(tmp_path):
    (tmp_path / ".c.building/new/inputs").mkdir(parents=True)
    (tmp_path / ".c.building/new/inputs/stale").touch()
    assert list(build(tmp_path / "c").input_digests) == ["a/question"]
    assert [path.name for path in tmp_path.iterdir()] == ["c"]


@pytest.mark.parametrize("in_a_corpus", [False, True])
def test_a_users_files_are_never_overwritten(tmp_path, in_a_corpus):
    if in_a_corpus:
        build(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(CorpusError, match="choose a new folder"):
        build(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_two_builds_cannot_share_a_folder(tmp_path):
    with drafting(tmp_path / "c", "first"), pytest.raises(CorpusError, match="another process"):
        build(tmp_path / "c")
    assert Corpus.open(tmp_path / "c").environment == "first"


def test_inputs_are_readable_whatever_the_umask(tmp_path):
    umask = os.umask(0o077)
    try:
        corpus = build(tmp_path / "c")
    finally:
        os.umask(umask)
    assert all(path.stat().st_mode & 0o004 for path in corpus.inputs.rglob("*"))
