"""How long an agent waits for its first reply, and for each one after."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from bench.measure import awaited, faster, relative, run, seconds, timed
from corpusdir import Corpus
from playtest import Server, play, running_server


async def latencies(corpus: Corpus, runs: Path, image: str | None) -> None:
    bare_command = [sys.executable, "-m", "bench.empty_server"]
    with (
        running_server(corpus.environment, "--corpus", corpus.path, "--runs", runs) as server,
        subprocess.Popen(bare_command, stdout=subprocess.PIPE, text=True) as bare,  # noqa: ASYNC220
    ):
        try:
            assert bare.stdout is not None
            empty = Server("empty", f"http://127.0.0.1:{bare.stdout.readline().strip()}")
            ours, theirs = [], []
            async with play(server) as agent, play(empty) as idler:
                for _ in range(300):
                    ours.append((await awaited(agent.bash("true")))[0])
                    theirs.append((await awaited(idler.call("nothing")))[0])
        finally:
            bare.terminate()
        first_reply = median([await _first_reply(server) for _ in range(20)])

    what = "New episode to first `bash` reply"
    if image:
        docker = timed(
            lambda: run("docker", "run", "--rm", "--pull=never", "--network=none", image, "true"),
            10,
        )
        faster(what, first_reply, "`docker run` of `true`", docker, "3x faster")
    else:
        print(f"({what}: {seconds(first_reply)}. Give --image to compare it with Docker.)")
    relative(
        "A trivial `bash` call",
        median(ours),
        "the SDK's empty tool call",
        median(theirs),
        "at most 3x",
    )


async def _first_reply(server: Server) -> float:
    start = time.perf_counter()
    async with play(server) as agent:
        await agent.bash("true")
        return time.perf_counter() - start
