"""Find a server's own processes."""

import contextlib
import re
from collections import defaultdict
from pathlib import Path


def descendants(pid: int) -> list[int]:
    children = defaultdict(list)
    for folder in Path("/proc").glob("[0-9]*"):
        if parent := _status(int(folder.name), "PPid"):
            children[int(parent)].append(int(folder.name))
    found = list(children[pid])
    for descendant in found:
        found += children[descendant]
    return found


def sandboxes(server: int, *, graders_only: bool = False) -> list[int]:
    """The first process of each bubblewrap sandbox of a server. Killing it kills the sandbox."""
    return [
        pid
        for pid in descendants(server)
        if _status(pid, "NSpid").endswith("\t1") and (not graders_only or _is_grader(pid))
    ]


def is_running(pid: int) -> bool:
    return _status(pid, "State")[:1] not in ("", "Z")


def _is_grader(pid: int) -> bool:
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/root/tmp/grader").exists()
    return False


def _status(pid: int, field: str) -> str:
    """Empty once the process is gone."""
    with contextlib.suppress(OSError):
        text = Path(f"/proc/{pid}/status").read_text(errors="replace")
        if found := re.search(rf"^{field}:\t(.*)$", text, re.MULTILINE):
            return found[1]
    return ""
