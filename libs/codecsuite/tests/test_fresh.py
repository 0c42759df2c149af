import os
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from codecsuite import _fresh, digest
from codecsuite._fresh import FreshCases

SERVER = """
import sys
from codecsuite._fresh import FreshCases
fresh = FreshCases()
print(fresh._idle.queue[0]._process.pid, flush=True)
sys.stdin.read()
"""


def test_batches_are_never_reused_and_outlive_a_killed_producer(monkeypatch):
    monkeypatch.setattr(_fresh, "_MOST_PRODUCERS", 1)
    fresh = FreshCases()
    os.kill(fresh._idle.queue[0]._process.pid, signal.SIGKILL)
    with ThreadPoolExecutor(2) as pool:
        cases = [case for batch in pool.map(FreshCases.take, [fresh] * 2) for case in batch]
    outputs = {case.answers[0].sha256 for case in cases}
    assert len(outputs) == len({case.stdin for case in cases}) == 2 * 84
    assert not outputs & {None, digest(b"")}


def test_producers_end_when_the_supply_is_dropped():
    fresh = FreshCases()
    process = fresh._idle.queue[0]._process
    del fresh
    assert process.returncode is not None


@pytest.mark.parametrize("killed", [False, True])
def test_producers_end_with_the_server(killed):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", SERVER], **pipes) as server:
        assert int(server.stdout.readline()) != server.pid
        if killed:
            server.kill()
        server.stdin.close()
        # Producers share the server's stderr, so it closes only when all of them are gone.
        assert select.select([server.stderr], [], [], 120)[0]
        assert server.stderr.read() == b""
