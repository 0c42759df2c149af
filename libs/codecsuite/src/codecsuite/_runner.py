"""What `inflate-runner` reads and writes: a line of JSON, then `bytes` raw bytes, repeated."""

import io
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from rewardcalc import Unscorable

_Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 62)]


class RunnerError(Exception):
    """The runner's output is malformed or incomplete, which is never the program's fault."""


@dataclass(frozen=True, slots=True)
class Call:
    """One run of the program under test."""

    args: tuple[str, ...]
    stdin: str | bytes
    """A path inside the corpus's inputs half, or the bytes themselves."""
    decode: Literal["deflate", "gzip"] | None = None
    """Have the runner decompress stdout, to fill `Result.decoded_sha256`."""
    output_limit: int = 16 << 20
    """The program can find this out, so it must not depend on the expected output."""


class Result(msgspec.Struct, frozen=True, tag_field="kind", tag="case"):
    """What the program did in one call."""

    id: str
    outcome: Literal["exit", "panic", "signal", "timeout", "flood", "skipped"]
    bytes: _Count
    code: int | None = None
    size: _Count = 0
    """The length of stdout."""
    sha256: str | None = None
    decoded_sha256: str | None = None
    decode_error: str | None = None
    stderr: str = ""

    def __post_init__(self) -> None:
        if self.outcome == "exit" and None in (self.code, self.sha256):
            raise ValueError("an exit needs a code and a hash")


class _End(msgspec.Struct, frozen=True, tag_field="kind", tag="end"):
    gave_up: str | None
    foreign: tuple[str, ...]
    bytes: _Count


_FRAME: msgspec.json.Decoder[Result | _End] = msgspec.json.Decoder(Result | _End)


def write_job(calls: Mapping[str, Call], *, held_out: bool) -> bytes:
    """The runner's stdin for `calls`, which are given by id."""
    frames = []
    for name, call in calls.items():
        path, payload = (call.stdin, b"") if isinstance(call.stdin, str) else (None, call.stdin)
        header = {
            "id": name,
            "args": call.args,
            "path": path,
            "decode": call.decode,
            "output_limit": call.output_limit,
            "held_out": held_out,
            "bytes": len(payload),
        }
        frames += [msgspec.json.encode(header), b"\n", payload]
    return b"".join(frames)


def read_results(output: bytes, ids: Collection[str]) -> tuple[dict[str, Result], tuple[str, ...]]:
    """The result for each of `ids`, and the foreign processes that the runner saw."""
    frames = list(_frames(output))
    end = frames.pop() if frames else None
    if not isinstance(end, _End):
        raise RunnerError("the runner's output has no end frame")
    results = {frame.id: frame for frame in frames if isinstance(frame, Result)}
    if len(results) != len(frames):
        raise RunnerError("the runner's output repeats a frame")
    if end.gave_up is not None:
        raise Unscorable(end.gave_up)
    if odd := results.keys() ^ set(ids):
        raise RunnerError(f"the runner's output lacks or invents {len(odd)} of the cases")
    return results, end.foreign


def _frames(output: bytes) -> Iterator[Result | _End]:
    stream = io.BytesIO(output)
    while line := stream.readline():
        try:
            frame = _FRAME.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            # The cause stays out of the message, as it can quote a held-out case's frame.
            raise RunnerError("the runner's output has a malformed frame") from error
        if not line.endswith(b"\n") or stream.seek(frame.bytes, io.SEEK_CUR) > len(output):
            raise RunnerError("the runner's output ends inside a frame")
        yield frame
