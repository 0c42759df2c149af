"""A JSONRust server, a scripted model, and a listener that catches any other traffic."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import playtest

EXAMPLES = playtest.ROOT / "examples"


@pytest.fixture(scope="session")
def documented():
    """Finds the one shell command on a page that starts with some words."""

    def find(page, start):
        text = (playtest.ROOT / "docs" / page).read_text().replace("\\\n", "")
        [command] = re.findall(rf"^{re.escape(start)}.*", text, re.MULTILINE)
        return shlex.split(command)

    return find


@pytest.fixture(scope="session")
def json_folder(tmp_path_factory):
    """A copy of the example, away from the checkout."""
    return shutil.copytree(EXAMPLES / "jsonrust", tmp_path_factory.mktemp("example") / "jsonrust")


@pytest.fixture(scope="session")
def json_server(json_folder, documented):
    """Started as its page says. TEST_JSONRUST_PYTHON may name a Python that has only wheels."""
    _, *arguments = documented("new-environment.md", "python jsonrust.py")
    command = [os.environ.get("TEST_JSONRUST_PYTHON", sys.executable), *arguments, "--port=0"]
    with subprocess.Popen(command, cwd=json_folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            greeting = process.stdout.readline()
            assert greeting.startswith("Serving at http://127.0.0.1:")
            threading.Thread(target=process.stdout.read, daemon=True).start()
            yield playtest.Server("jsonrust", greeting.split()[-1], process)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def validator():
    solution = EXAMPLES / "jsonrust/solution"
    return {name: (solution / name).read_text() for name in ("Cargo.toml", "src/main.rs")}


@pytest.fixture(scope="session")
def partial_validator(validator):
    """Right on scalars only: it takes no list or object to be valid."""
    source = validator["src/main.rs"].replace("b']', value", "0, value")
    return validator | {"src/main.rs": source.replace("b'}', member", "0, member")}


class ScriptedModel(BaseHTTPRequestHandler):
    """Chat completions. Each turn of the script is a list of tool names and arguments."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        turn = self.server.script.pop(0) if self.server.script else []
        calls = [
            {
                "id": f"call-{len(self.server.requests)}-{number}",
                "type": "function",
                "function": {
                    "name": name,
                    "arguments": given if isinstance(given, str) else json.dumps(given),
                },
            }
            for number, (name, given) in enumerate(turn)
        ]
        message = {"role": "assistant", "content": "Working." if calls else "I stop here."}
        choice = {
            "index": 0,
            "finish_reason": "tool_calls" if calls else "stop",
            "message": message | ({"tool_calls": calls} if calls else {}),
        }
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        about = {"id": "scripted", "object": "chat.completion", "created": 0, "model": "scripted"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(about | {"choices": [choice], "usage": usage}).encode())


@pytest.fixture
def model():
    """Fill its `script`, and read its `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel) as server:
        server.script, server.requests = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run_client(tmp_path):
    """Runs Python in a copy of `examples/`. Fails if it tries to reach anything but loopback."""
    shutil.copytree(EXAMPLES, tmp_path / "examples", ignore=shutil.ignore_patterns("target"))
    with socket.create_server(("127.0.0.1", 0)) as elsewhere:
        elsewhere.setblocking(False)
        url = f"http://127.0.0.1:{elsewhere.getsockname()[1]}"
        defaults = "http_proxy https_proxy OPENREWARD_API_URL OPENREWARD_SESSION_URL"
        variables = dict.fromkeys(defaults.split(), url) | {
            "HOME": str(tmp_path),
            "PATH": os.environ["PATH"],
            "no_proxy": "127.0.0.1",
            "OPENREWARD_DISABLE_UPDATE_CHECK": "1",
        }

        def run(*arguments, **more_variables):
            done = subprocess.run(
                [sys.executable, *arguments],
                cwd=tmp_path,
                env=variables | more_variables,
                capture_output=True,
                text=True,
                timeout=180,
            )
            with pytest.raises(BlockingIOError):
                elsewhere.accept()
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        yield run
