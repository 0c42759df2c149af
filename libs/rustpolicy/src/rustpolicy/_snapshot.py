"""Read a workspace that nobody trusts, from a tar stream or a folder."""

import io
import os
import shlex
import tarfile
from collections.abc import Iterator
from pathlib import Path

from rustpolicy._policy import Policy
from rustpolicy._sources import MAX_BYTES, MAX_FILES, Refused, Sources, Tree

MAX_ARCHIVE_BYTES = MAX_BYTES + MAX_FILES * 2048
_BUILD_FOLDER_TAG = "CACHEDIR.TAG"
"""Cargo puts this in every target folder, wherever it is."""


def snapshot_script(policy: Policy, workspace: str) -> str:
    """A bash script that prints `workspace` as a tar stream, cut just past the size limit."""
    excludes = shlex.join(f"--exclude=./{path}" for path in _left_out(policy))
    return (
        f"tar -c -C {shlex.quote(workspace)} --format=gnu --hard-dereference --exclude=.git "
        f"--exclude-caches-all --anchored --no-wildcards {excludes} . "
        f"| head -c {MAX_ARCHIVE_BYTES + 1}\n"
        # Status 1 only says that a file changed while it was read.
        '[ "${PIPESTATUS[0]}" -le 1 ]'
    )


def read_archive(archive: bytes, workspace: str) -> Sources:
    """The sources in a tar stream of the folder `workspace`."""
    tree = Tree(workspace)
    try:
        if len(archive) > MAX_ARCHIVE_BYTES:
            raise Refused.too_large()
        with tarfile.open(fileobj=io.BytesIO(archive), mode="r:", encoding="utf-8") as tar:
            for member in tar:
                _add_member(tree, tar, member)
        return tree.resolve()
    except Refused as refusal:
        return refusal.sources
    except (tarfile.TarError, ValueError, OverflowError, IndexError, RecursionError) as error:
        return Sources.unreadable(f"tar gave a damaged archive ({str(error)[:200]})")


def read_folder(policy: Policy, folder: Path) -> Sources:
    """The sources in a local folder. Raises `OSError` if it cannot be read."""
    tree = Tree(str(folder.resolve()))
    try:
        for path, entry in _walk(folder, "", _left_out(policy)):
            if entry.is_symlink():
                tree.add_link(path, str(Path(entry).readlink()))
            elif entry.is_dir():
                tree.add_folder(path)
            elif entry.is_file():
                tree.add_file(path, entry.stat().st_size, Path(entry).read_bytes)
            else:
                raise Refused.special(path)
        return tree.resolve()
    except Refused as refusal:
        return refusal.sources


def _left_out(policy: Policy) -> tuple[str, ...]:
    # A lock file says nothing about a crate with only path dependencies, and may be stale.
    return ("target", "Cargo.lock", f"bin/{policy.binary}")


def _add_member(tree: Tree, tar: tarfile.TarFile, member: tarfile.TarInfo) -> None:
    path = member.name.removeprefix("./")
    if member.isdir():
        tree.add_folder("" if path == "." else path)
    elif member.issym():
        tree.add_link(path, member.linkname)
    elif member.isfile() and not member.issparse() and (content := tar.extractfile(member)):
        tree.add_file(path, member.size, content.read)
    else:
        raise Refused.special(path)


def _walk(
    folder: Path, prefix: str, left_out: tuple[str, ...]
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    for entry in list(os.scandir(folder)):
        path = prefix + entry.name
        is_folder = entry.is_dir(follow_symlinks=False)
        if entry.name == ".git" or path in left_out:
            continue
        if not (is_folder and Path(entry, _BUILD_FOLDER_TAG).exists()):
            yield path, entry
            if is_folder:
                yield from _walk(Path(entry), f"{path}/", left_out)
