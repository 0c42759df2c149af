"""Conformance: what a sandbox cannot reach or take, and that it leaves nothing."""

import asyncio
import os
import pickle
import socket
import subprocess
import sys

import pytest

from envsandbox import Contents, Limits, SandboxError, Spec

MIB = 1 << 20
OWNER = """
import asyncio, pickle, sys, envsandbox
async def main(name, spec, command):
    sandbox = envsandbox.create(name, spec)
    await sandbox.start()
    await sandbox.run(command)
asyncio.run(main(*pickle.load(sys.stdin.buffer)))
"""


@pytest.fixture
def local(backend):
    if backend.name == "openreward":
        pytest.skip("this is up to the hosted service")
    return backend


async def test_sees_no_network_server_variable_or_neighbour(backend, monkeypatch, tmp_path, marker):
    monkeypatch.setenv("SERVER_SECRET", "only-the-server-knows")
    async with backend.started() as neighbour, backend.started() as sandbox:
        await neighbour.run(f"touch /tmp/theirs /workspace/theirs; {marker.sleep} &")
        seen = await sandbox.run(f"shopt -s nullglob; echo /tmp/* /workspace/* {tmp_path}*")
        assert seen.stdout == b"\n"
        assert await marker.count(sandbox) == 0
        variables = (await sandbox.run("env; cat /proc/[0-9]*/environ")).stdout
        assert b"HOME=/tmp" in variables
        assert b"only-the-server-knows" not in variables

        with socket.create_server(("127.0.0.1", 0)) as listener:
            connect = f"exec 3<>/dev/tcp/127.0.0.1/{listener.getsockname()[1]}"
            assert subprocess.run(["bash", "-c", connect]).returncode == 0
            assert (await sandbox.run(connect)).exit_code == 1
        routes = await sandbox.run("cat /proc/net/route /proc/net/dev")
        assert b"eth" not in routes.stdout


async def test_stop_ends_everything(backend, marker, eventually):
    async with backend.started() as sandbox:
        await sandbox.run(f"setsid bash -c '{marker.sleep}' &")
        call = asyncio.create_task(sandbox.run(marker.sleep))

        async def both_run():
            return await marker.count(sandbox) == 2

        await eventually(both_run)
        await sandbox.stop()
        assert not marker.on_host()
        for lost in (call, sandbox.run("true")):
            with pytest.raises(SandboxError):
                await lost


async def test_a_sandbox_that_was_not_started(backend):
    sandbox = backend.create()
    with pytest.raises(SandboxError, match="not running"):
        await sandbox.run("true")
    await sandbox.stop()


async def test_unknown_option_is_refused(backend):
    with pytest.raises(SandboxError, match="no option 'runtim'"):
        async with backend.started(options={"runtim": "runsc"}):
            pass


async def test_contents_are_shown_read_only(local, tmp_path):
    (tmp_path / "input").write_text("given")
    tmp_path.chmod(0o777)
    contents = Contents(mounts={"/srv/inputs": tmp_path})
    async with local.started(contents=contents) as sandbox:
        result = await sandbox.run("cat /srv/inputs/input; touch /srv/inputs/new /usr/bin/new")
    assert result.stdout == b"given"
    assert result.stderr.count(b"Read-only file system") == 2


async def test_limits_fail_the_command_and_spare_the_sandbox(local):
    limits = Limits(cpus=1, memory_bytes=256 * MIB, disk_bytes=16 * MIB, processes=64)
    async with local.started(limits=limits) as sandbox:
        full = await sandbox.run("head -c 9M /dev/zero | tee /tmp/full >full")
        assert full.stderr.count(b"No space left") == 2
        assert (await sandbox.run("rm /tmp/full full")).exit_code == 0

        hog = await sandbox.run("{ head -c 600M /dev/zero; sleep 5; } | tail -c 600M | wc -c")
        assert hog.stdout == b"0\n"

        # Unlike bash, xargs does not try for long to fork.
        crowd = await sandbox.run(
            "seq 100 | xargs -P100 -I{} sh -c 'echo; exec sleep 30'", timeout=3
        )
        assert 0 < crowd.stdout.count(b"\n") < 64
        assert (await sandbox.run("echo alive")).stdout == b"alive\n"


async def test_ends_with_an_owner_that_is_killed(local, marker, eventually):
    if local.options.get("runtime"):
        pytest.skip("the host cannot see this runtime's processes")
    with subprocess.Popen(
        [sys.executable, "-c", OWNER], stdin=subprocess.PIPE, env=os.environ
    ) as owner:
        try:
            pickle.dump((local.name, Spec(options=local.options), marker.sleep), owner.stdin)
            owner.stdin.flush()
            await eventually(marker.on_host)
        finally:
            owner.kill()
    await eventually(lambda: not marker.on_host())
