"""Questions about SQL text, answered from its tokens and never from words inside strings."""

import re

import apsw

_NOT_CODE = re.compile(r"""'[^']*+'?|"[^"]*+"?|`[^`]*+`?|\[[^\]]*+\]?|--.*|/\*[\s\S]*?(?:\*/|\Z)""")

FUNCTIONS = {
    "date and time functions": r"JULIANDAY|STRFTIME|UNIXEPOCH|TIMEDIFF|DATE|TIME|DATETIME"
    r"|CURRENT_(?:DATE|TIME|TIMESTAMP)",
    "JSON": r"JSONB?(?:_\w+)?",
    "full-text search or R*Tree": r"FTS[345]\w*|RTREE\w+|GEOPOLY_\w+",
    "a non-deterministic function": r"RANDOM|RANDOMBLOB|CHANGES|TOTAL_CHANGES|LAST_INSERT_ROWID"
    r"|SQLITE_\w+|LOAD_EXTENSION",
}
_FEATURES = {
    "PRAGMA": r"^\s*PRAGMA\b",
    "VACUUM": r"^\s*VACUUM\b",
    "ATTACH": r"^\s*(?:ATTACH|DETACH)\b",
    "EXPLAIN": r"^\s*EXPLAIN\b",
    "virtual tables": r"\bVIRTUAL\s+TABLE\b",
    "SQLite's own tables": r"\bSQLITE_(?:MASTER|SCHEMA|TEMP_\w+|SEQUENCE|STAT\d)\b",
    "AUTOINCREMENT": r"\bAUTOINCREMENT\b",
    "generated columns": r"\bGENERATED\s+ALWAYS\b"
    r"|^\s*(?:CREATE|ALTER)\s+(?:TEMP\w*\s+)?TABLE\b(?![\s\S]*\bSELECT\b)[\s\S]*\bAS\s*\(",
    "recursive CTEs": r"\bWITH\s+RECURSIVE\b",
    "JSON": r"->",
    "date and time functions": r"\bCURRENT_(?:DATE|TIME|TIMESTAMP)\b",
}
_CALLS = {name: rf"\b(?:{pattern})\s*\(" for name, pattern in FUNCTIONS.items()}
_PATTERNS = [(name, re.compile(text)) for name, text in (*_FEATURES.items(), *_CALLS.items())]
# Most SQL has none of these, and looking for them is far quicker than trying every pattern.
_HINTS = (
    *("PRAGMA", "VACUUM", "TACH", "EXPLAIN", "TABLE", "SQLITE_", "RECURSIVE", "->", "JULIAN"),
    *("TIME", "DATE", "EPOCH", "JSON", "FTS", "RTREE", "GEOPOLY", "RANDOM", "CHANGES", "LAST_"),
    "LOAD_",
)
_NAMED_TABLE = re.compile(r"\b(TABLE|INTO|VIEW|EXISTS|REFERENCES)\s+\w+(?=\s*\()")
_CLAUSE = re.compile(r"[()]|\bORDER\s+BY\b|\bLIMIT\b")


def code_of(sql: str) -> str:
    """`sql` in upper case and at the same length, with strings, quoted names and comments blank."""
    ascii_only = sql if sql.isascii() else re.sub(r"[^\0-\x7f]", "_", sql)
    return _NOT_CODE.sub(_blank, ascii_only.upper())


def _blank(token: re.Match[str]) -> str:
    return (" " if token[0][0] in "-/" else "'") * len(token[0])


def specific_feature(code: str) -> str | None:
    """The feature outside core SQL that `code` uses, if any."""
    if not any(map(code.__contains__, _HINTS)):
        return None
    code = _NAMED_TABLE.sub(r"\1 _", code)  # `INSERT INTO time(a)` calls no function.
    return next((name for name, pattern in _PATTERNS if pattern.search(code)), None)


def split_statements(sql: str) -> list[str]:
    """The statements in `sql`. The protocol takes one at a time."""
    if ";" not in sql[:-1]:
        return [sql]
    code = code_of(sql)
    spans, start = [], 0
    for semicolon in re.finditer(";", code):
        # A trigger's body has semicolons of its own.
        if apsw.complete(code[start : semicolon.end()].replace("'", "_").replace("\0", "_")):
            spans.append((start, semicolon.end()))
            start = semicolon.end()
    spans.append((start, len(sql)))
    return [
        sql[end - len(code[start:end].lstrip()) : start + len(code[start:end].rstrip())]
        for start, end in spans
        if code[start:end].strip("; \t\n")
    ]


def outer_clauses(code: str) -> dict[str, int]:
    """Where the outermost query's `ORDER` and `LIMIT` start, for those that it has."""
    found, depth = {}, 0
    if "ORDER" in code or "LIMIT" in code:
        for token in _CLAUSE.finditer(code):
            if token[0] in "()":
                depth += 1 if token[0] == "(" else -1
            elif depth == 0:
                found[token[0][:5]] = token.start()
    return found
