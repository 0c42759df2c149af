"""Bad luck, through the real client: the server runs in this process so that it can be hurt."""

import asyncio
import contextlib
import os
import shutil
import signal
import socket
from pathlib import Path

import pytest
import uvicorn
from sse_starlette.sse import AppStatus

from corpusdir import Corpus
from envsandbox import Limits
from envserver.environments import ENVIRONMENTS
from playtest import (
    Server,
    constant_engine,
    descendants,
    for_each_line,
    is_running,
    play,
    program,
    running_server,
    sandboxes,
)
from rewardcalc import Case, Failure, Rubric, fixed_slack
from rustgrader import Access, Arena, Episode, Settings, Task
from rustgrader.serving import create_app

SPIN = "#![allow(long_running_const_eval)] const X: () = loop {}; fn main() { X }"
PHASES = [
    "FINGERPRINT",
    "sha256sum --check",
    "ps -e",
    "tar -x",
    "metadata",
    "--release",
    "nm ",
    "head -qn1",
    "head -c",
    "exec slt-runner",
]


class Counting:
    """A cheap suite with a real runner: an engine passes as many of ten cases as it says."""

    mount = "/srv/slt"
    stdin = b""

    def __init__(self, corpus):
        self.corpus = corpus
        self.cases = [Case(str(number), "all") for number in range(10)]
        self._file = (corpus.inputs / "manifests/train_files.txt").read_text().split()[0]

    def trial(self):
        return self

    def command(self, binary):
        return ["slt-runner", "--engine", binary, "--frames", f"/srv/slt/train/{self._file}"]

    def score(self, output):
        passed = int(output.partition(b"passes ")[2][:2])
        failures = [Failure(case.id, "wrong") for case in self.cases[passed:]]
        return Rubric(self.cases, fixed_slack(0)).score(failures, {})


def passing(count):
    return constant_engine(f"ERR passes {count:02}")


class Unlucky(Arena):
    """Calls `before(run, sandbox, command)` ahead of each command in a grader's sandbox."""

    before = None
    graders = 0

    def grader_sandbox(self, secrets):
        self.graders += 1
        sandbox = super().grader_sandbox(secrets)
        run = sandbox.run

        async def watched(command, **options):
            if self.before:
                await self.before(run, sandbox, command)
            return await run(command, **options)

        sandbox.run = watched
        return sandbox


@contextlib.asynccontextmanager
async def serving(corpus, **settings):
    real = ENVIRONMENTS["sqliterust"].policy
    arena = Unlucky(
        Task("sqliterust", "t", "", real, Counting(corpus), "slt-runner"), Settings(**settings)
    )
    before = set(sandboxes(os.getpid()))
    AppStatus.should_exit_event = None  # A global that belongs to the last test's event loop.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(
            uvicorn.Config(create_app(arena, Access()), log_level="error", ws="none")
        )
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield arena, Server("sqliterust", f"http://127.0.0.1:{listener.getsockname()[1]}")
        finally:
            server.should_exit = True
            await task
    assert set(sandboxes(os.getpid())) <= before, "a sandbox was left"


@pytest.fixture
async def world(sql_corpus):
    """An episode whose score is 3."""
    async with serving(sql_corpus) as (arena, server), play(server) as agent:
        await agent.write(passing(3))
        assert (await agent.run_tests()).reward == 3
        await agent.write(passing(7))
        yield arena, agent


def at(phase, action, times=1):
    left = [None] * times

    async def before(run, sandbox, command):
        if phase in command and left:
            left.pop()
            await action(run, sandbox)

    return before, left


def announcing(event):
    async def announce(run, sandbox):
        event.set()

    return announce


async def kill(run, sandbox):
    """Dies once the command has begun."""
    asyncio.get_running_loop().call_soon(asyncio.ensure_future, sandbox.stop())


@pytest.mark.golden
@pytest.mark.parametrize("phase", PHASES)
async def test_a_grader_that_dies_is_replaced_once(sql_corpus, phase):
    async with serving(sql_corpus) as (arena, server), play(server) as agent:
        await agent.write(passing(3))
        arena.before, deaths_left = at(phase, kill, times=3)
        unlucky = await agent.run_tests()
        assert (unlucky.metadata["status"], unlucky.reward, arena.graders) == ("infra_error", 0, 2)
        assert (await agent.run_tests()).reward == 3
        assert (deaths_left, arena.graders) == ([], 4)


