"""Every backend, for real. One that cannot run here is skipped, with the reason."""

import asyncio
import contextlib
import importlib.util
import os
import runpy
import shutil
import sys
import uuid
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

import envsandbox
from envsandbox import Spec

SERVICES = Path(__file__).parent / "services"
IMAGE = "example/sandbox:sha-0123abc"


@dataclass
class Backend:
    name: str
    options: dict = field(default_factory=dict)
    secrets: dict = field(default_factory=dict)
    image: str | None = None

    def create(self, **changes):
        options = self.options | changes.pop("options", {})
        spec = replace(Spec(image=self.image, options=options), **changes)
        return envsandbox.create(self.name, spec, self.secrets)

    @contextlib.asynccontextmanager
    async def started(self, **changes):
        sandbox = self.create(**changes)
        try:
            await sandbox.start()
            yield sandbox
        finally:
            await sandbox.stop()


def _needs(package):
    if not importlib.util.find_spec(package):
        pytest.skip(f"the {package} package is not installed")


@pytest.fixture(scope="session")
def bubblewrap():
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
    return Backend("bubblewrap")


@pytest.fixture(scope="session")
def engine():
    _needs("docker")
    import docker

    try:
        return docker.from_env()
    except docker.errors.DockerException:
        pytest.skip("no Docker engine is running")


@pytest.fixture(scope="session")
def docker(engine):
    """TEST_DOCKER_RUNTIME chooses a runtime, such as runsc."""
    return Backend("docker", {"runtime": os.environ.get("TEST_DOCKER_RUNTIME", "")})


@pytest.fixture(scope="module")
def service(bubblewrap):
    _needs("openreward")
    stand_in = runpy.run_path(SERVICES / "openreward_standin.py")["StandIn"]
    with stand_in(lambda _: bubblewrap.create()) as service, pytest.MonkeyPatch.context() as patch:
        for name, value in service.env.items():
            patch.setenv(name, value)
        yield service


@pytest.fixture(scope="module")
def openreward(service):
    return Backend("openreward", {"environment": "example/test"}, {"api_key": service.key}, IMAGE)


@pytest.fixture(scope="session")
def cluster(bubblewrap):
    """Two nodes of two CPUs."""
    _needs("ray")
    assert "ray" not in sys.modules, "Ray is kept to loopback by variables that it reads on import"
    ray_cluster = runpy.run_path(SERVICES / "ray_cluster.py")["RayCluster"]
    with ray_cluster(2) as cluster, pytest.MonkeyPatch.context() as patch:
        cluster.add_node(2)
        for name, value in cluster.env.items():
            patch.setenv(name, value)
        yield cluster
        importlib.import_module("ray").shutdown()


@pytest.fixture(scope="session")
def ray(cluster):
    return Backend("ray")


def _param(name):
    slow = [pytest.mark.slow] if name in ("docker", "ray") else []
    return pytest.param(name, marks=[pytest.mark.xdist_group(f"envsandbox-{name}"), *slow])


@pytest.fixture(scope="module", params=[_param(name) for name in envsandbox.BACKENDS])
def backend(request):
    return request.getfixturevalue(request.param)


class Marker:
    """A program name that finds a sandbox's processes from outside it."""

    def __init__(self):
        self.name = f"marker-{uuid.uuid4().hex}"
        self.sleep = f"(exec -a {self.name} sleep 300)"

    def on_host(self):
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "cmdline").read_bytes().startswith(self.name.encode()):
                    found.append(int(process.name))
        return found

    async def count(self, sandbox):
        return (await sandbox.run("ps -e -o args=")).stdout.count(f"\n{self.name} ".encode())


@pytest.fixture
def marker():
    return Marker()


@pytest.fixture
def eventually():
    async def eventually(condition):
        async with asyncio.timeout(60):
            while not (await met if asyncio.iscoroutine(met := condition()) else met):
                await asyncio.sleep(0.1)

    return eventually
