"""Find the tokens that unsafe code, assembly and FFI cannot be written without.

`-F unsafe_code` is not enough: it skips what another crate's macro expands to, and extern blocks.
Stable macros cannot make up an identifier, so every such token stands in a file that was read.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from rustpolicy._lexer import readings
from rustpolicy._policy import Rule, Violation

_MAX_PER_FILE = 5
_ASSEMBLY = ("global_asm", "naked_asm")
_SYMBOL_ATTRIBUTES = ("no_mangle", "export_name", "link_section")
_WORDS = ("unsafe", "extern", *_ASSEMBLY, *_SYMBOL_ATTRIBUTES)
_WORTH_READING = re.compile(rf"(?:{'|'.join(_WORDS)})\b".encode())
_ADVICE = {
    Rule.UNSAFE: "Use safe Rust, in macros and in code that is switched off too",
    Rule.ASM: "Write it in Rust",
    Rule.FFI: "Call and export nothing foreign, and use this word as no other name",
}


def scan(files: Mapping[str, bytes]) -> dict[str, list[Violation]]:
    """The violations of each file that has any, taking every file to be Rust."""
    macros_exported = any(b"macro_export" in content for content in files.values())
    found = {}
    for path, content in files.items():
        if not _WORTH_READING.search(content):
            continue
        try:
            text = content.decode()
        except UnicodeDecodeError:
            continue  # rustc reads only UTF-8 as code.
        hits = {
            hit
            for tokens in readings(text)
            for hit in islice(_banned(tokens, macros_exported), _MAX_PER_FILE)
        }
        if hits:
            found[path] = [_violation(path, text, *hit) for hit in sorted(hits)]
    return found


def _banned(
    tokens: Iterator[tuple[int, str]], macros_exported: bool
) -> Iterator[tuple[int, str, Rule]]:
    in_attribute: list[bool] = []  # For each open bracket.
    previous = ""
    unsafe_seen = False
    for offset, token in tokens:
        name = token.removeprefix("r#")
        if token in ("(", "[", "{"):
            in_attribute.append(any(in_attribute[-1:]) or (token == "[" and previous == "#"))
        elif token in (")", "]", "}"):
            del in_attribute[-1:]
        elif token == "unsafe":
            unsafe_seen = True
            yield offset, token, Rule.UNSAFE
        elif name in _ASSEMBLY or (name == "asm" and unsafe_seen):
            yield offset, name, Rule.ASM
        elif token == "extern":
            # Inside brackets, a macro could take `extern` and drop the `crate` after it.
            if in_attribute or next(tokens, (0, ""))[1] != "crate":
                yield offset, token, Rule.FFI
        elif name in _SYMBOL_ATTRIBUTES and (macros_exported or any(in_attribute[-1:])):
            # With no exported macro the lint catches these, so a variable may have the name.
            yield offset, name, Rule.FFI
        if token != "!":
            previous = token


def _violation(path: str, text: str, offset: int, word: str, rule: Rule) -> Violation:
    line = text.count("\n", 0, offset) + 1
    return Violation(rule, f"{path}:{line}: `{word}` is not allowed. {_ADVICE[rule]}.")
