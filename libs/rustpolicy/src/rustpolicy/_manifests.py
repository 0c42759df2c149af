"""Judge what is known before compiling: the workspace's files and cargo's metadata."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from rustpolicy._layout import Layout
from rustpolicy._policy import Policy, Rule, Violation

Package = Mapping[str, Any]
"""One entry of `packages` in the output of `cargo metadata`."""

_TOOLCHAIN_FILES = ("rust-toolchain", "rust-toolchain.toml")
_TOOLCHAIN_PATH = re.compile(rb"^\s*(?:toolchain\.)?path\s*=", re.MULTILINE)
_NOT_BUILT = {"test", "bench", "example"}


def judge_files(files: Mapping[str, bytes]) -> Iterator[Violation]:
    """Cargo is run so that it ignores these files. A refusal keeps anyone from relying on one."""
    configs = (f"/{path}".partition("/.cargo/") for path in files)
    for parent in sorted({parent for parent, found, _ in configs if found}):
        folder = f"{parent}/.cargo/"[1:]
        yield Violation(
            Rule.CARGO_CONFIG, f"{folder}: cargo configuration is not allowed. Delete it."
        )
    for name in _TOOLCHAIN_FILES:
        if _TOOLCHAIN_PATH.search(files.get(name, b"")[:4096]):
            yield Violation(
                Rule.TOOLCHAIN, f"{name}: only the installed toolchain is used. Delete it."
            )


def judge_package(
    policy: Policy, layout: Layout, package: Package, *, member: bool
) -> Iterator[Violation]:
    def broken(rule: Rule, what: str) -> Violation:
        return Violation(rule, f"{layout.relative(package['manifest_path'])}: {what}.")

    banned = {name.replace("_", "-") for name in policy.banned_crates}
    needed = dependencies(package, member=member)
    for name in (package["name"], *(dependency["name"] for dependency in needed)):
        if name.replace("_", "-").lower() in banned:
            yield broken(
                Rule.BANNED_CRATE, f"the crate `{name}` is banned. Write that code yourself"
            )
    for dependency in needed:
        what = f"{dependency['kind']}-dependency" if dependency["kind"] else "dependency"
        what = f"the {what} `{dependency['name']}`"
        if "path" not in dependency:
            advice = "Remove it: only std and crates in the workspace are available, to tests too"
            yield broken(Rule.DEPENDENCY, f"{what} is not a path crate. {advice}")
        elif layout.relative(dependency["path"]) is None:
            yield broken(Rule.OUTSIDE_WORKSPACE, f"{what} is outside the workspace. Move it in")
    if package["links"]:
        yield broken(Rule.LINKS, "`links` names a native library. Remove the key")
    for target in package["targets"]:
        kinds = {*target["kind"], *target["crate_types"]}
        if "custom-build" in kinds:
            advice = "Delete it, or set `build = false`"
            yield broken(Rule.BUILD_SCRIPT, f"a build script is not allowed. {advice}")
        elif "proc-macro" in kinds:
            yield broken(Rule.PROC_MACRO, "a proc-macro crate is not allowed. Use `macro_rules!`")
        elif not kinds & _NOT_BUILT and layout.relative(target["src_path"]) is None:
            what = f"the source of target `{target['name']}` is outside the workspace. Move it in"
            yield broken(Rule.OUTSIDE_WORKSPACE, what)


def dependencies(package: Package, *, member: bool) -> list[Mapping[str, Any]]:
    """Those that cargo resolves: it skips the dev-dependencies of a non-member."""
    return [entry for entry in package["dependencies"] if member or entry["kind"] != "dev"]


def has_binary(package: Package, name: str) -> bool:
    return any(target["name"] == name and "bin" in target["kind"] for target in package["targets"])
