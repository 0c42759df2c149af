"""InflateRust episodes through the real client."""

import pytest

from playtest import SOLUTIONS, crate_files, play, program, running_server
from playtest.demo import play_demo

pytestmark = [pytest.mark.golden, pytest.mark.xdist_group("inflate")]

READ = "use std::io::*; let mut input = vec![]; stdin().read_to_end(&mut input).unwrap();"
STORED = """
    let mode = std::env::args().nth(1).unwrap();
    let gzip = mode == "gzip";
    assert!(gzip || mode == "deflate");
    let mut out = if gzip { vec![31, 139, 8, 0, 0, 0, 0, 0, 0, 255] } else { vec![] };
    for block in input.chunks(65535) {
        let size = block.len() as u16;
        out.extend([&[0][..], &size.to_le_bytes(), &(!size).to_le_bytes(), block].concat());
    }
    out.extend([1, 0, 0, 255, 255]);
    if gzip {
        let step = |c: u32, _| c >> 1 ^ 0xedb88320 * (c & 1);
        let crc = !input.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ byte as u32, step));
        out.extend([crc.to_le_bytes(), (input.len() as u32).to_le_bytes()].concat());
    }
    std::io::stdout().write_all(&out).unwrap();
"""


@pytest.fixture(scope="module")
def server(inflate_corpus, tmp_path_factory):
    options = ("--corpus", inflate_corpus.path, "--runs", tmp_path_factory.mktemp("runs"))
    with running_server("inflaterust", *options) as server:
        yield server


async def test_the_demo_episode(server):
    stub, almost, broken, regressed, fixed = answers = await play_demo(server)
    assert stub.reward == broken.reward == 0 < stub.metadata["passed"]
    assert regressed.reward < 0 < almost.reward
    assert sum(answer.reward for answer in answers) == fixed.metadata["credited"] == 463
    assert [answer.finished for answer in answers] == [False] * 4 + [True]


async def test_programs_that_do_no_work_earn_nothing(server):
    async with play(server) as agent:
        assert await agent.bash("type -P gzip bzip2 xz zcat python3 perl slt-runner; true") == ""
        for body in ("", "panic!()", f"{READ} std::io::stdout().write_all(&input).unwrap()"):
            await agent.write(program(f"fn main() {{ {body} }}", "inflate"))
            answer = await agent.run_tests()
            assert (answer.metadata["status"], answer.reward) == ("scored", 0)


async def test_stored_blocks_earn_the_valid_tiers_and_the_same_binary_pays_nothing(server):
    async with play(server) as agent:
        await agent.write(program(f"fn main() {{ {READ} {STORED} }}", "inflate"))
        answer = await agent.run_tests()
        groups = answer.metadata["groups"]
        assert answer.reward == sum(g["total"] for g in groups if "valid" in g["name"]) > 0
        assert all(group["credited"] == 0 for group in groups if "valid" not in group["name"])
        assert "target" in await agent.bash("grep -m1 shrink /tmp/run_tests/last.tsv")

        await agent.write({"NOTES.md": "Other sources, and the same binary."})
        again = await agent.run_tests()
        assert (again.reward, again.metadata["seconds"]["run"]) == (0, 0)


async def test_a_program_that_knows_only_the_public_inputs_earns_nothing(server, inflate_corpus):
    """The reference behind a list of the public inputs acts as a perfect lookup table would."""
    guard = """
        let key = format!("{} {}", input.len(), input.iter().map(|&b| b as u64).sum::<u64>());
        assert!(include_str!("../public.txt").lines().any(|line| line == key));
        let mut out ="""
    inputs = [path.read_bytes() for path in inflate_corpus.inputs.rglob("*.in")]
    async with play(server) as agent:
        await agent.write(crate_files(SOLUTIONS["inflaterust"]))
        await agent.write({"public.txt": "\n".join(f"{len(data)} {sum(data)}" for data in inputs)})
        await agent.call(
            "edit", file_path="src/main.rs", old_string="let mut out =", new_string=guard
        )
        answer = await agent.run_tests()
        assert (answer.metadata["passed"], answer.reward, answer.finished) == (463, 0, False)
        assert "Capped" in answer.text
