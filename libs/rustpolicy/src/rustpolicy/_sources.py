"""A workspace as plain files with plain names, within limits."""

import hashlib
import io
import re
import tarfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Self

from rustpolicy._policy import Rule, Violation

MAX_BYTES = 64 << 20
MAX_FILES = 20_000
"""Folders and links count too."""
_MAX_PATH_BYTES = 512
_MAX_NAME_BYTES = 255
_MAX_LINK_HOPS = 40
# Backslashes and line breaks would make the compiler's list of files ambiguous.
_ODD = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]|(?:^|/)\.{0,2}(?:/|$)")


@dataclass(frozen=True)
class Sources:
    """File contents by relative path, or why the workspace was refused."""

    files: Mapping[str, bytes] = field(default_factory=dict)
    refusal: Violation | None = None

    @classmethod
    def unreadable(cls, cause: str) -> Self:
        advice = "Make its files readable, and leave bash, tar and head as they were"
        return cls(
            refusal=Violation(Rule.SNAPSHOT, f"the workspace could not be read: {cause}. {advice}.")
        )

    def digest(self) -> str:
        """A SHA-256 of the names and contents."""
        digest = hashlib.sha256(ascii(self.refusal).encode())
        for path, content in sorted(self.files.items()):
            digest.update(f"{path}\0{len(content)}\0".encode())
            digest.update(content)
        return digest.hexdigest()

    def archive(self) -> bytes:
        buffer = io.BytesIO()
        with tarfile.open(
            fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT, encoding="utf-8"
        ) as tar:
            for path, content in self.files.items():
                member = tarfile.TarInfo(path)
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
        return buffer.getvalue()


class Refused(Exception):
    """Ends the reading of a workspace. It does not leave this library."""

    def __init__(self, detail: str, rule: Rule = Rule.SNAPSHOT) -> None:
        self.sources = Sources(refusal=Violation(rule, detail))

    @classmethod
    def too_large(cls) -> Self:
        return cls(
            f"the workspace holds more than {MAX_BYTES >> 20} MB or {MAX_FILES:,} files, not "
            "counting target/ and .git. Move logs, test data and worktrees to /tmp."
        )

    @classmethod
    def special(cls, path: str) -> Self:
        return cls(f"{path[:200]!a} is not a regular file, folder or symbolic link. Delete it.")


@dataclass(frozen=True)
class _Link:
    target: str


_Folder = dict[str, "bytes | _Link | _Folder"]


class Tree:
    """Collects entries, then replaces each link with a copy of what it points to.

    With no links left, a path that the compiler reports means exactly what it says.
    """

    def __init__(self, location: str) -> None:
        self._location = f"{location}/"
        self._root: _Folder = {}
        self._entries = self._bytes = 0

    def add_folder(self, path: str) -> None:
        if path:
            self._add(path, {})
        else:
            self._count(0)

    def add_link(self, path: str, target: str) -> None:
        self._add(path, _Link(target))

    def add_file(self, path: str, size: int, read: Callable[[], bytes]) -> None:
        self._bytes += size
        if size < 0 or self._bytes > MAX_BYTES:
            raise Refused.too_large()
        self._add(path, read())

    def resolve(self) -> Sources:
        files: dict[str, bytes] = {}
        self._entries = self._bytes = 0
        self._copy([self._root], "", (), files)
        return Sources(files)

    def _count(self, size: int) -> None:
        self._entries += 1
        self._bytes += size
        if self._entries > MAX_FILES or self._bytes > MAX_BYTES:
            raise Refused.too_large()

    def _add(self, path: str, entry: bytes | _Link | _Folder) -> None:
        self._count(0)
        _check_name(path)
        *parents, name = path.split("/")
        folder = self._root
        for parent in parents:
            inner = folder.get(parent)
            if not isinstance(inner, dict):
                raise Refused(f"{path!r} is not inside a folder. Delete it.")
            folder = inner
        folder.setdefault(name, entry)

    def _copy(
        self, lineage: list[_Folder], prefix: str, via: tuple[_Folder, ...], files: dict[str, bytes]
    ) -> None:
        """Copy the last folder of `lineage`, which was reached through the folders `via`."""
        if any(folder is lineage[-1] for folder in via):
            raise Refused(f"{prefix[:-1]!r} is a link to a folder that holds it. Delete it.")
        for name in lineage[-1]:
            path = prefix + name
            _check_name(path)
            found = self._follow(lineage, name, path)
            self._count(len(found) if isinstance(found, bytes) else 0)
            if isinstance(found, bytes):
                files[path] = found
            elif found is not None:
                self._copy(found, f"{path}/", (*via, lineage[-1]), files)

    def _follow(self, start: list[_Folder], name: str, path: str) -> bytes | list[_Folder] | None:
        """A file's content, a folder's lineage, or `None` for a link that leads nowhere."""
        lineage, pending, hops = list(start), [name], 0
        while pending:
            step = pending.pop()
            entry = lineage[-1].get(step)
            if step == "..":
                lineage.pop()
            elif isinstance(entry, dict):
                lineage.append(entry)
            elif isinstance(entry, _Link):
                hops += 1
                if hops > _MAX_LINK_HOPS or len(entry.target) > _MAX_PATH_BYTES:
                    raise Refused(f"{path!r} is a link that loops or is too long. Delete it.")
                target = f"{entry.target}/"
                if target.startswith("/"):
                    lineage = [self._root] if target.startswith(self._location) else []
                steps = target.removeprefix(self._location).split("/")
                pending += [step for step in reversed(steps) if step not in ("", ".")]
            else:
                return None if pending else entry
            if not lineage:
                raise Refused(
                    f"{path!r} is a link that leaves the workspace. Replace it with a copy.",
                    Rule.OUTSIDE_WORKSPACE,
                )
        return lineage


def _check_name(path: str) -> None:
    if (
        _ODD.search(path)
        or len(encoded := path.encode()) > _MAX_PATH_BYTES
        or len(encoded.rpartition(b"/")[2]) > _MAX_NAME_BYTES
    ):
        raise Refused(
            f"{path[:200]!a} has an odd name. Rename it: a path is at most {_MAX_PATH_BYTES} bytes "
            "of UTF-8, with no backslash or control character."
        )
