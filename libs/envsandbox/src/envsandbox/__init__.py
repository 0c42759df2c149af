"""One small sandbox protocol, with bubblewrap, Docker, OpenReward and Ray behind it."""

from envsandbox._backends import BACKENDS, create
from envsandbox._files import download, upload
from envsandbox._protocol import WORKSPACE, Contents, Limits, Result, Sandbox, SandboxError, Spec
from envsandbox._rootfs import export

__all__ = [
    "BACKENDS",
    "WORKSPACE",
    "Contents",
    "Limits",
    "Result",
    "Sandbox",
    "SandboxError",
    "Spec",
    "create",
    "download",
    "export",
    "upload",
]
