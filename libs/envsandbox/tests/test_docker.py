import asyncio
import os
import subprocess

import pytest

from envsandbox import Limits, SandboxError

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("envsandbox-docker")]

LABEL = "envsandbox.owner"


@pytest.fixture
def ours(engine):
    def containers():
        listed = engine.containers.list(all=True, filters={"label": LABEL}, ignore_removed=True)
        return [found for found in listed if found.labels[LABEL].endswith(f"/{os.getpid()}")]

    return containers


async def test_default_limits_are_clamped_to_the_host(docker, engine, ours):
    host = engine.info()
    async with docker.started():
        (container,) = ours()
    config = container.attrs["HostConfig"]
    assert config["NanoCpus"] == min(4, host["NCPU"]) * 10**9
    assert config["Memory"] == config["MemorySwap"] == min(8 << 30, host["MemTotal"])
    assert (config["NetworkMode"], config["PidsLimit"]) == ("none", Limits().processes)
    assert not ours()


async def test_a_killed_container_is_an_error_and_not_an_exit_code(docker, ours, eventually):
    async with docker.started() as sandbox:
        call = asyncio.create_task(sandbox.run("touch running; sleep 300"))
        await sandbox.run("until [ -e running ]; do sleep 0.1; done")
        ours()[0].kill()
        with pytest.raises(SandboxError):
            await call
    assert not ours()


async def test_a_cancelled_start_leaves_nothing(docker, ours):
    sandbox = docker.create()
    starting = asyncio.create_task(sandbox.start())
    await asyncio.sleep(0.01)
    starting.cancel()
    await sandbox.stop()
    assert not ours()


async def test_start_removes_only_what_a_dead_owner_left(docker, engine, ours):
    async with docker.started():
        (living,) = ours()
        here = living.labels[LABEL].rpartition("/")[0]
        with subprocess.Popen(["true"]) as dead:
            pass
        orphan, foreign = (
            engine.containers.create(living.image, "true", labels={LABEL: f"{where}/{dead.pid}"})
            for where in (here, "another-host/1")
        )
        try:
            async with docker.started():
                left = {found["Id"] for found in engine.api.containers(all=True)}
        finally:
            foreign.remove()
    assert left & {living.id, orphan.id, foreign.id} == {living.id, foreign.id}


@pytest.mark.parametrize(
    ("sabotage", "exit_code"),
    [
        ("rm /bin/mkdir; echo 'exec sleep 300' >/bin/mkdir; chmod +x /bin/mkdir", 124),
        ("rm /bin/bash; cp /bin/yes /bin/bash", 125),
        ("rm -rf /usr", 125),
    ],
    ids=["hangs", "floods", "deleted"],
)
async def test_root_that_breaks_its_tools_gets_failed_commands(
    docker, monkeypatch, sabotage, exit_code
):
    if exit_code == 124:
        monkeypatch.setattr("envsandbox._container._GRACE_SECONDS", 2)
    async with docker.started(options={"root": "writable"}) as sandbox:
        await sandbox.run(sabotage)
        result = await sandbox.run("true", stdin=bytes(1 << 20), timeout=1, max_bytes=100)
        assert result.exit_code == exit_code


async def test_unknown_runtime_is_refused(docker):
    with pytest.raises(SandboxError, match=r"(?i)unknown.* runtime"):
        async with docker.started(options={"runtime": "absent"}):
            pass


async def test_engine_that_is_not_running(docker, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    with pytest.raises(SandboxError, match="Is it running"):
        async with docker.started():
            pass
