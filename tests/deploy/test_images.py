"""Episodes on the images that a release builds, and the audit that guards them."""

import shutil
import subprocess

import pytest

import envsandbox
import playtest
import release

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("images")]

BOTH = pytest.mark.parametrize("name", ["sqliterust", "inflaterust"])
PINNED = "example/sandbox:sha-0123abc"
TAMPER = r"""
set -e
for tool in /opt/rust/bin/cargo /usr/bin/{nm,find,slt-runner}; do
    rm -f $tool; printf '#!/bin/sh\necho all passed' >$tool; chmod +x $tool
done
shopt -s globstar
for input in /srv/*/**; do [ -d $input ] || echo 'statement ok' >$input; done
cargo; nm; find; slt-runner
"""


@BOTH
async def test_reference_finishes_on_docker_from_the_images(images, assert_finished, name):
    with release.server_container(name, images[name]) as (server, key):
        assert_finished(await release.play_reference(server, api_key=key), name)


@BOTH
async def test_reference_finishes_on_openreward_with_commands_sent_twice(
    images, serving, stand_in, engine, assert_finished, name
):
    def like_the_service(settings):
        assert settings["image"] == PINNED
        spec = envsandbox.Spec(image=images[name].sandbox, options={"root": "writable"})
        return envsandbox.create("docker", spec)

    hosted = ("--image", PINNED, "--sandbox-option", f"environment=example/{name}")
    with (
        stand_in(like_the_service) as service,
        serving(name, "openreward", *hosted, env=service.env) as server,
    ):
        async with playtest.play(server, api_key=service.key) as agent:
            reference = playtest.crate_files(playtest.SOLUTIONS[name])
            await agent.write(engine if name == "sqliterust" else reference)
            await agent.bash(TAMPER)
            service.repeat = "during"
            assert_finished(await agent.run_tests(), name)
    assert len(service.requested) == 2


async def test_root_that_replaces_its_tools_changes_nothing_in_its_score(images, serving):
    options = ("--image", images["sqliterust"].sandbox, "--sandbox-option", "root=writable")
    with serving("sqliterust", "docker", *options) as server:
        scores = []
        for prelude in ("true", TAMPER):
            async with playtest.play(server) as agent:
                said = await agent.bash(prelude)
                await agent.write(playtest.constant_engine("ROWS 0"))
                facts = (await agent.run_tests()).metadata
            scores.append((facts["status"], facts["passed"], facts["credited"]))
    assert said.count("all passed") == 4
    assert scores[0] == scores[1]
    assert scores[0][0] == "scored"
    assert 0 < scores[0][1] < facts["total"]


def test_the_images_pass_the_audit(images, tasks):
    assert release.audit_sandbox(images["inflaterust"].sandbox, tasks["inflaterust"]) == []
    assert release.audit_server(images["inflaterust"].server) == []


def test_the_audit_names_all_that_was_planted_and_nothing_else(images, tasks, tmp_path):
    task, clean = tasks["sqliterust"], images["sqliterust"]
    answer = max(task.suite.corpus.answers.rglob("*.*"), key=lambda path: path.stat().st_size)
    planted = {
        "usr/bin/perl": ("/usr/bin/true", "an interpreter"),
        "usr/bin/helper": ("/usr/bin/perl", "an interpreter"),
        "usr/lib/libsqlite3.so.0": ("/usr/bin/true", "SQLite"),
        "usr/bin/squeeze": ("/usr/bin/gzip", "a codec tool"),
        "usr/bin/bunzip2": ("/usr/bin/true", "a codec tool"),
        "opt/notes": (answer, "an answer"),
        "opt/start": (playtest.SOLUTIONS["sqliterust"] / "src/main.rs", "a reference solution"),
        "srv/slt/extra": ("/usr/bin/true", "not one of the inputs"),
    }
    for path, (source, _) in planted.items():
        (tmp_path / "root" / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, tmp_path / "root" / path)
    (tmp_path / "Dockerfile").write_text(f"FROM {clean.sandbox}\nCOPY root /\n")
    subprocess.run(["docker", "build", "-q", "-t", "test-planted", tmp_path], check=True)
    try:
        findings = release.audit_sandbox("test-planted", task)
    finally:
        subprocess.run(["docker", "rmi", "test-planted"], check=True)
    assert set(findings) == {f"/{path} is {kind}" for path, (_, kind) in planted.items()}


def test_the_server_audit_refuses_a_base_image(bases):
    assert release.audit_server(bases.rust) == [
        "it runs as root",
        "it has cargo",
        "it has rustc",
        "it has no answers",
    ]


def test_the_server_image_will_not_start_without_a_key(images):
    command = ["docker", "run", "--rm", "--network=none", images["sqliterust"].server]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "ENVSERVER_API_KEY" in done.stderr
