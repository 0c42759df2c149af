"""The Docker SDK's blocking calls, and the streams that they hand over."""

import asyncio
import contextlib
import functools
import os
import shutil
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import docker
from docker.errors import APIError, DockerException, ImageNotFound

from envsandbox._protocol import SandboxError, Spec
from envsandbox._rootfs import export, root_filesystem

OWNER_LABEL = "envsandbox.owner"
_STDOUT = 1

_T = TypeVar("_T")
_fetching = threading.Lock()


async def ask(work: Callable[[docker.APIClient], _T]) -> _T:
    """Do `work` in a thread, with a client of its own, as clients are not safe to share."""

    def in_thread() -> _T:
        try:
            with _client() as api:
                return work(api)
        except APIError as error:
            raise SandboxError(f"Docker refused: {error.explanation}") from error
        except (DockerException, OSError) as error:
            raise SandboxError(f"cannot use Docker. Is it running? {error}") from error

    return await asyncio.to_thread(in_thread)


@contextlib.contextmanager
def _client() -> Iterator[docker.APIClient]:
    version = _version(os.environ.get("DOCKER_HOST"))
    with contextlib.closing(docker.from_env(version=version, timeout=600)) as client:
        yield client.api


@functools.cache
def _version(host: str | None) -> str:
    with contextlib.closing(docker.from_env()) as client:
        return str(client.api.api_version)


def find_image(api: docker.APIClient, spec: Spec) -> str:
    """Pull the image that `spec` names, or import its contents as one, unless it is here."""
    image = spec.image or f"envsandbox:{root_filesystem(spec.contents).name}"
    with _fetching:
        try:
            api.inspect_image(image)  # type: ignore[no-untyped-call]
        except ImageNotFound:
            if spec.image:
                api.pull(image)
            else:
                with tempfile.TemporaryDirectory() as work:
                    export(spec.contents, Path(work, "root"), mounts=False)
                    archive = shutil.make_archive(f"{work}/image", "tar", f"{work}/root")
                    api.import_image_from_file(archive, *image.split(":"))
    return image


def owner() -> str:
    """This process, in a form that no other host or PID namespace shares."""
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return f"{boot}/{Path('/proc/self/ns/pid').stat().st_ino}/{os.getpid()}"


def remove_orphans(api: docker.APIClient) -> None:
    """Remove the containers of processes that ran beside this one and are dead."""
    here = owner().rpartition("/")[0]
    for container in api.containers(all=True, filters={"label": OWNER_LABEL}):
        where, _, pid = container["Labels"][OWNER_LABEL].rpartition("/")
        if where == here and not Path("/proc", pid).exists():
            with contextlib.suppress(APIError):
                api.remove_container(container["Id"], force=True, v=True)


def take_socket(stream: Any) -> socket.socket:
    """The connection under an SDK stream, for the event loop to use."""
    with contextlib.closing(stream._response):
        if type(getattr(stream, "_sock", None)) is not socket.socket:
            raise SandboxError("DOCKER_HOST must be a plain socket. For other hosts, use ray")
        connection: socket.socket = stream._sock.dup()
    connection.setblocking(False)
    return connection


async def converse(connection: socket.socket, request: bytes, max_bytes: int) -> bytes:
    """Send `request` to a process, and return its stdout. Gives up after `max_bytes` of output."""
    reader, writer = await asyncio.open_connection(sock=connection, limit=1 << 20)
    chunks = []
    try:
        writer.write(request)
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while max_bytes > 0:
                header = await reader.readexactly(8)
                chunk = await reader.readexactly(int.from_bytes(header[4:]))
                max_bytes -= len(chunk)
                if header[0] == _STDOUT:
                    chunks.append(chunk)
    finally:
        writer.transport.abort()
    return b"".join(chunks)
