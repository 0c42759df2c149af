"""A sandbox somewhere on a Ray cluster: an actor that holds a sandbox of its node."""

import asyncio
import contextlib
import logging
import math
import os
import socket
import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

# Under `uv run`, Ray would copy the working folder to every node, with any answers in it.
os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")

import ray
from ray.exceptions import RayError, RayTaskError

from envsandbox._backends import create
from envsandbox._protocol import DEFAULT_MAX_BYTES, DEFAULT_TIMEOUT, Result, SandboxError, Spec

_DEFAULTS = {"address": "auto", "local": "", "share": "1", "wait": "600"}
_PLACEMENTS = 3
_STOP_SECONDS = 60

_connecting = threading.Lock()


class RaySandbox:
    """Ray ends the actor, and so its sandbox, when this process dies."""

    def __init__(self, spec: Spec, secrets: Mapping[str, str]) -> None:
        options = {**_DEFAULTS, **spec.options}
        self._address = options["address"]
        self._local = options["local"] or ("docker" if spec.image else "bubblewrap")
        if self._local not in ("bubblewrap", "docker"):
            raise SandboxError("the ray sandbox's local backend is bubblewrap or docker")
        self._share, self._wait = _positive(options, "share"), _positive(options, "wait")
        theirs = {name: value for name, value in options.items() if name not in _DEFAULTS}
        self._spec = replace(spec, options=theirs)
        self._actor: Any = None
        self._started = False

    async def start(self) -> None:
        try:
            await self._place()
        except TimeoutError:
            raise SandboxError(
                f"the Ray cluster had no room for a sandbox in {self._wait:g} s: add nodes, run "
                "fewer episodes, or lower the option share"
            ) from None
        self._started = True
        await _answer(self._actor.start.remote(self._local, self._spec))

    async def run(
        self,
        command: str,
        *,
        stdin: bytes = b"",
        timeout: float = DEFAULT_TIMEOUT,
        max_bytes: int = DEFAULT_MAX_BYTES,
    ) -> Result:
        if not self._started:
            raise SandboxError("the sandbox is not running")
        call = self._actor.run.remote(command, stdin=stdin, timeout=timeout, max_bytes=max_bytes)
        try:
            result: Result = await _answer(call)
        except asyncio.CancelledError:
            ray.cancel(call)
            with contextlib.suppress(SandboxError, TimeoutError):
                await asyncio.wait_for(_answer(call), _STOP_SECONDS)
            raise
        return result

    async def stop(self) -> None:
        actor, started = self._actor, self._started
        self._actor, self._started = None, False
        try:
            if started:
                with contextlib.suppress(SandboxError, TimeoutError):
                    await asyncio.wait_for(_answer(actor.stop.remote()), _STOP_SECONDS)
        finally:
            if actor:
                await asyncio.to_thread(ray.kill, actor)

    async def _place(self) -> None:
        # Ray takes a while to notice that a node is dead, and meanwhile sends actors there.
        for attempts_left in reversed(range(_PLACEMENTS)):
            self._actor = await asyncio.to_thread(self._new_actor)
            try:
                await asyncio.wait_for(_answer(self._actor.placed.remote()), self._wait)
                return
            except SandboxError:
                if not attempts_left:
                    raise

    def _new_actor(self) -> Any:
        with _connecting:
            try:
                if not ray.is_initialized():
                    ray.init(self._address, log_to_driver=False, logging_level=logging.ERROR)
            except (ConnectionError, ValueError) as error:
                raise SandboxError(f"cannot join a Ray cluster: {error}") from error
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]

        def reserve(resource: str, limit: int) -> float:
            # Two must fit on the largest node, or a lone sandbox could starve its partner.
            most = max((node.get(resource, 0) for node in nodes if node.get("CPU")), default=0)
            amount = min(limit * self._share, most / 2 or math.inf)
            return math.floor(amount) or amount

        limits = self._spec.limits
        return _Host.options(  # type: ignore[attr-defined]
            num_cpus=reserve("CPU", limits.cpus),
            memory=reserve("memory", limits.memory_bytes),
            scheduling_strategy="SPREAD",
        ).remote()


@ray.remote
class _Host:
    async def placed(self) -> None:
        pass

    async def start(self, backend: str, spec: Spec) -> None:
        try:
            self._sandbox = create(backend, spec)
            await self._sandbox.start()
        except SandboxError as error:
            raise SandboxError(f"on the Ray node {socket.gethostname()}: {error}") from None

    async def run(self, command: str, **settings: Any) -> Result:
        return await self._sandbox.run(command, **settings)

    async def stop(self) -> None:
        await self._sandbox.stop()


async def _answer(call: Any) -> Any:
    try:
        return await call
    except RayError as error:
        if isinstance(error, RayTaskError) and isinstance(error.cause, SandboxError):
            raise SandboxError(str(error.cause)) from None
        cause = str(error).strip().rpartition("\n")[2]
        raise SandboxError(f"Ray lost the sandbox: {type(error).__name__}: {cause}") from None


def _positive(options: Mapping[str, str], name: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < (number := float(options[name])) < math.inf:
            return number
    raise SandboxError(f"the ray sandbox's {name} must be a number above 0")
