"""Run git, uv and docker."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


class ReleaseError(Exception):
    """The release must not go on. The message says why."""


def run(*command: object) -> str:
    """The program's output. Its errors go to the terminal."""
    try:
        done = subprocess.run(
            list(map(str, command)), stdout=subprocess.PIPE, text=True, check=False
        )
    except FileNotFoundError:
        raise ReleaseError(f"{command[0]} is not installed") from None
    if done.returncode:
        raise ReleaseError(f"`{command[0]} {command[1]}` failed\n{done.stdout[-2000:]}".strip())
    return done.stdout.strip()
