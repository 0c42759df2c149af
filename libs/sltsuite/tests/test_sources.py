import io
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from corpusdir import CorpusError
from sltsuite import build_corpus

TEXT = "".join(f"query I nosort\nSELECT\n{n}\n----\n{n}\n\n" for n in range(40))
FILES = {"select1.test": TEXT, "index/in/b.test": TEXT, "index/in/c.test": TEXT}


@pytest.fixture
def fingerprint(tmp_path):
    def build(source):
        return build_corpus(tmp_path / "corpus", source=str(source), queries=30).fingerprint

    return build


def test_every_form_of_a_source_gives_the_same_bytes(source, fingerprint, tmp_path, monkeypatch):
    saved_on_windows = {
        name: "\ufeff" + text.replace("\n", " \r\n").rstrip() for name, text in FILES.items()
    }
    wrapped = {f"test/{name}": text for name, text in FILES.items()}
    repository = source(wrapped | {"go/fixture.test": TEXT, "test/._select1.test": "?"}, "repo")
    sources = [source(FILES), source(saved_on_windows, "windows"), repository.as_uri()]
    sources += [shutil.make_archive(tmp_path / k, k, tmp_path, "repo") for k in ("zip", "xztar")]
    git = ["git", "-C", repository, "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add tests"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    head = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    (expected,) = set(map(fingerprint, sources))

    subprocess.run([*git, "rm", "-q", "test/index/in/b.test"], check=True)
    subprocess.run([*git, "commit", "-q", "--no-gpg-sign", "-m", "Move on"], check=True)
    monkeypatch.setattr("sltsuite._source.UPSTREAM", repository.as_uri())
    monkeypatch.setattr("sltsuite._source.UPSTREAM_COMMIT", head)
    assert build_corpus(tmp_path / "pinned", queries=30).fingerprint == expected


def test_one_file_is_a_source_and_an_earlier_build_is_not(source, fingerprint):
    folder = source({"a.test": TEXT})
    for _ in range(2):
        corpus = build_corpus(folder / "corpus", source=str(folder), queries=30)
    assert corpus.fingerprint == fingerprint(folder / "a.test")


@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
def test_one_core_gives_the_same_bytes(source, fingerprint):
    folder, cores = source(FILES), os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        alone = fingerprint(folder)
    finally:
        os.sched_setaffinity(0, cores)
    assert fingerprint(folder) == alone


def write_tar(path, *members):
    with tarfile.open(path, "w") as tar:
        for name, link in members:
            member = tarfile.TarInfo(name)
            if link:
                member.type, member.linkname = tarfile.SYMTYPE, str(link)
            else:
                member.size = len(TEXT)
            tar.addfile(member, io.BytesIO(TEXT.encode()))
    return path


def test_an_archive_cannot_reach_outside(tmp_path, left_out):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "secret.test").write_text(TEXT)
    members = [("door", outside), ("door/a.test", None), ("link.test", outside / "secret.test")]
    archive = write_tar(tmp_path / "links.tar", *members, ("tab\t.test", None))
    corpus = build_corpus(tmp_path / "corpus", source=str(archive))
    assert list(left_out(corpus)) == [(r"'tab\t.test'", 0), ("link.test", 0)]

    with zipfile.ZipFile(tmp_path / "up.zip", "w") as zipped:
        zipped.writestr("../../outside/a.test", TEXT)
    for archive in (tmp_path / "up.zip", write_tar(tmp_path / "abs.tar", (f"{outside}/a", None))):
        with pytest.raises(CorpusError, match="a path that leaves it"):
            build_corpus(tmp_path / "corpus", source=str(archive))
    assert list(outside.iterdir()) == [outside / "secret.test"]


@pytest.mark.parametrize("size", [700, 2_048, 2_100])
def test_an_archive_that_is_cut_short_is_refused(tmp_path, size):
    archive = write_tar(tmp_path / "a.tar", ("a.test", None), ("b.test", None))
    archive.write_bytes(archive.read_bytes()[:size])
    with pytest.raises(CorpusError, match="not a whole tar or zip"):
        build_corpus(tmp_path / "corpus", source=str(archive))


@pytest.mark.parametrize(
    ("files", "name", "message"),
    [
        ({}, "{}/missing", "is not a folder, an archive"),
        ({}, "file://{}/missing", "cannot fetch"),
        ({"notes.txt": "x"}, "{}", "no .test or .slt file"),
        ({"notes.txt": "x"}, "{}/notes.txt", "not a whole tar or zip"),
        ({"a.test": "quarry\n"}, "{}", "a.test:1: expected a record"),
        ({"a.test": "query I\nSELECT 1\n----\n2\n"}, "{}", "another answer"),
        ({"a.test": "query I\nSELECT 1 WHERE 0\n----\n"}, "{}", "no usable query that returns"),
    ],
)
def test_a_bad_source_gets_one_line_and_loses_nothing(source, tmp_path, files, name, message):
    out = tmp_path / "out/corpus"
    before = build_corpus(out, source=str(source({"a.test": TEXT}, "good"))).fingerprint
    with pytest.raises(CorpusError, match=message) as error:
        build_corpus(out, source=name.format(source(files)))
    assert "\n" not in str(error.value) and list(out.parent.iterdir()) == [out]
    assert (out / "inputs/FINGERPRINT").read_text().strip() == before


UNGUARDED_SCRIPT = """
import glob, sys, time
from pathlib import Path
from sltsuite import build_corpus

assert "apsw" not in sys.modules

def progress(step, done, total):
    if step.startswith("checking") and done == 1:
        print(*(Path(p).read_text() for p in glob.glob("/proc/self/task/*/children")), flush=True)
        time.sleep(60)

build_corpus(Path(sys.argv[1]), source="starter", progress=progress)
"""


@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="needs Linux's /proc")
def test_ctrl_c_leaves_no_files_and_no_workers(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py", tmp_path / "corpus"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        workers = process.stdout.readline().decode().split()
        os.killpg(process.pid, signal.SIGINT)
        errors = process.stderr.read()
    assert workers and not any(Path("/proc", pid).exists() for pid in workers)
    assert errors.count(b"Traceback") == 1 and len(list(tmp_path.iterdir())) == 1
