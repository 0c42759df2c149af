"""What every episode of one server shares."""

import asyncio
import os
import shlex
from collections.abc import Mapping
from dataclasses import replace

import envsandbox
from corpusdir import FINGERPRINT_FILE
from envsandbox import Contents, Sandbox, Spec
from rustgrader._task import Settings, SetupError, Task
from rustgrader._toolchain import TOOLCHAIN, host_contents

_LOCAL_BACKENDS = ("bubblewrap", "docker")
_REMOTE_BUILDS = 32
_ENV = {
    "PATH": f"{TOOLCHAIN}/bin:/usr/bin:/bin",
    "CARGO_NET_OFFLINE": "true",
    # For the agent's own builds: a runner jails only static programs.
    "RUSTFLAGS": "-C target-feature=+crt-static",
    "GIT_TEMPLATE_DIR": "",
    "GIT_AUTHOR_NAME": "agent",
    "GIT_AUTHOR_EMAIL": "agent@sandbox",
    "GIT_COMMITTER_NAME": "agent",
    "GIT_COMMITTER_EMAIL": "agent@sandbox",
}


class Arena:
    """A task, the recipe for its sandboxes, and the queue for builds.

    Raises `SetupError` if this host lacks what the sandboxes need.
    """

    def __init__(self, task: Task, settings: Settings | None = None) -> None:
        self.task = task
        self.settings = settings = settings or Settings()
        self.cpus, builds = settings.limits.cpus, _REMOTE_BUILDS
        if settings.sandbox in _LOCAL_BACKENDS:
            cores = os.cpu_count() or 1
            # A build keeps about two cores busy. With one slot, a sleeping program would stall all.
            self.cpus, builds = min(self.cpus, cores), max(2, cores // 2)
        self.queue = asyncio.Semaphore(settings.builds or builds)
        self._spec = Spec(
            self._contents(),
            settings.image,
            {**_ENV, "CARGO_BUILD_JOBS": str(self.cpus)},
            settings.limits,
            options=settings.sandbox_options,
        )

    def agent_sandbox(self, secrets: Mapping[str, str]) -> Sandbox:
        spec = replace(self._spec, low_priority=True)
        return envsandbox.create(self.settings.sandbox, spec, secrets)

    def grader_sandbox(self, secrets: Mapping[str, str]) -> Sandbox:
        # Room for the runner when every jailed program is at its own limit.
        limits = replace(self._spec.limits, memory_bytes=self._spec.limits.memory_bytes * 5 // 4)
        return envsandbox.create(self.settings.sandbox, replace(self._spec, limits=limits), secrets)

    async def start(self, sandbox: Sandbox) -> None:
        """Start a sandbox, and check that its inputs go with this server's answers."""
        suite = self.task.suite
        await sandbox.start()
        stamp = await sandbox.run(f"cat {shlex.quote(f'{suite.mount}/{FINGERPRINT_FILE}')}")
        found = stamp.stdout.decode(errors="replace").strip()
        if found != suite.corpus.fingerprint:
            raise SetupError(
                f"the halves of the corpus do not match: the sandbox has inputs "
                f"{found[:12] or '(none)'}, and the server has answers "
                f"{suite.corpus.fingerprint[:12]}. Make both from one corpus build"
            )

    async def try_sandbox(self) -> None:
        """Start and stop a sandbox, to learn of a broken setup before any episode does."""
        sandbox = self.agent_sandbox({})
        try:
            await self.start(sandbox)
        finally:
            await sandbox.stop()

    def _contents(self) -> Contents:
        if self.settings.image:
            return Contents()
        suite = self.task.suite
        if not suite.corpus.inputs.is_dir():
            raise SetupError(
                f"corpus {suite.corpus.path} has no inputs half: name a sandbox image that has it"
            )
        return host_contents(self.task.runner, {suite.mount: suite.corpus.inputs})
