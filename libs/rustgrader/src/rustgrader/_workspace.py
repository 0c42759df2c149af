"""The agent's sandbox as the pipeline sees it: sources come out, results go in.

Nothing that happens here is trusted. At worst the agent spoils its own snapshot or results.
"""

import asyncio
import shlex

from envsandbox import WORKSPACE, Sandbox, upload
from rustgrader._results import RESULTS_FOLDER
from rustpolicy import MAX_ARCHIVE_BYTES, Policy, Sources, read_archive, snapshot_script

_SNAPSHOT_SECONDS = 120


class Workspace:
    def __init__(self, sandbox: Sandbox, policy: Policy) -> None:
        self._sandbox = sandbox
        self._policy = policy
        self._binary = f"{WORKSPACE}/bin/{policy.binary}"

    async def snapshot(self) -> tuple[Sources, bool]:
        """The sources, and whether the last graded binary is still there."""
        result = await self._sandbox.run(
            f"[ -x {shlex.quote(self._binary)} ]; printf $?\n"
            + snapshot_script(self._policy, WORKSPACE),
            timeout=_SNAPSHOT_SECONDS,
            max_bytes=MAX_ARCHIVE_BYTES + 2,
        )
        has_binary, archive = result.stdout[:1] == b"0", result.stdout[1:]
        if result.exit_code and len(archive) <= MAX_ARCHIVE_BYTES:
            cause = result.stderr[:300].decode(errors="replace").strip()
            return Sources.unreadable(cause or f"tar ended with status {result.exit_code}"), False
        return await asyncio.to_thread(read_archive, archive, WORKSPACE), has_binary

    async def deliver(self, table: bytes, binary: bytes | None) -> list[str]:
        """Returns a warning for each file that could not be written."""
        uploads = [self._replace_results(table)]
        if binary is not None:
            uploads.append(upload(self._sandbox, self._binary, binary, executable=True))
        outcomes = await asyncio.gather(*uploads, return_exceptions=True)
        return [f"The score stands, but: {error}" for error in outcomes if error is not None]

    async def _replace_results(self, table: bytes) -> None:
        await self._sandbox.run(f"cd {RESULTS_FOLDER} && mv -fT last.tsv prev.tsv", timeout=60)
        await upload(self._sandbox, f"{RESULTS_FOLDER}/last.tsv", table)
