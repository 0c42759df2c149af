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


def sabotage(
    words: str, misbehaviour: str = 'writeln!(output, "ERR not supported yet")?'
) -> dict[str, str]:
    """Arguments of the `edit` tool. The reference engine then meets any statement that has
    `words` with the Rust `misbehaviour`, which may write to `output`."""
    anchor = "let outcome = match"
    guard = f"String::from_utf8_lossy(&line).contains({json.dumps(words)})"
    return {
        "file_path": "src/protocol.rs",
        "old_string": anchor,
        "new_string": f"if {guard} {{ {misbehaviour}; continue; }}\n        {anchor}",
    }
