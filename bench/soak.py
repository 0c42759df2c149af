"""Hold many episodes on one server, some grading all the time, while graders are killed."""

import argparse
import asyncio
import contextlib
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from statistics import quantiles

from bench.measure import awaited, resident, seconds
from playtest import (
    SOLUTIONS,
    Agent,
    Server,
    crate_files,
    play,
    running_server,
    sabotage,
    sandboxes,
)

_FLAWS = ("BETWEEN", "GROUP BY", "ORDER BY", " IN ", "CAST", "DISTINCT", "NULL", "CASE")


@dataclass
class Soak:
    """What was seen."""

    statuses: Counter[str] = field(default_factory=Counter)
    kills: int = 0
    progress_seconds: list[float] = field(default_factory=list)
    scores: list[int] = field(default_factory=list)
    reward_sums: list[float] = field(default_factory=list)
    growth_bytes: int = 0
    sandboxes_left: int = 0


async def soak(
    server: Server,
    engine: dict[str, str],
    *,
    episodes: int,
    grading: int,
    duration: float,
    kill_every: float,
) -> Soak:
    assert server.process is not None
    pid, seen, rng = server.process.pid, Soak(), random.Random(0)

    async def grade(agent: Agent) -> None:
        await agent.write(engine)
        while not agent.rewards or time.monotonic() < deadline:
            await agent.write({"src/protocol.rs": engine["src/protocol.rs"]})
            await agent.call("edit", **sabotage(rng.choice(_FLAWS)))
            seen.statuses[(await agent.run_tests()).metadata["status"]] += 1

    async def kill() -> None:
        while time.monotonic() < deadline:
            await asyncio.sleep(rng.uniform(0, 2 * kill_every))
            if graders := await asyncio.to_thread(sandboxes, pid, graders_only=True):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(rng.choice(graders), signal.SIGKILL)
                    seen.kills += 1

    async def poll() -> None:
        while time.monotonic() < deadline:
            seen.progress_seconds.append((await awaited(rng.choice(agents).call("progress")))[0])
            seen.growth_bytes = max(seen.growth_bytes, resident(pid) - idle_bytes)
            await asyncio.sleep(0.05)

    idle_bytes = resident(pid)
    async with contextlib.AsyncExitStack() as opened:
        agents = [await opened.enter_async_context(play(server)) for _ in range(episodes)]
        await asyncio.gather(*(agent.bash("true") for agent in agents))
        deadline = time.monotonic() + duration
        await asyncio.gather(*map(grade, agents[:grading]), kill(), poll())
        for agent in agents:
            seen.scores.append((await agent.call("progress")).metadata["credited"])
            seen.reward_sums.append(sum(agent.rewards))
    seen.sandboxes_left = len(sandboxes(pid))
    return seen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="a SQLiteRust corpus")
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--grading", type=int, default=8)
    parser.add_argument("--duration", type=float, default=600, help="seconds")
    parser.add_argument("--kill-every", type=float, default=30, help="seconds, on average")
    options = vars(parser.parse_args())
    corpus = ("--corpus", folder) if (folder := options.pop("corpus")) else ()
    with (
        tempfile.TemporaryDirectory() as runs,
        running_server("sqliterust", "--runs", runs, *corpus) as server,
    ):
        seen = asyncio.run(soak(server, crate_files(SOLUTIONS["sqliterust"]), **options))
    percentiles = quantiles(seen.progress_seconds, n=100)
    wrong = sum(paid != score for paid, score in zip(seen.reward_sums, seen.scores, strict=True))
    print(f"Builds: {dict(seen.statuses)}. Graders killed: {seen.kills}.")
    print(f"Episodes whose rewards do not sum to their score: {wrong} of {len(seen.scores)}")
    print(f"Sandboxes left: {seen.sandboxes_left}")
    print(f"Peak server growth: {seen.growth_bytes / len(seen.scores) / 2**20:.2f} MB an episode")
    print(
        f"progress: median {seconds(percentiles[49])}, 99th percentile {seconds(percentiles[98])}"
    )
    sys.exit(bool(wrong or seen.sandboxes_left))


if __name__ == "__main__":
    main()
