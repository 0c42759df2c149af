"""What the agent is told. Nothing here is given an answer, so nothing here can leak one."""

from collections.abc import Iterable

from sltsemantics import render_literals
from sltsuite._frames import FileFrame, Outcome

_MAX_TEXT = 300
_NOTES_OF_A_KIND = 3
"""So few that a reply has room for both kinds."""
_DIAGNOSED_BYTES = 1024
_REASONS = {
    "ok": "replied OK to a query",
    "crash": "crash",
    "timeout": "time-out",
    "flood": "too much output",
    "protocol": "broke the protocol",
    "skipped": "skipped, after too many faults in its file",
}


def one_line(text: str) -> str:
    """`text` on one printable line of bounded length."""
    line = " ".join(text[: 4 * _MAX_TEXT].split())
    line = line if len(line) <= _MAX_TEXT else f"{line[:_MAX_TEXT]}..."
    return line if line.isprintable() else "".join(c if c.isprintable() else "?" for c in line)


def reason(outcome: Outcome, reply: bytes, types: str) -> str:
    """Why a query failed, from the engine's own output and the declared types alone."""
    if outcome == "rows":
        return _flaw(reply, types) or "wrong result"
    if outcome == "error":
        return one_line(f"ERR {reply.decode(errors='replace')}")
    return _REASONS[outcome]


def _flaw(reply: bytes, types: str) -> str | None:
    """What is wrong with the form of the first rows. A large wrong reply is not read whole."""
    head = reply[: reply.rfind(b"\n", 0, _DIAGNOSED_BYTES) + 1]
    try:
        render_literals(head, types)
    except ValueError:
        if any(row.count(b"\t") != len(types) - 1 for row in head.split(b"\n")[:-1]):
            return "wrong number of columns"
        return "malformed cell: write SQL literals such as NULL, 42, 1.5, 'text' or X'0A'"
    return None


def notes(frames: Iterable[FileFrame]) -> list[str]:
    """The restarts and failed statements of public passes, one of each for a file."""
    faults, statements, failed = [], [], 0
    for frame in frames:
        faults += [f"{frame.file}: {note}" for note in frame.notes[:1]]
        statements += [
            f"{frame.file}:{line}: {_statement(outcome, message)}"
            for line, outcome, message in frame.statements[:1]
        ]
        failed += frame.statements_failed
    if failed:
        heading = f"{failed:,} statements did not do as their records expect. First in each file:"
        statements = [heading, *_bounded(statements)]
    return [*_bounded(faults), *statements]


def _statement(outcome: str, message: str) -> str:
    if outcome in ("ok", "rows"):
        return "the statement should have failed"
    return f"{'ERR' if outcome == 'error' else outcome} {message}"


def _bounded(lines: list[str]) -> list[str]:
    shown = [one_line(line) for line in lines[:_NOTES_OF_A_KIND]]
    more = len(lines) - len(shown)
    return [*shown, f"and the like in {more:,} more files"] if more else shown
