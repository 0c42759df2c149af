"""`envserver serve` as a child process, on a free loopback port."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOLUTIONS = {"sqliterust": ROOT / "solutions/clonedb", "inflaterust": ROOT / "solutions/inflate"}


@dataclass(frozen=True)
class Server:
    environment: str
    url: str
    process: subprocess.Popen[str] | None = None


@contextmanager
def running_server(
    environment: str,
    *options: object,
    env: Mapping[str, str] | None = None,
    python: object = sys.executable,
) -> Iterator[Server]:
    """`options` are for `envserver serve`, and `env` adds to this process's variables."""
    command = [python, "-m", "envserver", "serve", environment, "--port", 0, *options]
    with subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, **(env or {})},
    ) as process:
        try:
            assert process.stdout is not None
            greeting = process.stdout.readline()
            if not greeting.startswith("Serving"):
                raise RuntimeError(f"the server did not start: {greeting}")
            # A full pipe would block the server.
            with subprocess.Popen(["cat"], stdin=process.stdout, stdout=2):
                try:
                    yield Server(environment, greeting.split()[-1], process)
                finally:
                    process.terminate()
        finally:
            process.terminate()
