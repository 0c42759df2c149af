import io
import os
import subprocess
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rustpolicy import Policy, read_archive, read_folder, snapshot_script

POLICY = Policy("app")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def through_tar(folder):
    script = snapshot_script(POLICY, str(folder))
    return read_archive(
        subprocess.run(["bash", "-c", script], capture_output=True).stdout, str(folder)
    )


@pytest.fixture(params=["tar", "folder"])
def read(request, tmp_path):
    """Make files (bytes) and links (text), and read them back one of the two ways."""

    def read(entries):
        for name, entry in entries.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(entry) if isinstance(entry, bytes) else path.symlink_to(entry)
        return through_tar(tmp_path) if request.param == "tar" else read_folder(POLICY, tmp_path)

    return read


def archive(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for name, kind, target in members:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            tar.addfile(member)
    return buffer.getvalue()


def test_build_products_and_git_are_left_out(read):
    kept = {"src/target/mod.rs": b"1", "bin/tool.sh": b"2", "sub/Cargo.lock": b"3", "é b": b""}
    dropped = [
        "target/x",
        ".git/x",
        "sub/.git",
        "sub/out/CACHEDIR.TAG",
        "sub/out/x",
        "bin/app",
        "Cargo.lock",
    ]
    tag = b"Signature: 8a477f597d28d172789f06886806bc55"
    assert read(kept | dict.fromkeys(dropped, tag)).files == kept


def test_links_inside_become_copies(read, tmp_path):
    links = {
        "up/b": "../dir/a",
        "alias": "dir",
        "c": "alias/../up/b",
        "d": f"{tmp_path}/dir/a",
        "gone": "nowhere",
    }
    assert read({"dir/a": b"x"} | links).files == dict.fromkeys(
        ["dir/a", "up/b", "alias/a", "c", "d"], b"x"
    )


def test_hard_links_become_copies(read, tmp_path):
    (tmp_path / "a").write_bytes(b"x")
    (tmp_path / "b").hardlink_to(tmp_path / "a")
    assert read({}).files == {"a": b"x", "b": b"x"}


@pytest.mark.parametrize(
    ("entries", "rule", "words"),
    [
        ({"a": "/dev/null"}, "outside_workspace", "'a' is a link that leaves"),
        ({"d/a": "../.."}, "outside_workspace", "'d/a' is a link that leaves"),
        ({"a": "b", "b": "a"}, "snapshot", "loops"),
        ({"d/a": ".."}, "snapshot", "a folder that holds it"),
        ({"d/a": "../e", "e/a": "../d"}, "snapshot", "a folder that holds it"),
        ({"a\\b": b""}, "snapshot", "odd name"),
        ({"a\tb": b""}, "snapshot", "odd name"),
        ({os.fsdecode(b"\xff"): b""}, "snapshot", "odd name"),
        ({"directory/" * 60 + "a": b""}, "snapshot", "odd name"),
        ({f"{n}/{side}": f"../{n + 1}" for n in range(30) for side in "ab"}, "snapshot", "20,000"),
        ({"big": bytes(1 << 20)} | {str(n): "big" for n in range(64)}, "snapshot", "64 MB"),
    ],
)
def test_refusals(read, entries, rule, words):
    sources = read(entries)
    assert (sources.refusal.rule, sources.files) == (rule, {})
    assert words in sources.refusal.detail


def test_a_special_file_is_refused(read, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "'pipe' is not a regular file" in read({}).refusal.detail


def test_a_huge_file_is_refused_without_reading_it_all(read, tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(1 << 36)
    assert "64 MB" in read({}).refusal.detail


def test_the_digest_follows_names_and_contents_alone(tmp_path):
    (tmp_path / "a").write_text("1")
    first = through_tar(tmp_path).digest()
    os.utime(tmp_path / "a", (0, 0))
    assert through_tar(tmp_path).digest() == read_folder(POLICY, tmp_path).digest() == first
    (tmp_path / "a").rename(tmp_path / "b")
    assert through_tar(tmp_path).digest() != first


paths = st.lists(st.sampled_from(["a", "b", "..", ".", "", "workspace", "\n"]), max_size=4).map(
    "/".join
)
kinds = st.sampled_from(
    [tarfile.REGTYPE, tarfile.DIRTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE]
)


def assert_plain(sources):
    assert not (sources.refusal and sources.files)
    for path in sources.files:
        assert not {"", ".", ".."} & set(path.split("/"))
        assert "\n" not in path
        assert not any(other.startswith(f"{path}/") for other in sources.files)


@seeded
@given(st.lists(st.tuples(paths, kinds, paths), max_size=8))
def test_any_members_give_plain_files_or_a_refusal(members):
    assert_plain(read_archive(archive(members), "/workspace"))


@seeded
@given(
    st.lists(st.tuples(st.integers(0, 2047), st.binary(min_size=1, max_size=4)), max_size=4),
    st.integers(0, 3000),
)
def test_any_damage_gives_plain_files_or_a_refusal(damage, length):
    members = [
        ("d", tarfile.DIRTYPE, ""),
        ("d/" + "x" * 120, tarfile.REGTYPE, ""),
        ("l", tarfile.SYMTYPE, "d"),
    ]
    data = bytearray(archive(members))
    for offset, junk in damage:
        data[offset : offset + len(junk)] = junk
        header = offset - offset % 512  # With a right checksum, the damage gets past tarfile.
        data[header + 148 : header + 156] = b" " * 8
        data[header + 148 : header + 156] = b"%06o\0 " % sum(data[header : header + 512])
    assert_plain(read_archive(bytes(data[:length]), "/workspace"))
