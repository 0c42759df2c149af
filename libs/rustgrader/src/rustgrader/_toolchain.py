"""The allow-list that gives a sandbox this host's Rust, linker, git and harness."""

import os
import re
import shutil
import subprocess
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from envsandbox import Contents
from rustgrader._task import SetupError

TOOLCHAIN = "/opt/rust"
"""The sysroot in every sandbox. An image must have it here too."""

_OLDEST_RUST = (1, 85)
_PROGRAMS = ("git", "cc", "ld", "nm", "find", "ps", "sha256sum", "tar", "wc")
_RUST_PROGRAMS = "cargo rustc rustdoc rustfmt cargo-fmt cargo-clippy clippy-driver"
# Enough to link statically and dynamically. Without cc1, nothing compiles C.
_LINKER_FILES = """
    crt1.o rcrt1.o Scrt1.o crti.o crtn.o crtbegin.o crtbeginS.o crtbeginT.o crtend.o crtendS.o
    libgcc.a libgcc_eh.a libgcc_s.so libgcc_s.so.1 liblto_plugin.so libc.a libc.so libm.a libm.so
    libutil.a librt.a libpthread.a libdl.a libutil.so librt.so libpthread.so libdl.so
"""
_LINKER_SCRIPT_BYTES = 1024
_INSTALL_C = "install gcc, binutils and the static C library (Debian: build-essential)"


@dataclass(frozen=True)
class Toolchain:
    """This host's default Rust."""

    sysroot: Path
    version: str
    host: str


def find_toolchain() -> Toolchain:
    advice = "install Rust with rustup, then run `rustup default stable`"
    sysroot = Path(_ask(["rustc", "--print", "sysroot"], advice)).resolve()
    about = _ask([f"{sysroot}/bin/rustc", "-vV"], advice)
    facts = dict(re.findall(r"^(\w+): (.*)$", about, re.MULTILINE))
    release = re.fullmatch(r"(\d+)\.(\d+)\.\d+", facts["release"])
    # A nightly compiler has features that get round the policy.
    if not release or (int(release[1]), int(release[2])) < _OLDEST_RUST:
        raise SetupError(
            f"Rust {facts['release']} is the default, and a stable {_OLDEST_RUST[0]}."
            f"{_OLDEST_RUST[1]} or later is needed: run `rustup default stable && rustup update`"
        )
    if not (sysroot / "bin/cargo").exists():
        raise SetupError(f"the toolchain at {sysroot} has no cargo: {advice}")
    return Toolchain(sysroot, facts["release"], facts["host"])


def find_runner(name: str) -> Path:
    path = shutil.which(name, path=f"{sysconfig.get_path('scripts')}:{os.environ.get('PATH', '')}")
    if path is None:
        raise SetupError(f"{name} is not installed: install the envharness package")
    return Path(path)


def host_contents(runner: str, mounts: dict[str, Path]) -> Contents:
    rust = find_toolchain()
    parts = [
        *(rust.sysroot / "bin" / name for name in _RUST_PROGRAMS.split()),
        *rust.sysroot.glob("lib/librustc_driver*"),
        *rust.sysroot.glob("lib/libLLVM*"),
        rust.sysroot / "lib/rustlib" / rust.host,
    ]
    shown = {f"{TOOLCHAIN}/{p.relative_to(rust.sysroot)}": p for p in sorted(parts) if p.exists()}
    return Contents((*_PROGRAMS, str(find_runner(runner))), _linker_files(), shown | mounts)


def _linker_files() -> tuple[Path, ...]:
    questions = [f"-print-file-name={name}" for name in _LINKER_FILES.split()]
    questions += ["-print-prog-name=collect2", "-print-prog-name=lto-wrapper"]
    # cc answers with the bare name if it has no such file.
    answers = (Path(os.path.normpath(_ask(["cc", question], _INSTALL_C))) for question in questions)
    files = {path for path in answers if path.is_absolute()}
    if not any(path.name == "libc.a" for path in files):
        raise SetupError(f"cc cannot find libc.a: {_INSTALL_C}")
    for script in [path for path in files if path.stat().st_size < _LINKER_SCRIPT_BYTES]:
        named = re.findall(rb"\s(/(?:usr|lib)[^\s)]+)", script.read_bytes())
        files.update(Path(os.fsdecode(path)) for path in named)
    return tuple(sorted(files))


def _ask(command: list[str], advice: str) -> str:
    try:
        # From the root, so that no rust-toolchain.toml has a say.
        answer = subprocess.run(command, capture_output=True, text=True, check=True, cwd="/")
    except (OSError, subprocess.CalledProcessError):
        raise SetupError(f"{command[0]} is missing or does not run: {advice}") from None
    return answer.stdout.strip()
