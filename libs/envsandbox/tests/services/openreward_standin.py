"""OpenReward's sandbox service on loopback, written from what the SDK's client sends and expects.

Commands run for real, in local sandboxes.
"""

import asyncio
import base64
import contextlib
import hashlib
import json
import shlex
import threading
import uuid

from aiohttp import web

import envsandbox

KEY = "a-key-for-the-stand-in"


class StandIn:
    """`make_sandbox` is given the settings that the client asked for."""

    def __init__(self, make_sandbox):
        self.key = KEY
        self.make_sandbox = make_sandbox
        self.sandboxes = {}
        self.requested = []
        self.repeat = None
        """Run each command twice: "after" the first has ended, or "during" it."""
        self.cut_at = None
        """Cut all output at this size, without saying so."""
        self.repeated = 0
        self._uploads = {}
        self._loop = asyncio.new_event_loop()

    def __enter__(self):
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._wait(self._listen())
        return self

    def __exit__(self, *_):
        self.lose_all()
        self._wait(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def env(self):
        """Points the SDK here, and nowhere else."""
        urls = ("OPENREWARD_URL", "OPENREWARD_API_URL", "OPENREWARD_SESSION_URL")
        return dict.fromkeys(urls, self.url) | {"OPENREWARD_DISABLE_UPDATE_CHECK": "1"}

    def lose_all(self):
        while self.sandboxes:
            self._wait(self.sandboxes.popitem()[1].stop())

    def _wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _listen(self):
        @web.middleware
        async def guard(request, handler):
            if request.headers.get("X-API-Key") != self.key:
                raise web.HTTPUnauthorized(text="unknown key")
            try:
                return await handler(request)
            except envsandbox.SandboxError:
                raise web.HTTPGone() from None

        app = web.Application(middlewares=[guard], client_max_size=4 << 20)
        for name in "create_sandbox ping delete_session run stat_file read_file write_file".split():  # noqa: SIM905
            app.router.add_post(f"/{name}", getattr(self, f"_{name}"))
        self._runner = web.AppRunner(app, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    def _sandbox(self, request):
        if sandbox := self.sandboxes.get(request.headers["X-Session-ID"]):
            return sandbox
        raise web.HTTPGone()

    async def _create_sandbox(self, request):
        self.requested.append(await request.json())
        sid = uuid.uuid4().hex
        sandbox = self.sandboxes[sid] = self.make_sandbox(self.requested[-1])

        async def start():
            await sandbox.start()
            return {"sid": sid}

        return await _stream(request, sid, start())

    async def _ping(self, request):
        self._sandbox(request)
        return web.Response()

    async def _delete_session(self, request):
        if sandbox := self.sandboxes.get(sid := request.headers["X-Session-ID"]):
            await sandbox.stop()
            self.sandboxes.pop(sid, None)
        return web.Response()

    async def _run(self, request):
        sandbox, asked = self._sandbox(request), await request.json()

        def once():
            return sandbox.run(
                f"cd /; exec 2>&1 {asked['shell']} -c {shlex.quote(asked['cmd'])}",
                timeout=asked["timeout_s"],
                max_bytes=min(asked["max_bytes"], self.cut_at or asked["max_bytes"]),
            )

        async def run():
            self.repeated += bool(self.repeat)
            if self.repeat == "after":
                await once()
            *_, result = await asyncio.gather(once(), *[once()] if self.repeat == "during" else [])
            return {
                "output": base64.b64encode(result.stdout).decode(),
                "return_code": result.exit_code,
                "timed_out": result.timed_out,
            }

        return await _stream(request, uuid.uuid4().hex, run())

    async def _on_file(self, request, script, stdin=b""):
        script = f"file={shlex.quote(request.query['path'])}; {script}"
        result = await self._sandbox(request).run(script, stdin=stdin)
        if result.exit_code:
            raise web.HTTPNotFound(text=result.stderr.decode(errors="replace"))
        return result.stdout

    async def _stat_file(self, request):
        return web.json_response({"size": int(await self._on_file(request, 'stat -c %s "$file"'))})

    async def _read_file(self, request):
        part = f"skip={int(request.query['offset'])} count={int(request.query['length'])}"
        script = f'dd if="$file" bs=1M iflag=skip_bytes,count_bytes {part}'
        return web.Response(body=await self._on_file(request, script))

    async def _write_file(self, request):
        path = request.query["path"]
        if "commit" not in request.query:
            offset = int(request.query["offset"])
            self._uploads.setdefault(path, bytearray())[offset:] = await request.read()
            return web.json_response({})
        data = bytes(self._uploads.pop(path))
        await self._on_file(request, 'mkdir -p "${file%/*}" && cat >"$file"', data)
        return web.json_response({"sha256": hashlib.sha256(data).hexdigest()})


async def _stream(request, task_id, work):
    """Server-sent events. The work goes on if the client leaves."""
    task = asyncio.create_task(work)
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    with contextlib.suppress(ConnectionError):
        await response.prepare(request)
        await response.write(f"event: task_id\ndata: {task_id}\n\n".encode())
        while not (await asyncio.wait([task], timeout=10))[0]:
            await response.write(b": heartbeat\n\n")
        if task.exception():
            await response.write(b"event: error\ndata: the pod is gone\n\n")
            return response
        text = json.dumps(task.result(), separators=(",", ":"))
        for start in range(0, len(text), 4096):
            await response.write(f"event: chunk\ndata: {text[start : start + 4096]}\n\n".encode())
        await response.write(b"event: end\ndata: \n\n")
    await asyncio.gather(task, return_exceptions=True)
    return response
