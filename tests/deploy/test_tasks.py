"""The parts of a release that need no image."""

import shutil
import subprocess
import tomllib

import pytest

import playtest
import release
from envserver import pins
from rustgrader import Settings, SetupError


@pytest.fixture
def projects(tmp_path):
    for pattern in ("*/*/pyproject.toml", "*/*/CHANGELOG.md", "harness/[Cp]*.*"):
        for path in playtest.ROOT.glob(pattern):
            copy = tmp_path / path.relative_to(playtest.ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
    return tmp_path


def project(path):
    return tomllib.loads((path / "pyproject.toml").read_text())["project"]


def texts(root):
    return {str(path.relative_to(root)): path.read_text() for path in root.rglob("*.*")}


def test_a_patch_changes_one_version_and_one_changelog(projects):
    before = texts(projects)
    new = release.bump("sltparse", "patch", r"Read \1 as text.", projects)
    changed = {name for name, text in texts(projects).items() if text != before[name]}
    assert changed == {"libs/sltparse/pyproject.toml", "libs/sltparse/CHANGELOG.md"}
    assert project(projects / "libs/sltparse")["version"] == new
    changelog = (projects / "libs/sltparse/CHANGELOG.md").read_text()
    assert changelog.startswith(f"# Changelog\n\n## {new}\n\nRead \\1 as text.\n\n## ")


def test_a_breaking_version_moves_the_siblings_bounds(projects):
    major = int(release.bump("envharness", "major", "New frames.", projects).split(".")[0])
    needs = project(projects / "libs/rustgrader")["dependencies"]
    assert any(need.startswith(f"envharness>={major}.0,<{major + 1};") for need in needs)
    crate = tomllib.loads((projects / "harness/Cargo.toml").read_text())
    assert crate["package"]["version"] == f"{major}.0.0"


@pytest.mark.parametrize("wrong", [("nope", "patch", "x"), ("sltparse", "tiny", "x")])
def test_a_wrong_bump_changes_nothing(projects, wrong):
    before = texts(projects)
    with pytest.raises(release.ReleaseError):
        release.bump(*wrong, projects)
    assert texts(projects) == before


def test_a_dirty_tree_is_refused(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "stray.txt").touch()
    with pytest.raises(release.ReleaseError, match=r"stray\.txt"):
        release.release(
            registry="",
            owner="",
            corpora=tmp_path,
            bases=release.Bases(),
            push=False,
            root=tmp_path,
        )


def test_the_pin_is_the_default_of_hosted_sandboxes_only(tmp_path, monkeypatch):
    monkeypatch.setattr(pins, "FILE", shutil.copy(pins.FILE, tmp_path / "pins.json"))
    pins.write({"sqliterust": "example/sql:sha-0123abc"}, "acme")
    hosted = pins.with_pins("sqliterust", Settings("openreward"))
    assert hosted.image == "example/sql:sha-0123abc"
    assert hosted.sandbox_options == {"environment": "acme/sqliterust"}
    assert pins.with_pins("sqliterust", Settings("openreward", "mine")).image == "mine"
    assert pins.with_pins("sqliterust", Settings("docker")).image is None
    with pytest.raises(SetupError, match="invoke release"):
        pins.with_pins("inflaterust", Settings("openreward"))
