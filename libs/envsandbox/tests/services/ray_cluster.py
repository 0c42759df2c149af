"""A real Ray cluster on this machine, which talks to nothing but loopback.

It runs in a process of its own, this file as a script, which obeys lines on stdin.
"""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_dir

ENV = {
    # Ray's single-machine mode. Otherwise it finds its address by a route to a public one.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "disabled",
}


class RayCluster:
    """It starts with a head node."""

    def __init__(self, head_cpus):
        self._head_cpus = head_cpus
        self._resources = contextlib.ExitStack()

    def __enter__(self):
        home = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="ray"))
        # Usage reports are off, but Ray would still ask cloud metadata services where it is if
        # this file were missing, and report that reports are off. That goes to a deaf port.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        deaf = self._resources.enter_context(socket.socket())
        deaf.bind(("127.0.0.1", 0))
        private = {
            "HOME": home,
            "XDG_CACHE_HOME": user_cache_dir(),
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_REPORT_URL": f"http://127.0.0.1:{deaf.getsockname()[1]}",
        }
        self._process = self._resources.enter_context(
            subprocess.Popen(
                [sys.executable, __file__],
                env=os.environ | ENV | private,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        self.pid = self._process.pid
        self.env = ENV | {"RAY_ADDRESS": self.add_node(self._head_cpus), "RAY_TMPDIR": home}
        return self

    def __exit__(self, *_):
        self._resources.close()

    def add_node(self, cpus):
        return self._ask(f"add {cpus}")

    def kill_newest_node(self):
        self._ask("kill")

    def _ask(self, line):
        print(line, file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline().strip()
        assert answer, "the Ray cluster has ended"
        return answer


def _obey():
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    from ray.cluster_utils import Cluster

    cluster, nodes = Cluster(enable_token_auth=False), []
    for order, *cpus in map(str.split, sys.stdin):
        if order == "add":
            settings = {"num_cpus": int(*cpus), "memory": 32 << 30, "include_dashboard": False}
            nodes.append(cluster.add_node(node_ip_address="127.0.0.1", no_monitor=True, **settings))
        else:
            cluster.remove_node(nodes.pop(), allow_graceful=False)
        print(cluster.address, file=answers, flush=True)
    cluster.shutdown()


if __name__ == "__main__":
    _obey()
