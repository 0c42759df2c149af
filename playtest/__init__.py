"""Start a real server and play it with the real client. For the demo, tests and benchmarks."""

import os

# The SDK reads these as it is imported.
os.environ["OPENREWARD_DISABLE_UPDATE_CHECK"] = "1"
os.environ.setdefault("OPENREWARD_LOG_LEVEL", "ERROR")

from playtest._agent import Agent, crate_files, play
from playtest._server import ROOT, SOLUTIONS, Server, running_server

__all__ = ["ROOT", "SOLUTIONS", "Agent", "Server", "crate_files", "play", "running_server"]
