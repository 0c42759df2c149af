"""sqllogictest text to records and back."""

from sltparse._engine import for_engine
from sltparse._errors import ParseError
from sltparse._parse import parse_file, parse_text
from sltparse._printer import format_record, format_records
from sltparse._records import (
    Condition,
    Control,
    ExpectedError,
    Halt,
    HashThreshold,
    Include,
    Let,
    Query,
    Record,
    Retry,
    Sleep,
    SortMode,
    Statement,
    Subtest,
    System,
)

__all__ = [
    "Condition",
    "Control",
    "ExpectedError",
    "Halt",
    "HashThreshold",
    "Include",
    "Let",
    "ParseError",
    "Query",
    "Record",
    "Retry",
    "Sleep",
    "SortMode",
    "Statement",
    "Subtest",
    "System",
    "for_engine",
    "format_record",
    "format_records",
    "parse_file",
    "parse_text",
]
