import asyncio
from dataclasses import replace

import pytest

from envsandbox import Result, SandboxError

pytestmark = pytest.mark.xdist_group("envsandbox-openreward")


async def test_asks_for_a_closed_4_8_sandbox_and_deletes_it(openreward, service):
    before = set(service.sandboxes)
    async with openreward.started():
        assert len(service.sandboxes) == len(before) + 1
    assert set(service.sandboxes) == before
    assert {name: value for name, value in service.requested[-1].items() if value} == {
        "environment": "example/test",
        "image": openreward.image,
        "machine_size": "4:8",
        "block_network": True,
    }


@pytest.mark.parametrize("size", [10, 100_000], ids=["inline", "as-files"])
@pytest.mark.parametrize("repeat", ["after", "during"])
async def test_a_command_sent_twice_runs_once(openreward, service, monkeypatch, repeat, size):
    async with openreward.started() as sandbox:
        monkeypatch.setattr(service, "repeat", repeat)
        monkeypatch.setattr(service, "repeated", 0)
        result = await sandbox.run("echo ran >>log; sleep 0.3; cat; exit 7", stdin=b"x" * size)
        assert result == Result(7, b"x" * size, b"")
        assert service.repeated
        assert (await sandbox.run("cat log")).stdout == b"ran\n"


async def test_output_that_the_service_cuts_arrives_whole(openreward, service, monkeypatch):
    async with openreward.started() as sandbox:
        monkeypatch.setattr(service, "cut_at", 1000)
        assert await sandbox.run("printf %5000s") == Result(0, b" " * 5000, b"")


async def test_a_lost_sandbox_is_an_error_and_not_an_exit_code(openreward, service):
    async with openreward.started() as sandbox:
        call = asyncio.create_task(sandbox.run("touch running; sleep 300"))
        await sandbox.run("until [ -e running ]; do sleep 0.1; done")
        service.lose_all()
        for lost in (call, sandbox.run("true"), sandbox.run("true", stdin=bytes(100_000))):
            with pytest.raises(SandboxError):
                await lost


async def test_removing_the_call_files_fails_only_that_command(openreward):
    async with openreward.started() as sandbox:
        assert (await sandbox.run("rm -rf /tmp/.envsandbox")).exit_code == 125
        assert (await sandbox.run("echo alive")).stdout == b"alive\n"


async def test_the_episodes_key_comes_before_the_servers(openreward, service, monkeypatch):
    keyless = replace(openreward, secrets={})
    monkeypatch.delenv("OPENREWARD_API_KEY", raising=False)
    with pytest.raises(SandboxError, match="needs a key"):
        await keyless.create().start()
    monkeypatch.setenv("OPENREWARD_API_KEY", service.key)
    async with keyless.started() as sandbox:
        assert service.key.encode() not in (await sandbox.run("env")).stdout
    with pytest.raises(SandboxError, match="Authentication Failed"):
        async with replace(openreward, secrets={"api_key": "wrong"}).started():
            pass


@pytest.mark.parametrize("image", [None, "example/sandbox", "example/sandbox:latest", "a:v1"])
def test_a_mutable_tag_is_refused(openreward, image):
    with pytest.raises(SandboxError, match="immutable tag"):
        openreward.create(image=image)
