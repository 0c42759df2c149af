"""The rules that vary between environments, and what breaking one looks like."""

from dataclasses import dataclass
from enum import StrEnum

PROCESS_SYMBOLS = frozenset({"execve", "execvp", "fork", "posix_spawn", "posix_spawnp"})
"""A static binary has these exact names only if it uses `std::process::Command`."""


@dataclass(frozen=True)
class Policy:
    """Safe, std-only Rust that starts no process, plus one environment's own bans."""

    binary: str
    """The binary target to build."""
    banned_crates: frozenset[str] = frozenset()
    """Refused by name, even as local crates. `-` and `_` count as the same."""
    banned_symbols: frozenset[str] = frozenset()
    """Whole symbol names. `*` stands for any text, as in `sqlite3_*`."""


class Rule(StrEnum):
    SNAPSHOT = "snapshot"
    CARGO_CONFIG = "cargo_config"
    TOOLCHAIN = "toolchain"
    DEPENDENCY = "dependency"
    BANNED_CRATE = "banned_crate"
    BUILD_SCRIPT = "build_script"
    PROC_MACRO = "proc_macro"
    LINKS = "links"
    OUTSIDE_WORKSPACE = "outside_workspace"
    UNSAFE = "unsafe"
    ASM = "asm"
    FFI = "ffi"
    LINK_LINE = "link_line"
    PROCESS = "process"
    BANNED_SYMBOL = "banned_symbol"
    BINARY_SIZE = "binary_size"


@dataclass(frozen=True)
class Violation:
    """A broken rule. `detail` says where, what is wrong, and what to do instead."""

    rule: str
    detail: str


class ToolError(Exception):
    """The toolchain or its machine failed. This is never the crate's fault."""
