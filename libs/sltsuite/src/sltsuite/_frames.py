"""Read slt-runner's output. The runner writes the frames, so a malformed one is our fault."""

from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec

Outcome = Literal["rows", "ok", "error", "crash", "timeout", "flood", "protocol", "skipped"]
_Size = Annotated[int, msgspec.Meta(ge=0)]


class FileFrame(msgspec.Struct, frozen=True, tag="file", tag_field="kind"):
    """What one engine did with one file, in its public or its held-out pass."""

    file: str
    held_out: bool
    queries: list[tuple[int, Outcome, _Size]]
    statements: list[tuple[int, str, str]]
    statements_failed: _Size
    notes: list[str]
    size: _Size = msgspec.field(name="bytes")


class EndFrame(msgspec.Struct, frozen=True, tag="end", tag_field="kind"):
    """The last frame."""

    gave_up: str | None
    foreign: list[str]


Passes = dict[tuple[str, bool], tuple[FileFrame, int]]
"""By file and whether it is the held-out pass: the frame, and where its payload starts."""

_DECODER = msgspec.json.Decoder(FileFrame | EndFrame)


def read_frames(output: bytes) -> tuple[Passes, EndFrame]:
    """Index the runner's whole output. Raises `ValueError` if it breaks the format."""
    passes: Passes = {}
    position = 0
    while start := output.find(b"\n", position) + 1:
        try:
            frame = _DECODER.decode(output[position:start])
        except (msgspec.DecodeError, RecursionError) as error:
            raise ValueError(f"slt-runner wrote a malformed frame: {error}") from None
        if isinstance(frame, EndFrame):
            if start != len(output):
                raise ValueError("slt-runner wrote more after its last frame")
            return passes, frame
        if frame.size != sum(size for _, _, size in frame.queries):
            raise ValueError("slt-runner wrote a frame whose sizes do not add up")
        if (frame.file, frame.held_out) in passes:
            raise ValueError("slt-runner wrote a frame twice")
        passes[frame.file, frame.held_out] = frame, start
        position = min(start + frame.size, len(output))
    raise ValueError("slt-runner's output ends before its last frame")


def replies(output: bytes, frame: FileFrame, start: int) -> Iterator[tuple[Outcome, bytes]]:
    """The outcome of each query of `frame`, with its bytes."""
    for _, outcome, size in frame.queries:
        reply = output[start : start + size]
        if outcome == "rows" and size and not reply.endswith(b"\n"):
            raise ValueError("slt-runner wrote rows that do not end in a newline")
        yield outcome, reply
        start += size
