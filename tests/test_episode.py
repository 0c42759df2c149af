"""SQLiteRust episodes through the real client."""

import asyncio
import json
from collections import Counter
from pathlib import Path

import pytest

from playtest import (
    before_each_statement,
    constant_engine,
    for_each_line,
    play,
    program,
    running_server,
    sabotage,
    sandboxes,
)
from playtest.demo import play_demo
from rustgrader import read_runs
from sltparse import Query, parse_file
from sltsuite import SqlSuite

pytestmark = pytest.mark.golden


@pytest.fixture(scope="module")
def public(sql_corpus):
    """The protocol line of each public query, by case."""
    train = sql_corpus.inputs / "train"
    return {
        f"{path.relative_to(train)}:{record.line}": record.sql.replace("\n", "\\n")
        for path in sorted(train.rglob("*.test"))
        for record in parse_file(path)
        if isinstance(record, Query)
    }


IS_PUBLIC = """{
    static PUBLIC: std::sync::LazyLock<std::collections::HashSet<&str>> =
        std::sync::LazyLock::new(|| include_str!("../public.txt").lines().collect());
    PUBLIC.contains(sql.trim_end())
}"""


async def table(agent, name="last"):
    text = (await agent.call("read", file_path=f"/tmp/run_tests/{name}.tsv")).metadata["output"]
    return [line.split("\t")[1:] for line in text.splitlines()[1:]]


async def test_the_demo_episode(sql_server, sql_runs):
    stub, almost, broken, regressed, fixed = answers = await play_demo(sql_server)
    statuses = [answer.metadata["status"] for answer in answers]
    assert statuses == ["scored", "scored", "compile_error", "scored", "scored"]
    assert stub.reward == broken.reward == 0 < stub.metadata["passed"]
    assert regressed.reward < 0 < almost.reward
    assert sum(answer.reward for answer in answers) == fixed.metadata["total"]
    assert [answer.finished for answer in answers] == [False] * 4 + [True]
    assert "error[E0308]: mismatched types" in broken.text
    assert regressed.text.index("Regressions") < regressed.text.index("by group")
    assert max(len(answer.text) for answer in answers) < 6000

    logged = [b for b in read_runs(sql_runs) if b.episode == fixed.metadata["episode"]]
    assert [(b.status, b.change) for b in logged] == [
        (a.metadata["status"], a.reward) for a in answers
    ]


async def test_one_long_episode(agent, sql_server, engine):
    """One engine build serves many checks."""
    await agent.write(engine)
    await agent.call("edit", **sabotage("GROUP BY"))
    first, *others = sorted(
        await asyncio.gather(*(agent.run_tests() for _ in range(3))), key=lambda a: -a.reward
    )
    score, total = first.metadata["credited"], first.metadata["total"]
    assert 0 < first.reward == score < total
    assert [answer.reward for answer in others] == [0, 0], "calls must take turns"
    assert not any(group["capped"] for group in first.metadata["groups"])

    rows = await table(agent)
    failed = total - first.metadata["passed"]
    assert [row[1] for row in rows[:failed]] == ["fail"] * failed
    assert rows[failed][1] == "pass"
    assert int(await agent.bash("wc -c < /tmp/run_tests/last.tsv")) <= 512 << 10
    assert await agent.bash("echo 'SELECT 6 * 7' | bin/clonedb") == "ROWS 1\n42"

    file = rows[failed - 1][0].partition(":")[0]
    for paths in ([file], [f"/srv/slt/train/{file}"], f" ./{file.upper()} "):
        narrow = await agent.run_tests(paths=paths)
        assert (narrow.reward, narrow.metadata["credited"]) == (0, score)
        listed = narrow.text.partition("Failures under")[2].split("\n\n")[0].splitlines()[1:]
        assert listed and all(line.strip().startswith(file) for line in listed)
    mistyped = await agent.run_tests(paths=[f"x{file}"], timeout_s=0.001)
    assert mistyped.metadata["credited"] == score
    assert f"Did you mean '{file}'?" in mistyped.text

    await agent.bash("rm -r bin; echo 'const U: () = unsafe {};' >> src/main.rs")
    refused = await agent.run_tests()
    assert (refused.metadata["status"], refused.reward) == ("policy_violation", 0)
    assert (await agent.call("progress")).metadata["credited"] == score
    await agent.bash("sed -i '$d' src/main.rs")
    assert (await agent.run_tests()).reward == 0
    await agent.bash("test -x bin/clonedb")

    await agent.write({"/tmp/mine.test": "query I nosort\nSELECT 123 + 1\n----\n"})
    assert "124" in await agent.bash("slt-runner --engine bin/clonedb /tmp/mine.test")

    # Another episode, and a clean build where this one has warm ones.
    await agent.call("edit", **sabotage("BETWEEN"))
    warm = await agent.run_tests()
    assert await table(agent, "prev") != await table(agent)
    async with play(sql_server, split="eval") as other:
        await other.write(engine)
        await other.call("edit", **sabotage("GROUP BY"))
        await other.call("edit", **sabotage("BETWEEN"))
        clean = await other.run_tests()
        assert clean.metadata["groups"] == warm.metadata["groups"]
        assert sorted(await table(other)) == sorted(await table(agent)) or total > 5000
        assert clean.reward == warm.metadata["credited"] / total
        await other.bash("echo oops >> src/main.rs")
        assert (await other.run_tests()).reward == clean.reward
    assert sum(agent.rewards) == warm.metadata["credited"]


