"""A sandbox in a Docker container, which ends when this process lets go of its stdin."""

import asyncio
import contextlib
import socket
import uuid
from collections.abc import Mapping
from typing import Any

from docker import APIClient
from docker.errors import APIError, NotFound
from docker.types import LogConfig, Mount

from envsandbox import _docker_engine as engine
from envsandbox._call import Call
from envsandbox._container import ContainerSandbox
from envsandbox._protocol import INIT, WORKSPACE, SandboxError, Spec, read_options

_CALLS = "/run/envsandbox"
"""A filesystem of its own, so that commands still run when the others are full."""
_CAPABILITIES = ["DAC_OVERRIDE", "KILL", "SETGID", "SETUID", "SYS_PTRACE"]
"""Enough for root to read its mounts, and to start, watch and kill a program as another user."""
_DYING_SECONDS = 2
_REMOVING = 409


class DockerSandbox(ContainerSandbox):
    """Commands run as root. By default only memory-backed folders of a set size are writable."""

    def __init__(self, spec: Spec, secrets: Mapping[str, str]) -> None:
        super().__init__(spec, _CALLS)
        self._options = read_options(spec, "docker", runtime="", root="read-only")
        if self._options["root"] not in ("read-only", "writable"):
            raise SandboxError("the docker sandbox's root is either read-only or writable")
        self._name = f"envsandbox-{uuid.uuid4().hex[:16]}"
        self._starting: asyncio.Task[None] | None = None
        self._stopping: asyncio.Task[None] | None = None
        self._lifeline: socket.socket | None = None

    async def start(self) -> None:
        # A thread cannot be cancelled, so `stop` waits for it and removes what it made.
        self._starting = asyncio.create_task(engine.ask(self._start))
        await asyncio.shield(self._starting)

    async def stop(self) -> None:
        if self._starting:
            self._stopping = self._stopping or asyncio.create_task(self._stop(self._starting))
            await asyncio.shield(self._stopping)

    def _start(self, api: APIClient) -> None:
        engine.remove_orphans(api)
        api.create_container(
            engine.find_image(api, self._spec),
            name=self._name,
            entrypoint=["/bin/bash", "-c", INIT],
            user="0:0",
            hostname="sandbox",
            working_dir="/",
            stdin_open=True,
            labels={engine.OWNER_LABEL: engine.owner()},
            host_config=self._host_config(api),
            use_config_proxy=False,
        )
        self._lifeline = engine.take_socket(
            api.attach_socket(self._name, {"stdin": 1, "stdout": 1, "stream": 1})
        )
        api.start(self._name)

    def _host_config(self, api: APIClient) -> Any:
        spec, limits, host = self._spec, self._spec.limits, api.info()
        memory, half = min(limits.memory_bytes, host["MemTotal"]), limits.disk_bytes // 2
        return api.create_host_config(
            runtime=self._options["runtime"] or None,
            auto_remove=True,
            init=False,
            log_config=LogConfig(type="none"),
            network_mode="none",
            cap_drop=["ALL"],
            cap_add=_CAPABILITIES,
            security_opt=["no-new-privileges"],
            nano_cpus=min(limits.cpus, host["NCPU"]) * 10**9,
            cpu_shares=128 if spec.low_priority else 1024,
            oom_score_adj=1000 if spec.low_priority else 500,
            mem_limit=memory,
            memswap_limit=memory,
            pids_limit=limits.processes,
            read_only=self._options["root"] == "read-only",
            tmpfs={
                WORKSPACE: f"exec,mode=755,size={half}",
                "/tmp": f"exec,mode=1777,size={half}",
                _CALLS: f"mode=700,size={memory // 4}",
            },
            mounts=[
                Mount(inside, str(source.resolve()), "bind", read_only=True)
                for inside, source in spec.contents.mounts.items()
            ],
        )

    async def _stop(self, starting: asyncio.Task[None]) -> None:
        # If the engine cannot be reached, closing the lifeline is all there is to do.
        with contextlib.suppress(SandboxError):
            await starting
        with contextlib.suppress(SandboxError):
            await engine.ask(self._remove)
        if self._lifeline:
            self._lifeline.close()

    def _remove(self, api: APIClient) -> None:
        with contextlib.suppress(NotFound):
            try:
                api.remove_container(self._name, force=True, v=True)
            except APIError as error:
                if error.status_code == _REMOVING:
                    api.wait(self._name, timeout=60, condition="removed")

    async def _exchange(self, call: Call, request: bytes, seconds: float) -> bytes:
        return await self._bash(request, call.max_reply_bytes)

    async def _execute(self, script: str) -> None:
        if await self._bash(script.encode(), 1 << 16) != b"\n":
            # Either bash is broken, or the container has died and the engine will soon know.
            await asyncio.sleep(_DYING_SECONDS)
            await self._bash(b"exit\n", 1)

    async def _bash(self, request: bytes, max_bytes: int) -> bytes:
        def connect(api: APIClient) -> socket.socket:
            process = api.exec_create(self._name, ["/bin/bash"], stdin=True)
            return engine.take_socket(api.exec_start(process["Id"], socket=True))

        if self._stopping or not self._lifeline:
            raise SandboxError("the sandbox is not running")
        return await engine.converse(await engine.ask(connect), request, max_bytes)
