"""Judge what a build left: the files that rustc read, the link line and the symbols."""

import posixpath
import re
from collections.abc import Iterator

from rustpolicy._layout import Layout
from rustpolicy._policy import PROCESS_SYMBOLS, Policy, Rule, Violation

_STD_LIBRARIES = {"util", "rt", "pthread", "m", "dl", "c", "gcc_eh", "gcc"}
_ARGUMENT = re.compile(r'(\w=)?"((?:[^"\\]|\\.)*)"')
_UNESCAPED_SPACE = re.compile(r"(?<!\\) ")


def files_read(rules: str) -> set[str]:
    """The prerequisites in the first lines of rustc's `.d` files."""
    return {
        path.replace("\\ ", " ")
        for rule in rules.split("\n")
        for path in _UNESCAPED_SPACE.split(rule)[1:]
    }


def judge_link_line(layout: Layout, line: str) -> Iterator[Violation]:
    """`line` is one that `--print link-args` wrote to stdout, where no crate can write."""

    def broken(what: str) -> Violation:
        advice = "Link nothing but std: remove `#[link]` and any other native code"
        return Violation(Rule.LINK_LINE, f"the link line {what}. {advice}.")

    linker, *arguments = [value for variable, value in _ARGUMENT.findall(line) if not variable] or [
        ""
    ]
    if linker != "cc":
        yield broken(f"runs `{linker}`, not `cc`")
    if not {"-static", "-static-pie"} & set(arguments):
        yield broken("is not static")
    ours = (f"{layout.target}/", f"{layout.toolchain}/")
    for argument in arguments:
        if argument.startswith("-l"):
            if argument[2:] not in _STD_LIBRARIES:
                yield broken(f"has `{argument}`")
        elif not argument.startswith("-") and not posixpath.normpath(argument).startswith(ours):
            yield broken(f"takes `{argument}`, which is not from this build or the toolchain")


def judge_symbols(policy: Policy, names: str) -> Iterator[Violation]:
    """`names` has one symbol a line."""
    if launchers := sorted(PROCESS_SYMBOLS.intersection(names.split("\n"))):
        yield Violation(
            Rule.PROCESS,
            f"the binary has the symbols {', '.join(launchers)}, so it can start other programs. "
            "Remove `std::process::Command`; `std::process::exit` and threads are fine.",
        )
    for banned in sorted(policy.banned_symbols):
        pattern = ".*".join(map(re.escape, banned.split("*")))
        if found := re.search(f"^{pattern}$", names, re.MULTILINE):
            detail = f"the binary has the banned symbol `{found[0]}`. Write that code yourself."
            yield Violation(Rule.BANNED_SYMBOL, detail)
