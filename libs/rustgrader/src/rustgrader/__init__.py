"""Build an agent's Rust crate in a trusted sandbox, grade it and pay the change.

To serve it, see `rustgrader.serving`.
"""

from rustgrader._access import Access
from rustgrader._arena import Arena
from rustgrader._build import Build, Status
from rustgrader._episode import Episode, Reply
from rustgrader._grader import Grader
from rustgrader._reply import describe
from rustgrader._runlog import LoggedBuild, RunLogError, read_runs
from rustgrader._suite import Suite, Trial
from rustgrader._task import Settings, SetupError, Task
from rustgrader._toolchain import find_toolchain

__all__ = [
    "Access",
    "Arena",
    "Build",
    "Episode",
    "Grader",
    "LoggedBuild",
    "Reply",
    "RunLogError",
    "Settings",
    "SetupError",
    "Status",
    "Suite",
    "Task",
    "Trial",
    "describe",
    "find_toolchain",
    "read_runs",
]