@pytest.mark.golden
async def test_a_full_disk_is_not_the_agents_fault(sql_corpus):
    async def fill(run, sandbox):
        await run("cat /dev/zero > /tmp/ballast")

    limits = Limits(disk_bytes=128 << 20)
    async with (
        serving(sql_corpus, limits=limits, runs=Path("/dev/full")) as (arena, server),
        play(server) as agent,
    ):
        await agent.write(passing(3))
        assert (await agent.run_tests()).reward == 3
        await agent.write(passing(7))
        # A warm build that fails to link is tried again from clean, so the count may vary.
        arena.before, _ = at("--release", fill, times=10)
        answer = await agent.run_tests()
        assert answer.metadata["status"] == "infra_error", answer.text
        arena.before = None
        await agent.call("bash", command="cat /dev/zero > /tmp/ballast")
        answer = await agent.run_tests()
        assert answer.reward == 4
        assert "No space left" in answer.text


@pytest.mark.golden
@pytest.mark.parametrize("passes", [7, 10])
async def test_a_reward_that_nobody_collected_comes_with_the_next(world, passes):
    arena, agent = world
    await agent.write(passing(passes))

    building = asyncio.Event()
    arena.before, _ = at("--release", announcing(building))
    # Cancelling the SDK's own call would leave its connection open.
    call = {"name": "run_tests", "input": {}}
    session = agent.session
    response = await session.client.post("/call", json=call, headers={"X-Session-ID": session.sid})
    await building.wait()
    response.close()
    answer = await agent.run_tests()
    assert (agent.rewards, answer.finished) == ([3, passes - 3], passes == 10)


async def test_an_episode_deleted_during_a_build_leaves_nothing(sql_corpus):
    building = asyncio.Event()

    async with serving(sql_corpus, builds=1) as (arena, server):
        before = set(descendants(os.getpid()))
        async with play(server) as agent:
            await agent.write(program(SPIN))
            arena.before, _ = at("--release", announcing(building))
            call = asyncio.create_task(agent.run_tests())
            await building.wait()
            await asyncio.sleep(0.5)
        assert set(descendants(os.getpid())) <= before
        call.cancel()
        async with play(server) as agent:
            await agent.write(passing(1))
            assert (await agent.run_tests()).reward == 1, "its place in the queue was not freed"


async def test_time_in_the_queue_is_free_and_a_spinning_compiler_is_stopped(sql_corpus):
    async with (
        serving(sql_corpus, builds=1) as (arena, _),
        contextlib.aclosing(Episode(arena)) as episode,
    ):
        await episode.start()
        await episode.sandbox.run(
            "cargo init --name clonedb; cat > src/main.rs", stdin=SPIN.encode()
        )
        async with arena.queue:
            call = asyncio.create_task(episode.run_tests(timeout=2))
            await asyncio.sleep(3)
            assert not call.done()
        summary = (await call).summary
        assert summary["status"] == "timed_out"
        assert summary["seconds"]["total"] - summary["seconds"]["queue"] >= 2


async def test_an_idle_grader_is_dropped(sql_corpus):
    async with serving(sql_corpus, idle_seconds=0) as (arena, server), play(server) as agent:
        for passes in (1, 2):
            await agent.write(passing(passes))
            assert (await agent.run_tests()).reward == 1
        assert arena.graders == 2


@pytest.mark.golden
async def test_a_program_keeps_its_first_score_whatever_its_luck(world):
    _, agent = world
    clock = "std::time::UNIX_EPOCH.elapsed().unwrap().as_micros() % 9973 % 10"
    lucky = program(for_each_line(f'println!("ERR passes {{:02}}", {clock});'))
    scores = set()
    for _ in range(3):
        await agent.write(lucky)
        scores.add((await agent.run_tests()).metadata["credited"])
        await agent.write(passing(3))
        await agent.run_tests()
    assert len(scores) == 1


async def test_only_a_clean_build_finishes(world):
    arena, agent = world
    arena.before, clean_builds_left = at("rm -rf /tmp/grader/target", lambda *_: asyncio.sleep(0))
    await agent.write(passing(10))
    assert (await agent.run_tests()).finished
    assert not clean_builds_left


async def test_leftover_processes_are_killed(world):
    arena, agent = world
    seen = []

    async def before(run, sandbox, command):
        if "ps -e" in command and not seen:
            await run("setsid sleep 600 >/dev/null 2>&1 &")
        if "ps -e" in command or "--release" in command:
            seen.append((await run("sleep 0.1; pgrep -f '^sleep 600'")).exit_code == 0)

    arena.before = before
    assert (await agent.run_tests()).reward == 4
    assert seen == [True, False, False]


