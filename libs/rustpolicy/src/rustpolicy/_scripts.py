"""The bash scripts of a controlled build. They need coreutils, find, tar, cc and nm."""

import shlex
from collections.abc import Mapping
from shlex import quote

from rustpolicy._layout import Layout

RUSTFLAGS = (
    "-F unsafe_code -C target-feature=+crt-static -C strip=none --print link-args -A warnings"
)
COMPILER_CPU_SECONDS = 600
COMPILER_MEMORY_BYTES = 4 << 30
COMPILER_FILE_BYTES = 512 << 20


def unpack(layout: Layout) -> str:
    """Replace the workspace with the tar stream on stdin."""
    workspace = quote(layout.workspace)
    return (
        f"set -e; umask 022; mkdir -p {workspace} {quote(layout.scratch)}/bin\n"
        f"find {workspace} {quote(layout.scratch)}/bin -mindepth 1 -delete\n"
        f"rm -rf {quote(layout.scratch)}/home\n"
        f"tar -x -m --no-same-owner -C {workspace}"
    )


def metadata(layout: Layout, manifest: str) -> str:
    # With dependencies resolved, one from a registry would fail before it could be named.
    return _cargo(layout, manifest, "metadata", "--format-version=1", "--no-deps")


def build(layout: Layout, package: str, binary: str, *, warm: bool) -> str:
    """Build, keeping at most rustc's incremental cache.

    rustc checks that cache against the sources' content. Cargo's own records go by modification
    time, so they never survive, and every build prints its own link line and file lists.
    """
    target = quote(layout.target)
    forget = (
        f"find {target}/release -mindepth 1 -maxdepth 1 ! -name incremental -exec rm -rf {{}} +"
        if warm
        else f"rm -rf {target}"
    )
    manifest = f"{layout.workspace}/Cargo.toml"
    cargo = _cargo(
        layout, manifest, "build", "--release", f"--package={package}", f"--bin={binary}"
    )
    return f"mkdir -p {target}/release && {forget} || exit\n{cargo}"


def list_files_read(layout: Layout) -> str:
    return f"find {quote(layout.target)} -path '*/release/deps/*.d' -exec head -qn1 {{}} +"


def keep_binary(layout: Layout, binary: str) -> str:
    """Put the binary where later builds leave it alone, and print its size and symbols."""
    kept = quote(layout.binary(binary))
    return (
        f"set -e; mv {quote(f'{layout.target}/release/{binary}')} {kept}; chmod 755 {kept}\n"
        f"wc -c <{kept}; nm --no-sort --format=just-symbols {kept}"
    )


def spoil(layout: Layout, files: Mapping[str, bytes]) -> str:
    """Start each file with backslashes, which are no Rust token, keeping its length and UTF-8."""
    lines = ["set -e"]
    for path, content in files.items():
        backslashes = "\\" * len(content[:4].decode(errors="ignore")[0].encode())
        lines.append(f"printf %s '{backslashes}' 1<>{quote(f'{layout.workspace}/{path}')}")
    return "\n".join(lines)


def _cargo(layout: Layout, manifest: str, *arguments: str) -> str:
    tools = f"{layout.toolchain}/bin"
    env = {
        "PATH": f"{tools}:/usr/bin:/bin",
        "RUSTC": f"{tools}/rustc",
        "RUSTFLAGS": RUSTFLAGS,
        "CARGO_HOME": f"{layout.scratch}/home",
        "CARGO_TARGET_DIR": layout.target,
        "CARGO_INCREMENTAL": "1",
    }
    command = [*map("=".join, env.items()), f"{tools}/cargo", *arguments]
    command += ["--offline", "--quiet", f"--manifest-path={manifest}"]
    limits = (
        f"-t {COMPILER_CPU_SECONDS} -d {COMPILER_MEMORY_BYTES >> 10} -f {COMPILER_FILE_BYTES >> 10}"
    )
    # Cargo reads configuration from its working folder and every parent, so it gets the root.
    return (
        f"cd / && umask 022 && ulimit -S {limits} && exec env -i "
        f'${{CARGO_BUILD_JOBS:+"CARGO_BUILD_JOBS=$CARGO_BUILD_JOBS"}} {shlex.join(command)}'
    )
