"""Say how to build a safe, std-only Rust crate, and judge what the build left."""

from rustpolicy._check import MAX_BINARY_BYTES, Check
from rustpolicy._layout import Layout
from rustpolicy._policy import Policy, Rule, ToolError, Violation
from rustpolicy._snapshot import MAX_ARCHIVE_BYTES, read_archive, read_folder, snapshot_script
from rustpolicy._sources import Sources
from rustpolicy._steps import Outcome, Step

__all__ = [
    "MAX_ARCHIVE_BYTES",
    "MAX_BINARY_BYTES",
    "Check",
    "Layout",
    "Outcome",
    "Policy",
    "Rule",
    "Sources",
    "Step",
    "ToolError",
    "Violation",
    "read_archive",
    "read_folder",
    "snapshot_script",
]
