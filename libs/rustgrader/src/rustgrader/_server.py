"""The SDK's server, guarded and tuned for hundreds of episodes."""

import asyncio
import gc
import resource
import socket
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import uvicorn
from openreward.environments import Server
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from rustgrader._access import Access
from rustgrader._arena import Arena
from rustgrader._delivery import Delivery
from rustgrader._environment import RustEnvironment
from rustgrader._task import SetupError

_THREADS = 128


def create_app(arena: Arena, access: Access) -> ASGIApp:
    environment = RustEnvironment.for_arena(arena)
    app = Delivery(Server([environment]).app, environment.live)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (
            refusal := access.refusal(scope["path"], Headers(scope=scope))
        ):
            await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)
        elif scope.get("path", "").endswith("/required-secrets"):
            # A route of the hosted service, without which some clients do not start.
            secrets = ["api_key"] if arena.settings.sandbox == "openreward" else []
            await JSONResponse({"secrets": secrets})(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


def _announce(url: str) -> None:
    print(f"Serving at {url}", flush=True)


def serve(
    arena: Arena, access: Access | None = None, ready: Callable[[str], object] = _announce
) -> None:
    """Serve until SIGTERM or SIGINT, then end every episode. `ready` is given the URL."""
    access = access or Access()
    ipv6 = ":" in access.host
    try:
        listener = socket.create_server(
            (access.host, access.port),
            family=socket.AF_INET6 if ipv6 else socket.AF_INET,
            backlog=2048,
        )
    except (OSError, OverflowError) as error:
        raise SetupError(f"cannot listen on {access.host}, port {access.port}: {error}") from None
    # Accepted sockets inherit this. Without it, each streamed reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        create_app(arena, access),
        log_level="warning",
        ws="none",
        timeout_keep_alive=60,
        timeout_graceful_shutdown=1,
    )
    _tune_process()
    ready(f"http://{f'[{access.host}]' if ipv6 else access.host}:{listener.getsockname()[1]}")
    with listener, asyncio.Runner() as runner:
        runner.get_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        runner.run(uvicorn.Server(config).serve([listener]))


def _tune_process() -> None:
    # Each episode holds a few descriptors, and the usual soft limit is 1,024.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 1 << 16), most))
    # Scoring threads hand the GIL to the event loop sooner, and no collection walks the corpus.
    sys.setswitchinterval(0.001)
    gc.freeze()
