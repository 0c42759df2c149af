import asyncio
import contextlib
from pathlib import Path

import pytest

from envsandbox import Contents, Limits, SandboxError

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("envsandbox-ray")]


async def test_a_node_that_lacks_a_path_says_so(ray):
    with pytest.raises(SandboxError, match=r"on the Ray node .*/absent, which does not exist"):
        async with ray.started(contents=Contents(mounts={"/srv/inputs": Path("/absent")})):
            pass


async def test_docker_on_the_nodes_gets_the_other_options(engine, ray):
    async with ray.started(options={"local": "docker", "root": "writable"}) as sandbox:
        assert (await sandbox.run("touch /usr/new && echo $UID")).stdout == b"0\n"


async def test_a_share_of_the_limits_is_reserved(ray, eventually):
    import ray as client

    def reserved():
        free = client.available_resources()
        return 4 - free["CPU"], (64 << 30) - free["memory"]

    async with ray.started(limits=Limits(cpus=1), options={"share": "0.5"}):
        await eventually(lambda: reserved() == (0.5, 4 << 30))


async def test_sandboxes_fill_both_nodes_and_die_with_theirs(ray, cluster, marker, eventually):
    async with contextlib.AsyncExitStack() as stack:
        four = await asyncio.gather(*(stack.enter_async_context(ray.started()) for _ in range(4)))
        with pytest.raises(SandboxError, match="no room"):
            async with ray.started(options={"wait": "1"}):
                pass
        calls = [asyncio.create_task(sandbox.run(marker.sleep)) for sandbox in four]
        await eventually(lambda: len(marker.on_host()) == 4)
        cluster.kill_newest_node()
        stack.callback(cluster.add_node, 2)
        await eventually(lambda: sum(call.done() for call in calls) == 2)
        assert all(isinstance(call.exception(), SandboxError) for call in calls if call.done())
        await eventually(lambda: len(marker.on_host()) == 2)
    await asyncio.gather(*calls, return_exceptions=True)


@pytest.mark.parametrize("options", [{"share": "0"}, {"wait": "soon"}, {"local": "ray"}])
def test_bad_option_is_refused(ray, options):
    with pytest.raises(SandboxError, match=next(iter(options))):
        ray.create(options=options)
