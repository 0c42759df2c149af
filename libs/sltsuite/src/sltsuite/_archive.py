"""Unpack a tar or zip archive that nobody has vouched for."""

import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from corpusdir import CorpusError, Progress

MAX_MEMBERS = 200_000
MAX_BYTES = 8 << 30

_DAMAGED = (
    tarfile.TarError,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    RuntimeError,
)


def unpack(archive: Path, folder: Path, progress: Progress) -> None:
    """Write the archive's regular files under `folder`, and nothing anywhere else."""
    room = MAX_BYTES
    others = []
    try:
        for count, (name, size, content) in enumerate(_members(archive), 1):
            progress("unpacking", count, 0)
            path = PurePosixPath(name)
            if path.is_absolute() or ".." in path.parts:
                raise CorpusError(f"{archive} has a path that leaves it: {name!r}")
            room -= size
            if room < 0 or count > MAX_MEMBERS:
                raise CorpusError(
                    f"{archive} holds more than {MAX_BYTES >> 30} GB or {MAX_MEMBERS:,} files"
                )
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                others.append(folder / path)
            else:
                with content, (folder / path).open("wb") as file:
                    shutil.copyfileobj(content, file)
    except _DAMAGED as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise CorpusError(f"{archive} is not a whole tar or zip archive: {cause}") from None
    # A link to itself leads nowhere, and is then listed as the same link in a folder would be.
    for link in others:
        if not os.path.lexists(link):
            link.symlink_to(link.name)


def _members(archive: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """Each member but folders: its name, its size, and its content if it is a regular file."""
    if tarfile.is_tarfile(archive) or not zipfile.is_zipfile(archive):
        with tarfile.open(archive) as tar:
            sizes: dict[str, int] = {}
            for member in tar:
                size = sizes.get(member.linkname, 0) if member.islnk() else member.size
                regular = member.isfile() or (member.islnk() and member.linkname in sizes)
                if member.isfile():
                    sizes[member.name] = size
                if not member.isdir():
                    yield member.name, size, tar.extractfile(member) if regular else None
            # tarfile takes a header that is cut short for the end of the archive.
            tar.fileobj.seek(tar.offset)
            if tar.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError("it ends early")
    else:
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                link = stat.S_ISLNK(entry.external_attr >> 16)
                if not entry.is_dir():
                    yield entry.filename, entry.file_size, None if link else zipped.open(entry)
