"""Move one file in or out of any sandbox."""

import posixpath
import shlex

from envsandbox._protocol import DEFAULT_MAX_BYTES, Result, Sandbox


async def upload(sandbox: Sandbox, path: str, data: bytes, *, executable: bool = False) -> None:
    """Replace the file at `path`, making its folders. Raises `OSError` if the sandbox refuses."""
    folder = shlex.quote(posixpath.dirname(path) or ".")
    # A rename replaces a running program, a link or a FIFO, where a write would not.
    result = await sandbox.run(
        f"mkdir -p -- {folder} && new=$(mktemp -p {folder}) || exit\n"
        f'cat >"$new" && chmod {755 if executable else 644} -- "$new" '
        f'&& mv -fT -- "$new" {shlex.quote(path)} || {{ rm -f -- "$new"; exit 1; }}',
        stdin=data,
        timeout=60,
    )
    _check(result, f"cannot write {path}")


async def download(sandbox: Sandbox, path: str, *, max_bytes: int = DEFAULT_MAX_BYTES) -> bytes:
    """The regular file at `path`. Raises `OSError` if there is none, or it is too large."""
    quoted = shlex.quote(path)
    result = await sandbox.run(
        f"[ -f {quoted} ] || {{ echo 'no regular file has that name' >&2; exit 1; }}\n"
        f"exec head -c {max_bytes + 1} <{quoted}",
        timeout=60,
        max_bytes=max_bytes,
    )
    if result.truncated:
        raise OSError(f"cannot read {path}: it is larger than {max_bytes:,} bytes")
    _check(result, f"cannot read {path}")
    return result.stdout


def _check(result: Result, failure: str) -> None:
    if result.exit_code:
        raise OSError(f"{failure}: {result.stderr[-300:].decode(errors='replace').strip()}")
