"""Just enough of rustc's lexer to tell identifiers from comments and literals.

Text that rustc would reject may be read in any way, as it never becomes a binary. Text that rustc
reads differently by edition or by how it was loaded is read in every such way.
"""

import re
from collections.abc import Iterator

# Any other character outside ASCII is part of an identifier, or an error.
_SPACES = r"\x85\u200e\u200f\u2028\u2029"
_WORD = rf"[^\x00-/:-@\[-^`{{-\x7f{_SPACES}]"
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_DEPENDS_ON_EDITION = re.compile(r"""cr[#"]|'r#""")
_SHEBANG = re.compile(r"#!(?![ \t\r\n]*\[)[^\n]*")
_FRONTMATTER_FENCE = re.compile(r"^---[^\n]*", re.MULTILINE)


def _pattern(raw_prefixes: str, raw_lifetime: str) -> re.Pattern[str]:
    return re.compile(
        rf"""
        //[^\n]*
        | (?P<comment>/\*)
        | (?:{raw_prefixes})(?P<hashes>\#{{0,255}})"(?:.*?"(?P=hashes)|.*){_WORD}*
        | "(?:[^"\\]++|\\.)*+"?{_WORD}*
        | '(?:\\.[^'\n]{{0,64}}|[^\\])'{_WORD}*
        | '{raw_lifetime}{_WORD}+
        | (?P<token>(?:r\#)?{_WORD}+|[\[\](){{}}!\#])
        """,
        re.VERBOSE | re.DOTALL,
    )


_SINCE_2021 = _pattern("r|br|cr", r"(?:r\#)?")
_BEFORE_2021 = _pattern("r|br", "")


def readings(text: str) -> Iterator[Iterator[tuple[int, str]]]:
    """For each way to read a file: the offset and text of its words, brackets, `#` and `!`."""
    begin = 1 if text.startswith("\ufeff") else 0
    starts = [begin]
    if shebang := _SHEBANG.match(text, begin):
        starts.append(shebang.end())
    opening = _FRONTMATTER_FENCE.search(text[begin:])
    if opening and not text[starts[-1] : begin + opening.start()].strip():
        closing = _FRONTMATTER_FENCE.search(text, begin + opening.end())
        starts += [closing.end()] if closing else []
    for start in starts:
        yield _tokens(_SINCE_2021, text, start)
        if _DEPENDS_ON_EDITION.search(text):
            yield _tokens(_BEFORE_2021, text, start)


def _tokens(pattern: re.Pattern[str], text: str, position: int) -> Iterator[tuple[int, str]]:
    while match := pattern.search(text, position):
        position = match.end()
        if match["token"]:
            yield match.start(), match["token"]
        elif match["comment"]:
            position = _comment_end(text, position)


def _comment_end(text: str, position: int) -> int:
    depth = 1
    for edge in _COMMENT_EDGE.finditer(text, position):
        depth += 1 if edge[0] == "/*" else -1
        if not depth:
            return edge.end()
    return len(text)