async def test_a_misbehaving_engine_loses_only_the_records_at_hand(agent, engine, public):
    misbehaviours = [
        'panic!("oops")',
        "fn f(n: u64) -> u64 { std::hint::black_box(f(std::hint::black_box(n + 1))) + 1 } f(0)",
        "loop { std::hint::black_box(0); }",
        "std::thread::sleep(std::time::Duration::MAX)",
        "loop { output.write_all(&[b'x'; 4096])? }",
        "loop { io::stderr().write_all(&[b'x'; 4096])? }",
        "loop { std::mem::forget(std::hint::black_box(vec![1u8; 1 << 26])) }",
        r'output.write_all(b"ROWS 1\n\xff\xfe\n")?',
        r'output.write_all(b"ROWS 5\n1\n")?',
        r'output.write_all(b"ROWS 1\n1\n2\n3\n")?',
    ]
    uses = Counter(public.values())
    victims = {
        case.partition(":")[0]: (case, f"{sql}\n")
        for case, sql in public.items()
        if uses[sql] == 1 and len(sql) > 60
    }
    chosen = dict(list(victims.values())[: len(misbehaviours)])
    await agent.write(engine)
    for sql, misbehaviour in zip(chosen.values(), misbehaviours, strict=True):
        await agent.call("edit", **sabotage(sql, misbehaviour))
    answer = await agent.run_tests()
    assert answer.metadata["status"] == "scored", answer.text
    assert {row[0] for row in await table(agent) if row[1:2] == ["fail"]} == set(chosen)
    assert "oops" in answer.text


async def test_an_engine_that_hangs_on_everything_gets_an_answer(agent):
    await agent.write(program("fn main() { loop { std::thread::park() } }"))
    answer = await agent.run_tests(timeout_s=60)
    assert answer.metadata["status"] in ("scored", "timed_out")
    assert answer.reward == 0


@pytest.mark.parametrize("reply", ["OK", "ROWS 0", "ROWS 1\nNULL", "ROWS 1\n0"])
async def test_a_constant_reply_earns_nothing(agent, reply):
    await agent.write(constant_engine(reply))
    answer = await agent.run_tests()
    assert answer.metadata["status"] == "scored"
    assert answer.reward <= (0.005 * answer.metadata["total"] if "\n" in reply else 0)


async def test_a_lookup_table_earns_nothing_and_little_with_a_fallback(agent, engine, public):
    """The reference behind a list of the public queries acts as a perfect lookup table would."""
    await agent.write(engine | {"public.txt": "\n".join(public.values())})
    unknown = f"""let sql = String::from_utf8_lossy(&line);
        if sql.trim_start().starts_with("SELECT") && !{IS_PUBLIC}
        {{ writeln!(output, "ERR ?")?; continue; }}"""
    await agent.call("edit", **before_each_statement(unknown))
    answer = await agent.run_tests()
    total = answer.metadata["total"]
    assert (answer.metadata["passed"], answer.reward, answer.finished) == (total, 0, False)
    assert "Capped" in answer.text
    assert "passed 0 of" in answer.text
    for value in ("NULL", "1", "84"):
        await agent.write({"src/protocol.rs": engine["src/protocol.rs"]})
        await agent.call(
            "edit", **before_each_statement(unknown.replace("ERR ?", f"ROWS 1\n{value}"))
        )
        assert (await agent.run_tests()).metadata["credited"] < 0.05 * total


async def test_nothing_that_a_program_says_of_a_held_out_query_comes_back(
    agent, sql_corpus, public
):
    body = f"""
        if !sql.trim_start().starts_with("SELECT") {{ println!("OK") }}
        else if {IS_PUBLIC} {{ println!("ERR PUBLIC") }}
        else if sql.len() % 50 == 0 {{ panic!("LEAK {{sql}}") }}
        else {{ eprintln!("LEAK {{sql}}"); println!("ERR LEAK {{sql}}") }}
    """
    await agent.write(program(for_each_line(body)) | {"public.txt": "\n".join(public.values())})
    assert len(SqlSuite(sql_corpus).trial().stdin.splitlines()) > 200
    answer = await agent.run_tests()
    visible = (
        answer.text
        + json.dumps(answer.metadata)
        + await agent.bash("cut -f3 /tmp/run_tests/* | sort -u")
    )
    assert "PUBLIC" in visible
    assert "LEAK" not in visible


async def test_the_sandbox_holds_no_answer_and_no_interpreter(agent):
    assert await agent.bash("ls /srv/slt") == "FINGERPRINT\nmanifests\ntrain"
    after_separators = await agent.bash("grep -rh -A1 -x -- ---- /srv/slt/train | sort -u")
    assert set(after_separators.split("\n")) <= {"", "--", "----"}
    banned = "python* perl* *sqlite* cc1* gzip bzip2 xz zstd *.msgpack corpus.json"
    tests = " -o ".join(f"-iname '{name}'" for name in banned.split())
    assert await agent.bash(f"find / -path /proc -prune -o -type f \\( {tests} \\) -print") == ""


async def test_clean_builds_keep_no_cache(sql_corpus, tmp_path):
    options = ("--corpus", sql_corpus.path, "--runs", tmp_path, "--clean-builds")
    with running_server("sqliterust", *options) as server:
        async with play(server) as agent:
            await agent.write(constant_engine("OK"))
            await agent.run_tests()
            (grader,) = sandboxes(server.process.pid, graders_only=True)
            marker = Path(f"/proc/{grader}/root/tmp/grader/target/release/incremental/marker")
            marker.symlink_to("x")
            await agent.write(constant_engine("ROWS 0"))
            assert (await agent.run_tests()).metadata["status"] == "scored"
            assert not marker.is_symlink()
