"""A root filesystem copied from an allow-list of the host's files, and cached."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_cache_path

from envsandbox._protocol import WORKSPACE, Contents, SandboxError

_REQUIRED = "base64 bash cat chmod env grep head ln mkdir mktemp mv readlink rm setsid sh sleep wc"
_USUAL = """
    [ awk basename cmp comm cp cut date dd df diff diff3 dirname du echo egrep expand expr false
    fgrep find fmt fold free hexdump id install join kill ls md5sum mkfifo nice nl nohup nproc od
    paste patch pgrep pkill printenv printf ps pwd realpath rev rmdir sed seq sha1sum sha256sum shuf
    sort split stat sync tac tail tar tee test time timeout touch tr true truncate uname uniq which
    whoami xargs xxd yes
"""
"""Shell tools that every sandbox has if the host does."""
_MERGED = ("bin", "lib", "lib64", "sbin")
_LIBRARY = re.compile(r"(/\S+) \(0x")

_building = threading.Lock()
_built: dict[str, Path] = {}


def root_filesystem(contents: Contents) -> Path:
    """A folder that holds the shell tools and `contents`, less its mounts. Blocks."""
    with _building:
        root = _built.get(repr(contents))
        if root is None or not root.exists():
            root = _built[repr(contents)] = _find_or_build(contents)
        return root


def export(contents: Contents, folder: Path, *, mounts: bool = True) -> None:
    """Make `folder` the root filesystem of an image, with or without copies of `mounts`. Blocks."""
    shutil.copytree(root_filesystem(contents), folder, symlinks=True)
    for inside, source in contents.mounts.items() if mounts else ():
        target = folder / inside.lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if source.is_dir() else shutil.copy)(source, target)
    for path, mode in ((WORKSPACE, 0o755), ("/tmp", 0o1777), ("/etc", 0o755)):
        (folder / path.lstrip("/")).mkdir(exist_ok=True)
        (folder / path.lstrip("/")).chmod(mode)
    (folder / "etc/passwd").write_text("root:x:0:0::/tmp:/bin/bash\n")
    (folder / "etc/group").write_text("root:x:0:\n")


def _find_or_build(contents: Contents) -> Path:
    copies = _copies(contents)
    mounted = [path for path in contents.mounts.values() if path.is_file()]
    stamps = [
        (str(path), path.stat().st_size, path.stat().st_mtime_ns)
        for path in (*copies.values(), *mounted)
    ]
    key = hashlib.sha256(repr((list(copies), stamps)).encode()).hexdigest()[:16]
    root = user_cache_path("envsandbox", ensure_exists=True) / f"rootfs-{key}"
    if not root.exists():
        shown = {path.resolve() for path in mounted}
        needed = _shared_libraries([*copies.values(), *mounted])
        copies |= {path: path for path in needed if path.resolve() not in shown}
        with tempfile.TemporaryDirectory(dir=root.parent) as work:
            _fill(Path(work, "root"), copies)
            try:
                Path(work, "root").rename(root)
            except OSError:
                if not root.exists():  # Otherwise another process built the same one first.
                    raise
    return root


def _copies(contents: Contents) -> dict[Path, Path]:
    """Host files, by their path in the sandbox."""
    required = (*_REQUIRED.split(), *contents.programs)
    # The system's own tools come first: what shadows them is often a version manager's script.
    search = f"{os.defpath}:{os.environ.get('PATH', '')}"
    copies = {}
    for program in (*_USUAL.split(), *required):
        if found := shutil.which(program, path=search):
            copies[Path("/usr/bin", Path(program).name)] = Path(found)
        elif program in required:
            raise SandboxError(f"sandboxes need {program}, which is not installed on this host")
    for path in (*contents.files, *contents.mounts.values()):
        if not path.exists():
            raise SandboxError(f"sandboxes need {path}, which does not exist on this host")
    return copies | {path: path for path in contents.files}


def _shared_libraries(programs: Iterable[Path]) -> set[Path]:
    listing = subprocess.run(
        ["ldd", *programs], capture_output=True, text=True, env={"PATH": os.defpath}, check=False
    )
    return {Path(os.path.normpath(path)) for path in _LIBRARY.findall(listing.stdout)}


def _fill(root: Path, copies: dict[Path, Path]) -> None:
    for name in _MERGED:
        (root / "usr" / name).mkdir(parents=True)
        (root / name).symlink_to(f"usr/{name}")
    first_copy: dict[int, Path] = {}
    for inside, source in copies.items():
        target = root / inside.relative_to("/")
        if target.exists():
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        # Multi-call programs have a hundred names. Links to the host's own files would be
        # cheaper still, but would change their ctime, which integrity checks watch.
        status = source.stat()
        original = first_copy.setdefault(status.st_dev << 64 | status.st_ino, target)
        if original == target:
            shutil.copyfile(source, target)
        else:
            target.hardlink_to(original)
    for path in (root, *root.rglob("*")):
        path.chmod(0o755)
