"""The agent's sandbox and tools, through the real client."""

import random

import pytest
from openreward.api.environments.types import Task

from playtest import constant_engine, play


async def test_the_tools_and_the_prompt(agent):
    tools = {tool.name for tool in await agent.session.list_tools()}
    nine = {"bash", "read", "write", "edit", "multi_edit", "glob", "grep", "ls", "todo_write"}
    assert tools == nine | {"run_tests", "progress"}
    (prompt,) = await agent.session.get_prompt()
    assert all(word in prompt.text for word in ("ROWS <n>", "held-out", "rusqlite", "last.tsv"))


async def test_every_file_tool(agent):
    await agent.write({"a b/it's.txt": "one\ntwo\n"})
    edits = [{"old_string": "one", "new_string": "$(three)"}]
    await agent.call("multi_edit", file_path="a b/it's.txt", edits=edits)
    assert "1\t$(three)" in (await agent.call("read", file_path="/workspace/a b/it's.txt")).text
    assert "it's.txt" in (await agent.call("glob", pattern="*.txt")).text
    assert "it's.txt:2:two" in (await agent.call("grep", pattern="two")).text
    assert "a b" in (await agent.call("ls")).text


async def test_a_megabyte_is_written_and_read_back_byte_for_byte(agent):
    pieces = [" ", "    ", "\t", "\u00a0", "\u2003", "\u3000", "é", "🦀", "fn", '"', "\\", "\n"]
    content = "x" + "".join(random.Random(1).choices(pieces, k=700_000)) + " " * 100_000 + "x\n"
    assert len(content.encode()) > 1 << 20
    await agent.write({"big": content})
    numbered = (await agent.call("read", file_path="big")).metadata["output"]
    assert "".join(f"{line.partition(chr(9))[2]}\n" for line in numbered.splitlines()) == content


async def test_the_agent_can_build_test_and_use_worktrees(agent):
    await agent.bash("cargo init -q --name clonedb && git add . && git commit -qm start")
    await agent.bash(
        "git worktree add -q /tmp/side && (sleep 0.2; echo late > /tmp/late) &\nsleep 0.1"
    )
    assert (
        await agent.bash("until [ -s /tmp/late ]; do sleep 0.1; done; cd /tmp/side; cargo run -q")
        == "Hello, world!"
    )
    assert "test result: ok" in await agent.bash("cargo test 2>&1")
    await agent.write(constant_engine("ROWS 1\n124") | {"/tmp/a.test": "query I\nSELECT 1\n----\n"})
    as_prompted = "cargo build --release && slt-runner --engine target/release/clonedb /tmp/a.test"
    assert "124" in await agent.bash(as_prompted)


async def test_no_tool_raises_at_what_the_agent_did(agent):
    for tool, arguments, expected in [
        ("bash", {"command": "kill -9 -1; kill -9 1; kill -9 $$"}, "exit 137"),
        ("bash", {"command": "sleep 60", "timeout": 0.2}, "time limit"),
        ("bash", {"command": "printf '\\377\\0'; if"}, "syntax error"),
        ("bash", {"command": "echo a\0b"}, "ab"),
        ("bash", {"command": "yes | head -c 50000000"}, "cut off"),
        ("bash", {"command": "mkfifo pipe; touch bin /tmp/run_tests"}, "exit 0"),
        ("read", {"file_path": "pipe"}, "no regular file"),
        ("read", {"file_path": "/dev/zero"}, "no regular file"),
        ("read", {"file_path": "/usr/bin/bash"}, "Error"),
        ("write", {"file_path": "/srv/slt/train/x", "content": ""}, "Read-only"),
        ("run_tests", {}, "'pipe' is not a regular file"),
        ("bash", {"command": "rm pipe; truncate -s 1G sparse"}, "exit 0"),
        ("run_tests", {"paths": ["\0", "/", ""]}, "more than 64 MB"),
        ("bash", {"command": "rm sparse; ln -s . loop"}, "exit 0"),
        ("run_tests", {"paths": None, "timeout_s": None}, "'loop' is a link"),
        ("bash", {"command": "rm loop"}, "exit 0"),
    ]:
        assert expected in (await agent.call(tool, **arguments)).text, (tool, arguments)
    await agent.write(constant_engine("OK"))
    answer = await agent.run_tests()
    assert answer.metadata["status"] == "scored"
    assert answer.text.count("The score stands, but") == 2


async def test_an_episode_sees_nothing_of_the_server_or_of_another(agent, sql_server):
    await agent.bash("echo mine > /tmp/note > note; sleep 600 &")
    async with play(sql_server) as other:
        assert await other.bash("ls -A /tmp /workspace") == "/tmp:\n\n/workspace:"
        assert "sleep" not in await other.bash("ps -e")
        seen = await other.bash("env; cat /proc/*/environ /proc/*/cmdline 2>&1; true")
        assert "only-the-server-knows" not in seen
        port = sql_server.url.rpartition(":")[2]
        refused = await other.call("bash", command=f"exec 3<>/dev/tcp/127.0.0.1/{port}")
        assert "Connection refused" in refused.text


async def test_a_task_spec_chooses_nothing(sql_server, sql_corpus):
    spec = {"id": "../..", "corpus": "/", "image": "x", "sandbox": "docker", "split": ["eval"]}
    task = Task(
        server_name="sqliterust", environment_name="sqliterust", task_spec=spec, namespace=None
    )
    async with play(sql_server, task=task) as agent:
        assert await agent.bash("cat /srv/slt/FINGERPRINT") == sql_corpus.fingerprint


@pytest.mark.parametrize(
    ("toolset", "tool", "arguments"),
    [
        (None, "bash", {"command": "pwd"}),
        ("claude-code", "todo_write", {"todos": [{"content": "/workspace", "status": "pending"}]}),
        ("codex", "bash", {"command": "pwd"}),
        ("gemini-cli", "run_shell_command", {"command": "pwd"}),
        ("hermes", "terminal", {"command": "pwd"}),
        ("openclaw", "exec", {"command": "pwd"}),
    ],
)
async def test_no_other_tool_erases_the_score(sql_server, toolset, tool, arguments):
    async with play(sql_server, split="eval", toolset=toolset) as agent:
        assert (await agent.run_tests()).reward == 0
        answer = await agent.call(tool, **arguments)
        assert "/workspace" in answer.text
        assert answer.reward is None
        assert (await agent.call("progress")).reward is None
