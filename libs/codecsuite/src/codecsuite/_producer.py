"""The process that draws fresh cases ahead of need. It sends a batch for each byte on stdin."""

import os
import sys
import traceback
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import msgspec

from codecsuite._draw import draw_fresh

_BATCHES_AHEAD = 3
_NICENESS = 5
"""A third of a build's share of a core. With less, busy agents starve the trials that wait."""


def _serve() -> None:
    os.nice(_NICENESS)
    # Drawing has its own thread, so that this one sees at once when the server is gone.
    pool = ThreadPoolExecutor(1)
    ahead = deque(pool.submit(draw_fresh) for _ in range(_BATCHES_AHEAD))
    while sys.stdin.buffer.read(1):
        batch = msgspec.msgpack.encode(ahead.popleft().result())
        sys.stdout.buffer.write(b"%d\n%b" % (len(batch), batch))
        sys.stdout.buffer.flush()
        ahead.append(pool.submit(draw_fresh))


if __name__ == "__main__":
    try:
        _serve()
    except BrokenPipeError:
        pass
    except Exception:
        traceback.print_exc()
    # A normal exit would wait for the batches that are still being drawn.
    os._exit(0)
