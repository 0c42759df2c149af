"""Images of both environments, on bases made here, as no registry may be in reach."""

import importlib.util
import os
import platform
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import playtest
import release
from envserver.environments import ENVIRONMENTS
from rustgrader import find_toolchain

SERVICES = playtest.ROOT / "libs/envsandbox/tests/services"
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


def _run(*command, **options):
    command = list(map(str, command))
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def _works(*command):
    return shutil.which(command[0]) and not subprocess.run(command, capture_output=True).returncode


@pytest.fixture(scope="session")
def docker():
    if not _works("docker", "info"):
        pytest.skip("no Docker engine is running")


@pytest.fixture(scope="session")
def bases(docker):
    """Debian from debootstrap, and the same with this host's Rust. Docker keeps them."""
    system = platform.freedesktop_os_release()
    if system["ID"] != "debian" or os.geteuid() or not shutil.which("debootstrap"):
        pytest.skip("making a base image needs Debian, root and debootstrap")
    suite, toolchain = system["VERSION_CODENAME"], find_toolchain()
    bases = release.Bases(
        f"test-base-python:{suite}", f"test-base-rust:{suite}-{toolchain.version}"
    )
    with tempfile.TemporaryDirectory() as work:
        if not _works("docker", "image", "inspect", bases.python):
            _debootstrap(suite, Path(work, "debian"), bases.python)
        if not _works("docker", "image", "inspect", bases.rust):
            _add_rust(toolchain.sysroot, Path(work, "Dockerfile"), bases)
    return bases


def _debootstrap(suite, root, image):
    sources = ("--no-release-info", "--format", "$(REPO_URI)", f"Release: {suite}")
    mirror = _run("apt-get", "indextargets", *sources).split()[0]
    include = "--include=ca-certificates,python3-venv"
    _run("debootstrap", "--variant=minbase", include, suite, root, mirror)
    # Builds reach package indexes as this host does.
    shutil.copy(CERTIFICATES, root / "etc/host-certificates.crt")
    shutil.copytree("/etc/apt/apt.conf.d", root / "etc/apt/apt.conf.d", dirs_exist_ok=True)
    trust = "ENV SSL_CERT_FILE=/etc/host-certificates.crt PIP_CERT=/etc/host-certificates.crt"
    _run("tar", "-cf", f"{root}.tar", "-C", root, "--exclude=*.deb", ".")
    _run(
        "docker",
        "import",
        f"--change={trust}",
        "--change=ENV PATH=/usr/sbin:/usr/bin",
        f"{root}.tar",
        image,
    )


def _add_rust(sysroot, dockerfile, bases):
    dockerfile.write_text(f"FROM {bases.python}\nCOPY . /usr/local/\nENV PATH=/usr/local/bin:$PATH")
    context = dockerfile.with_name("rust")
    for part in ("bin", "lib"):
        shutil.copytree(sysroot / part, context / part)
    _run("docker", "build", "-t", bases.rust, "-f", dockerfile, context)


@pytest.fixture(scope="session")
def tasks(sql_corpus, inflate_corpus):
    return {
        c.environment: ENVIRONMENTS[c.environment].task(c) for c in (sql_corpus, inflate_corpus)
    }


@pytest.fixture(scope="session")
def images(bases, tasks, tmp_path_factory):
    runners, work = Path(sys.executable).parent, tmp_path_factory.mktemp("images")
    return release.build_images(tasks.values(), runners, bases, work, "test-", "sha-0123abc")


@pytest.fixture
def serving(tasks, tmp_path):
    def serving(name, sandbox, *options, env=None):
        paths = ("--corpus", tasks[name].suite.corpus.path, "--runs", tmp_path)
        return playtest.running_server(name, "--sandbox", sandbox, *paths, *options, env=env)

    return serving


@pytest.fixture
def assert_finished(tasks):
    def assert_finished(answer, name):
        assert answer.finished, answer.text
        assert answer.reward == answer.metadata["credited"] == len(tasks[name].suite.cases)

    return assert_finished


@pytest.fixture(scope="session")
def stand_in():
    return runpy.run_path(SERVICES / "openreward_standin.py")["StandIn"]


@pytest.fixture(scope="session")
def ray_cluster():
    if not importlib.util.find_spec("ray"):
        pytest.skip("the ray package is not installed")
    return runpy.run_path(SERVICES / "ray_cluster.py")["RayCluster"]
