"""What is graded, and how the operator wants it run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from envsandbox import Limits
from rustgrader._suite import Suite
from rustpolicy import Policy


@dataclass(frozen=True)
class Task:
    """One environment's task."""

    environment: str
    """The name that clients ask for, in lower case."""
    id: str
    prompt: str
    """The goal, protocol and credit. The workspace, build rules and reward are added to it."""
    policy: Policy
    suite: Suite
    runner: str
    """The harness program that sandboxes need: `slt-runner` or `inflate-runner`."""


@dataclass(frozen=True)
class Settings:
    """The operator's choices. A client can change none of them."""

    sandbox: str = "bubblewrap"
    image: str | None = None
    """Holds the toolchain, harness and inputs. Without one, sandboxes get this host's."""
    sandbox_options: Mapping[str, str] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    clean_builds: bool = False
    builds: int | None = None
    """How many may run at once. The default suits this host's cores, or a remote backend."""
    idle_seconds: float = 600
    """How long an unused grader keeps its sandbox and its warm cache."""
    runs: Path | None = None
    """The folder of the run log."""


class SetupError(Exception):
    """This host or image cannot grade. The message is one line for the operator."""
