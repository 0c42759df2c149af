"""The part that needs the OpenReward SDK, which takes seconds to import."""

from rustgrader._environment import RustEnvironment
from rustgrader._server import create_app, serve

__all__ = ["RustEnvironment", "create_app", "serve"]
