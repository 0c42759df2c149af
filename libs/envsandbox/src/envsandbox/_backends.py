"""Backends by name. Each is imported only when chosen, as some have heavy dependencies."""

import importlib
from collections.abc import Mapping

from envsandbox._protocol import Sandbox, SandboxError, Spec

BACKENDS = {
    "bubblewrap": "BubblewrapSandbox",
    "docker": "DockerSandbox",
    "openreward": "OpenRewardSandbox",
    "ray": "RaySandbox",
}


def create(backend: str, spec: Spec, secrets: Mapping[str, str] | None = None) -> Sandbox:
    """A sandbox that is not started yet. `secrets` are for the backend, and never enter it."""
    if backend not in BACKENDS:
        raise SandboxError(f"no sandbox is called {backend!r}: choose from {', '.join(BACKENDS)}")
    try:
        module = importlib.import_module(f"envsandbox._{backend}")
    except ModuleNotFoundError as error:
        raise SandboxError(
            f"the {backend} sandbox needs {error.name}: install 'envsandbox[{backend}]'"
        ) from error
    sandbox: Sandbox = getattr(module, BACKENDS[backend])(spec, secrets or {})
    return sandbox
