"""Conformance: what `run`, `upload` and `download` promise, on every backend."""

import asyncio
import hashlib
import random
import signal

import pytest
import pytest_asyncio

from envsandbox import Result, download, upload

pytestmark = pytest.mark.asyncio(loop_scope="module")

EVERY_BYTE = bytes(range(256)) + b"\r\n\x1b[0m \t\n\n"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def sandbox(backend):
    async with backend.started(env={"GIVEN": "it's $HOME\n"}) as sandbox:
        yield sandbox


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("echo out; echo err >&2; exit 3", Result(3, b"out\n", b"err\n")),
        ("", Result(0, b"", b"")),
        ("exit 124", Result(124, b"", b"")),
        ("printf a; printf b >/dev/stdout; kill -KILL $$", Result(137, b"ab", b"")),
        ('printf %s "$PWD $# $GIVEN" é', Result(0, "/workspace 0 it's $HOME\né".encode(), b"")),
        ("yes | head -n1; cat; kill -INT $$", Result(130, b"y\n", b"")),
    ],
    ids=["streams", "empty", "not-a-time-out", "killed", "quoting", "signals"],
)
async def test_result(sandbox, command, expected):
    assert await sandbox.run(command) == expected


async def test_signals_work_under_an_owner_that_ignores_them(bubblewrap):
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        async with bubblewrap.started() as sandbox:
            assert (await sandbox.run("kill -INT $$")).exit_code == 130
    finally:
        signal.signal(signal.SIGINT, handler)


async def test_syntax_error_is_a_failed_command(sandbox):
    result = await sandbox.run("echo 'unclosed")
    assert result.exit_code == 2
    assert b"unexpected EOF" in result.stderr


async def test_bytes_are_exact(sandbox):
    assert await sandbox.run("tee /dev/stderr", stdin=EVERY_BYTE) == Result(
        0, EVERY_BYTE, EVERY_BYTE
    )


async def test_50_mb_round_trip(sandbox):
    data = random.Random(0).randbytes(50 << 20)
    await upload(sandbox, "/tmp/large", data)
    returned = await download(sandbox, "/tmp/large", max_bytes=len(data))
    assert hashlib.md5(returned).digest() == hashlib.md5(data).digest()


async def test_huge_command(sandbox):
    result = await sandbox.run(f"wc -c <<'END'\n{'x' * 2_000_000}\nEND")
    assert result.stdout == b"2000001\n"


async def test_unread_input_is_dropped_and_not_kept(sandbox):
    assert (await sandbox.run("true", stdin=b"held-out case\n" * 100_000)).exit_code == 0
    await sandbox.run("cat", stdin=b"held-out case\n")
    found = await sandbox.run("grep -rls -D skip 'held-ou[t]' /tmp /workspace /run /dev/shm")
    assert found.stdout == b""


async def test_odd_path(sandbox):
    path = '/workspace/-a b/it\'s "$(touch pwned)"\né*'
    await upload(sandbox, path, b"#!/bin/sh\necho ran", executable=True)
    assert await download(sandbox, path) == b"#!/bin/sh\necho ran"
    assert (await sandbox.run("./-a*/*; test ! -e pwned")) == Result(0, b"ran\n", b"")


async def test_files_that_cannot_be_moved(sandbox):
    await sandbox.run("mkfifo /tmp/fifo; echo 12345 >/tmp/six")
    with pytest.raises(OSError, match="no regular file"):
        await download(sandbox, "/tmp/fifo")
    with pytest.raises(OSError, match="larger than 5 bytes"):
        await download(sandbox, "/tmp/six", max_bytes=5)
    with pytest.raises(OSError, match="cannot write"):
        await upload(sandbox, "/tmp/six/below", b"")


async def test_output_is_capped_and_says_so(sandbox):
    assert await sandbox.run("printf %1024s", max_bytes=1024) == Result(0, b" " * 1024, b"")
    over = await sandbox.run("printf %1025s >&2", max_bytes=1024)
    assert over == Result(0, b"", b" " * 1024, truncated=True)
    flood = await sandbox.run("head -c 100M /dev/zero && echo survived >&2", max_bytes=1000)
    assert flood == Result(0, bytes(1000), b"survived\n", truncated=True)


async def test_background_child_lives_on_and_does_not_hold_the_call(sandbox):
    child = "until [ -e go ]; do sleep 0.1; done; head -c 1M /dev/zero && touch wrote"
    started = await sandbox.run(f"({child}) & printf started", max_bytes=100)
    assert started == Result(0, b"started", b"")
    woken = await sandbox.run("touch go; until [ -e wrote ]; do sleep 0.1; done", timeout=30)
    assert woken.exit_code == 0


async def test_time_out_keeps_output_and_kills_only_its_children(sandbox, marker):
    await sandbox.run(f"{marker.sleep} &")
    children = f"trap '' TERM; ({marker.sleep} &); set -m; {marker.sleep} & {marker.sleep}"
    result = await sandbox.run(f"echo before; {children}", timeout=2)
    assert (result.exit_code, result.timed_out, result.stdout) == (124, True, b"before\n")
    assert await marker.count(sandbox) == 1


async def test_endless_flood_times_out(sandbox):
    result = await sandbox.run("yes", timeout=1, max_bytes=4)
    assert result == Result(124, b"y\ny\n", b"", timed_out=True, truncated=True)


async def test_cancellation_kills_children(sandbox, marker, eventually):
    call = asyncio.create_task(sandbox.run(f"{marker.sleep} & {marker.sleep}"))

    async def both_run():
        return await marker.count(sandbox) == 2

    await eventually(both_run)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    assert await marker.count(sandbox) == 0


async def test_calls_overlap(sandbox):
    meet = "touch met{0}; until set -- met? && [ $# = 5 ]; do sleep 0.1; done; cat"
    calls = [sandbox.run(meet.format(n), stdin=b"%d" % n, timeout=60) for n in range(5)]
    assert [result.stdout for result in await asyncio.gather(*calls)] == [
        b"%d" % n for n in range(5)
    ]


async def test_orphans_are_reaped(sandbox):
    result = await sandbox.run(
        "orphan=$(sleep 0.1 >&- & echo $!); while [ -e /proc/$orphan ]; do sleep 0.1; done",
        timeout=20,
    )
    assert result.exit_code == 0


async def test_a_command_that_kills_every_process_leaves_a_working_sandbox(sandbox):
    assert (await sandbox.run("kill -KILL -1; kill -KILL $$")).exit_code != 0
    assert (await sandbox.run("echo alive")).stdout == b"alive\n"
