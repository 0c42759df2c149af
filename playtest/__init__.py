"""Start a real server and play it with the real client. For the demo, tests and benchmarks."""

import os

# The SDK reads these as it is imported.
os.environ["OPENREWARD_DISABLE_UPDATE_CHECK"] = "1"
os.environ.setdefault("OPENREWARD_LOG_LEVEL", "ERROR")

from playtest._agent import Agent, Answer, play
from playtest._crates import (
    before_each_statement,
    constant_engine,
    crate_files,
    for_each_line,
    manifest,
    program,
    sabotage,
)
from playtest._processes import descendants, is_running, sandboxes
from playtest._server import ROOT, SOLUTIONS, Server, running_server

__all__ = [
    "ROOT",
    "SOLUTIONS",
    "Agent",
    "Answer",
    "Server",
    "before_each_statement",
    "constant_engine",
    "crate_files",
    "descendants",
    "for_each_line",
    "is_running",
    "manifest",
    "play",
    "program",
    "running_server",
    "sabotage",
    "sandboxes",
]
