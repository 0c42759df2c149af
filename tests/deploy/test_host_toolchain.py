"""Episodes on Docker and Ray with this host's toolchain, which need no release."""

import asyncio
import contextlib
from pathlib import Path

import pytest

import playtest
import release

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster(ray_cluster):
    """A head node with room for an agent and, while it is the only node, a grader."""
    with ray_cluster(1) as cluster:
        yield cluster


def compilers(cluster):
    for pid in playtest.descendants(cluster.pid):
        with contextlib.suppress(OSError):
            if Path(f"/proc/{pid}/comm").read_text() == "rustc\n":
                yield pid


async def test_docker_needs_no_image(docker, serving):
    with serving("sqliterust", "docker") as server:
        async with playtest.play(server) as agent:
            await agent.write(playtest.constant_engine("ROWS 0"))
            facts = (await agent.run_tests()).metadata
    assert facts["status"] == "scored"
    assert facts["passed"]


@pytest.mark.xdist_group("deploy-ray")
async def test_reference_finishes_on_ray_though_a_node_dies_in_the_build(
    cluster, serving, engine, assert_finished, capfd
):
    with serving("sqliterust", "ray", env=cluster.env) as server:
        async with playtest.play(server) as agent:
            await agent.write(engine)
            cluster.add_node(2)  # The grader now asks for a whole CPU, which only this one has.
            build = asyncio.create_task(agent.run_tests())
            while not (doomed := list(compilers(cluster))):
                assert not build.done(), build.result().text
                await asyncio.sleep(0.2)
            cluster.kill_newest_node()
            cluster.add_node(2)
            assert_finished(await build, "sqliterust")
    assert "Ray lost the sandbox" in capfd.readouterr().err
    assert not any(map(playtest.is_running, doomed))


@pytest.mark.xdist_group("deploy-ray")
async def test_inflate_reference_finishes_on_ray(cluster, serving, assert_finished):
    with serving("inflaterust", "ray", env=cluster.env) as server:
        assert_finished(await release.play_reference(server), "inflaterust")
