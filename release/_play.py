"""Play a reference solution through a server, as an agent would."""

import contextlib
import os
import secrets
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import playtest
from release._images import Images
from release._programs import ReleaseError, run

_ENGINE = "/var/run/docker.sock"


@contextlib.contextmanager
def server_container(environment: str, images: Images) -> Iterator[tuple[playtest.Server, str]]:
    """The server image on loopback, with Docker sandboxes of the sandbox image, and its key."""
    name, key = f"{environment}-server-{secrets.token_hex(4)}", secrets.token_hex(16)
    command = [
        *("docker", "run", "--rm", "--name", name, "--publish=127.0.0.1::8080"),
        *(f"--volume={_ENGINE}:{_ENGINE}", f"--group-add={Path(_ENGINE).stat().st_gid}"),
        *("--env=ENVSERVER_API_KEY", images.server, "--sandbox=docker", "--image", images.sandbox),
    ]
    env = os.environ | {"ENVSERVER_API_KEY": key}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as client:
        try:
            if not (client.stdout and client.stdout.readline().startswith("Serving")):
                raise ReleaseError(f"{images.server} did not start")
            yield playtest.Server(environment, f"http://{run('docker', 'port', name, 8080)}"), key
        finally:
            client.terminate()  # The client passes this on to the server.
            client.communicate()


async def play_reference(server: playtest.Server, **session: Any) -> playtest.Answer:
    """The reply to its one build. `session` is for `playtest.play`."""
    async with playtest.play(server, **session) as agent:
        await agent.write(playtest.crate_files(playtest.SOLUTIONS[server.environment]))
        return await agent.run_tests()
