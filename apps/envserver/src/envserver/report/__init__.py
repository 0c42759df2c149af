"""One self-contained HTML page from a run log."""

from envserver.report._page import write_report

__all__ = ["write_report"]
