"""Get a source into a folder, and find the test files in it."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from corpusdir import CorpusError, Progress
from sltsuite._archive import unpack
from sltsuite._script import LeftOut

UPSTREAM = "https://github.com/dolthub/sqllogictest"
UPSTREAM_COMMIT = "04b0d198bf9dff62ddfbf0e5d04f5ae63a649ba3"

_SUFFIXES = (".test", ".slt")
_GIT_URL = re.compile(r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@")


class Listing(NamedTuple):
    """Test files by their names in the corpus, and those that cannot be used."""

    files: dict[str, Path]
    left_out: list[LeftOut]


def fetch(source: str | None, scratch: Path, progress: Progress) -> Path:
    """The folder that holds `source`. Anything but a folder is put in `scratch`."""
    if source is None:
        return _clone(UPSTREAM, UPSTREAM_COMMIT, scratch, progress)
    if _GIT_URL.match(source):
        return _clone(source, "HEAD", scratch, progress)
    path = Path(source).expanduser()
    if source and path.is_dir():
        return path.resolve()
    if not path.is_file():
        raise CorpusError(f"{source!r} is not a folder, an archive, a git URL or 'starter'")
    if path.suffix.lower() in _SUFFIXES:
        shutil.copyfile(path, scratch / path.name)
    else:
        unpack(path, scratch, progress)
    return scratch


def _clone(url: str, commit: str, folder: Path, progress: Progress) -> Path:
    progress("fetching", 0, 0)
    # A caller such as a git hook has these set to its own repository.
    ours = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    for arguments in (
        ["init", "--quiet", "--template="],
        ["fetch", "--quiet", "--depth=1", "--", url, commit],
        ["checkout", "--quiet", "FETCH_HEAD"],
    ):
        try:
            done = subprocess.run(
                ["git", "-C", folder, *arguments],
                env=environment | {"GIT_TERMINAL_PROMPT": "0"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
            )
        except FileNotFoundError:
            raise CorpusError("git is not installed: install it, or name a folder") from None
        if done.returncode:
            cause = done.stderr.strip().partition("\n")[0]
            raise CorpusError(_CREDENTIALS.sub("", f"cannot fetch {url}: {cause}"))
    return folder


def find_tests(top: Path) -> Listing:
    """The .test and .slt files under `top`, named from the deepest folder that holds them all.

    So a folder gives the same names however an archive or a repository wraps it.
    """
    found, links = [], []
    for folder, folders, files in os.walk(top, onerror=_raise):
        if "corpus.json" in files and "inputs" in folders:
            folders.remove("inputs")  # An earlier build, kept beside its source.
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = [Path(folder, name) for name in files + folders if not name.startswith(".")]
        found += [p for p in paths if p.suffix.lower() in _SUFFIXES and not p.is_dir()]
        links += [p for p in paths if not p.suffix and p.is_symlink()]  # Perhaps to a folder.
    if not found:
        raise CorpusError("the source has no .test or .slt file")
    root = Path(os.path.commonpath([path.parent for path in found]))
    if root / "test/select1.test" in found:
        root /= "test"  # The upstream repository has fixtures for its own tools beside the corpus.

    listing = Listing({}, [])
    names = {p.relative_to(root).as_posix(): p for p in found + links if p.is_relative_to(root)}
    for name, path in sorted(names.items()):
        if not name.isprintable() or name != name.strip():
            listing.left_out.append(LeftOut(ascii(name), 0, "its name cannot go in a list"))
        elif path.is_symlink() or not path.is_file():
            listing.left_out.append(LeftOut(name, 0, "it is a link or a special file"))
        else:
            listing.files[name] = path
    return listing


def _raise(error: OSError) -> None:
    raise error
