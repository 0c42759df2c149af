"""Render, sort, hash and compare query results as sqllogictest does."""

from sltsemantics._literals import render_literals
from sltsemantics._tables import (
    DEFAULT_HASH_THRESHOLD,
    format_expected,
    hash_table,
    matches,
    render_rows,
    sort_table,
)
from sltsemantics._values import Value, render_value

__all__ = [
    "DEFAULT_HASH_THRESHOLD",
    "Value",
    "format_expected",
    "hash_table",
    "matches",
    "render_literals",
    "render_rows",
    "render_value",
    "sort_table",
]
