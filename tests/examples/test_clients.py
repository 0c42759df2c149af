"""The example clients, run as docs/training.md says, against a real server and a scripted model."""

import json

import pytest

import playtest

BROKEN = {"src/main.rs": "fn main() { nonsense }"}


def submit(files):
    writes = [("write", {"file_path": path, "content": text}) for path, text in files.items()]
    return [*writes, ("run_tests", {})]


def replies(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


@pytest.fixture
def agent_loop(run_client, documented, json_server, model):
    _, *command = documented("training.md", "python examples/agent_loop.py")
    command[command.index("sqliterust")] = "jsonrust"
    urls = ("--url", json_server.url, "--model-url", model.url)
    return lambda *options: run_client(*command, *urls, *options).splitlines()


@pytest.fixture
def inspect_eval(run_client, documented, json_server, model, tmp_path):
    def run():
        _, *command = documented("training.md", "inspect eval")
        command += ["-T", "environment=jsonrust", "-T", f"url={json_server.url}"]
        command += ["--log-format=json", "--display=plain"]
        run_client("-m", "inspect_ai", *command, LOCAL_BASE_URL=model.url, LOCAL_API_KEY="none")
        [path] = (tmp_path / "logs").glob("*.json")
        log = json.loads(path.read_text())
        assert log["status"] == "success", log.get("error")
        return log["samples"][0]["scores"]["openreward_scorer"]

    return run


def test_the_documented_client_plays(run_client, json_server):
    page = (playtest.ROOT / "docs/training.md").read_text()
    code = page.partition("```python\n")[2].partition("```")[0]
    code = code.replace("http://127.0.0.1:8080", json_server.url).replace("sqliterust", "jsonrust")
    assert run_client("-c", code.replace("clonedb", "jsoncheck")).endswith("\n0.0 scored\n")


def test_the_loop_sums_rewards_and_stops_at_the_finish(
    agent_loop, model, validator, partial_validator
):
    model.script += [submit(partial_validator), submit(BROKEN), submit(validator), submit(BROKEN)]
    assert agent_loop() == ["run_tests: +20", "run_tests: +0", "run_tests: +40", "Score: 60"]
    first, _, last = model.requests
    assert "JSON validator" in first["messages"][0]["content"]
    tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in first["tools"]}
    assert "command" in tools["bash"]["properties"]
    assert tools["progress"]["type"] == "object"
    assert "compile_error" in replies(last)[-1]


def test_the_loop_tells_the_model_of_bad_calls_and_keeps_to_its_turns(agent_loop, model):
    mistakes = [("bash", '{"command": '), ("bash", "[]"), ("bash", {}), ("no_such_tool", {})]
    model.script += [mistakes, [("progress", "")], [("progress", {})], [("progress", {})]]
    assert agent_loop("--turns", "3") == ["Score: 0"]
    *refusals, progress = replies(model.requests[-1])
    assert [reply.startswith("Bad tool call") for reply in refusals] == [True] * len(mistakes)
    assert "0 of 60" in progress
    assert len(model.requests) == 3


def test_inspect_keeps_the_score_through_later_calls(inspect_eval, model, partial_validator):
    model.script += [submit(partial_validator), submit(BROKEN), [("bash", {"command": "ls"})]]
    score = inspect_eval()
    assert score["value"] == pytest.approx(1 / 3)
    assert not score["metadata"]["finished"]
    assert "Cargo.toml" in replies(model.requests[-1])[-1]


def test_inspect_stops_at_the_finish_and_survives_a_call_after_it(inspect_eval, model, validator):
    model.script += [[*submit(validator), ("bash", {"command": "ls"})], submit(BROKEN)]
    score = inspect_eval()
    assert (score["value"], score["metadata"]["finished"]) == (1, True)
    assert len(model.requests) == 1