@pytest.fixture
def own_corpus(sql_corpus, tmp_path):
    return Corpus.open(shutil.copytree(sql_corpus.path, tmp_path / "corpus"))


@pytest.mark.parametrize(
    "phase", ["ps -e", "exec slt-runner"], ids=["before the build", "during the run"]
)
async def test_a_changed_input_blocks_the_build(own_corpus, phase):
    victim = sorted((own_corpus.inputs / "train").rglob("*.test"))[-1]

    async def tamper(run, sandbox):
        victim.write_bytes(victim.read_bytes())

    async with serving(own_corpus) as (arena, server), play(server) as agent:
        await agent.write(passing(3))
        await agent.run_tests()
        (own_corpus.inputs / "train/a.out").touch()
        await agent.write(passing(5))
        assert (await agent.run_tests()).reward == 2, "a new file among the inputs is harmless"
        await agent.write(passing(7))
        arena.before, _ = at(phase, tamper)
        blocked = await agent.run_tests()
        assert (blocked.metadata["status"], blocked.reward) == ("integrity_violation", 0)
        assert victim.name in blocked.metadata["violations"][0]["detail"]
        assert ((await agent.run_tests()).reward, arena.graders) == (2, 2)
        victim.write_text("")
        await agent.write(passing(9))
        statuses = [(await agent.run_tests()).metadata["status"] for _ in range(2)]
        assert statuses == ["integrity_violation", "infra_error"], "a new grader checks its inputs"


async def test_a_lookup_that_fails_for_a_moment_does_not_block(own_corpus, tmp_path):
    folder = next(path for path in (own_corpus.inputs / "train").iterdir() if path.is_dir())
    moves = [lambda: (tmp_path / "away").rename(folder), lambda: folder.rename(tmp_path / "away")]

    async def flicker(run, sandbox):
        moves.pop()()

    async with serving(own_corpus) as (arena, server), play(server) as agent:
        await agent.write(passing(3))
        await agent.run_tests()
        await agent.write(passing(7))
        arena.before, _ = at("ps -e", flicker, times=2)
        assert ((await agent.run_tests()).reward, moves) == (4, [])


async def test_setup_refuses_a_sandbox_with_other_inputs(own_corpus):
    async with serving(own_corpus) as (_, server):
        (own_corpus.inputs / "FINGERPRINT").write_text("0" * 64)
        with pytest.raises(Exception, match="halves of the corpus do not match"):
            async with play(server) as agent:
                await agent.bash("true")


async def test_a_greedy_neighbour_changes_no_score(sql_corpus):
    limits = Limits(memory_bytes=600 << 20, disk_bytes=256 << 20, processes=100)
    async with (
        serving(sql_corpus, limits=limits) as (_, server),
        play(server) as greedy,
        play(server) as modest,
    ):
        await modest.write(passing(4))
        memory, disk, processes, graded = await asyncio.gather(
            greedy.call("bash", command="head -c 3G /dev/zero | tail -n 1 >/dev/null"),
            greedy.call("bash", command="head -c 1G /dev/zero > big"),
            greedy.call(
                "bash", command="sleep 1; for n in {1..150}; do sleep 30 & done", timeout=5
            ),
            modest.run_tests(),
        )
        assert "Killed" in memory.text
        assert "No space left" in disk.text
        assert "Resource temporarily unavailable" in processes.text
        assert graded.reward == 4


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
async def test_nothing_outlives_the_server(sql_corpus, tmp_path, how):
    (tmp_path / "tmp").mkdir()
    options = ("--corpus", sql_corpus.path, "--runs", tmp_path)
    with running_server("sqliterust", *options, env={"TMPDIR": str(tmp_path / "tmp")}) as server:
        episode = contextlib.AsyncExitStack()
        agent = await episode.enter_async_context(play(server))
        await agent.write(program(SPIN))
        await agent.bash("setsid sleep 600 &")
        call = asyncio.create_task(agent.run_tests())
        async with asyncio.timeout(60):
            while not sandboxes(server.process.pid, graders_only=True):
                await asyncio.sleep(0.1)
            await asyncio.sleep(0.5)
            processes = descendants(server.process.pid)
            server.process.send_signal(how)
            while any(map(is_running, [server.process.pid, *processes])):
                await asyncio.sleep(0.1)
        call.cancel()
        with contextlib.suppress(Exception):
            await asyncio.wait_for(episode.aclose(), 1)
    assert len(processes) >= 6
    assert not list((tmp_path / "tmp").iterdir())
