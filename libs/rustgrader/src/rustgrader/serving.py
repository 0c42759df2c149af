"""The part that needs the OpenReward SDK, which takes seconds to import."""

import os

# The SDK reads this on import. At its default level it writes three lines for every call.
os.environ.setdefault("OPENREWARD_LOG_LEVEL", os.environ.get("LOG_LEVEL", "WARNING"))

from rustgrader._environment import RustEnvironment
from rustgrader._server import create_app, serve

__all__ = ["RustEnvironment", "create_app", "serve"]
