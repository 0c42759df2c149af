"""Give one package a new version."""

import re
import tomllib
from pathlib import Path

from release._programs import ROOT, ReleaseError

_PARTS = ("major", "minor", "patch")


def bump(package: str, part: str, note: str, root: Path = ROOT) -> str:
    """Returns the new version. Siblings' bounds move only if it falls outside them."""
    projects = {
        tomllib.loads(path.read_text())["project"]["name"]: path
        for pattern in ("apps/*", "harness", "libs/*")
        for path in sorted(root.glob(f"{pattern}/pyproject.toml"))
    }
    if package not in projects:
        raise ReleaseError(f"no package is called {package!r}: choose from {', '.join(projects)}")
    if part not in _PARTS:
        raise ReleaseError(f"the part to raise is one of {', '.join(_PARTS)}")
    if not note.strip():
        raise ReleaseError("the changelog needs a note")

    folder, raised = projects[package].parent, _PARTS.index(part)
    old = tomllib.loads(projects[package].read_text())["project"]["version"]
    numbers = list(map(int, old.split(".")))
    major, minor, patch = [*numbers[:raised], numbers[raised] + 1, 0, 0][:3]
    new = f"{major}.{minor}.{patch}"

    for name in ("pyproject.toml", "Cargo.toml", "Cargo.lock"):
        if (folder / name).exists():
            _replace(folder / name, rf'(name = "{package}"\nversion = ")[^"]+', rf"\g<1>{new}")
    heading, _, entries = (folder / "CHANGELOG.md").read_text().partition("\n## ")
    (folder / "CHANGELOG.md").write_text(f"{heading}\n## {new}\n\n{note.strip()}\n\n## {entries}")
    # Before 1.0, a minor version may break its users.
    if part == "major" or (part == "minor" and not major):
        bounds = f">={major}.{minor},<{major + 1 if major else f'0.{minor + 1}'}"
        for project in projects.values():
            _replace(project, rf'("{package}(?:\[[^]]*\])?)>=[\d.]+,<[\d.]+', rf"\g<1>{bounds}")
    return new


def _replace(path: Path, pattern: str, replacement: str) -> None:
    path.write_text(re.sub(pattern, replacement, path.read_text()))
