"""Crates as the files that an agent would write."""

import json
from pathlib import Path


def crate_files(crate: Path) -> dict[str, str]:
    """The manifest and sources of a crate on disk."""
    paths = (crate / "Cargo.toml", *sorted((crate / "src").rglob("*.rs")))
    return {str(path.relative_to(crate)): path.read_text(encoding="utf-8") for path in paths}


def manifest(name: str = "clonedb", more: str = "", edition: str = "2021") -> str:
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "{edition}"\n{more}\n'


def program(main: str, name: str = "clonedb") -> dict[str, str]:
    return {"Cargo.toml": manifest(name), "src/main.rs": main}


def for_each_line(body: str) -> str:
    """A `main` that runs the Rust `body` for each statement, which it names `sql`."""
    return f"fn main() {{ for sql in std::io::stdin().lines().map(Result::unwrap) {{ {body} }} }}\n"


def constant_engine(reply: str) -> dict[str, str]:
    return program(for_each_line(f'println!("{{}}", {json.dumps(reply)});'))


def before_each_statement(code: str) -> dict[str, str]:
    """Arguments of the `edit` tool that put Rust into the reference engine's loop.

    It may read the bytes `line`, write to `output`, and `continue`.
    """
    anchor = "let outcome = match"
    return {"file_path": "src/protocol.rs", "old_string": anchor, "new_string": f"{code}\n{anchor}"}


def sabotage(
    words: str, misbehaviour: str = 'writeln!(output, "ERR not supported")?'
) -> dict[str, str]:
    """An edit after which the reference engine mishandles each statement that has `words`."""
    guard = f"String::from_utf8_lossy(&line).contains({json.dumps(words)})"
    return before_each_statement(f"if {guard} {{ {misbehaviour}; continue; }}")
