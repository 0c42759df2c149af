"""The third environment, played through the real client, and the pages that describe it."""

import ast
import re
import sys

import msgspec

import playtest
from envserver.report import write_report
from rustgrader import LoggedBuild, Status

SOURCE = (playtest.ROOT / "examples/jsonrust/jsonrust.py").read_text()
DOCS = playtest.ROOT / "docs"
STUB = 'fn main() { for _ in std::io::stdin().lines() { println!("VERDICT"); } }'
LOOKUP = """fn main() {
    let known: Vec<_> = include_str!("valid.txt").lines().collect();
    for line in std::io::stdin().lines() {
        println!("{}", if known.contains(&line.unwrap().as_str()) { "valid" } else { "invalid" });
    }
}"""


def is_json(line):
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except msgspec.DecodeError:
        return False
    return True


def first_cells(page, heading):
    """The code in the first column of the tables under a heading."""
    section = (DOCS / page).read_text().partition(f"## {heading}\n")[2].partition("\n## ")[0]
    cells = re.findall(r"^\|([^|]*)\|", section, re.MULTILINE)
    return set(re.findall(r"`([^`]+)`", "".join(cells)))


async def test_only_a_real_validator_earns(json_server, json_folder, validator, tmp_path):
    async with playtest.play(json_server) as agent:

        async def submit(main):
            await agent.write(validator | {"src/main.rs": main})
            return await agent.run_tests()

        for verdict in ("valid", "invalid"):
            stub = await submit(STUB.replace("VERDICT", verdict))
            assert (stub.metadata["status"], stub.metadata["passed"]) == ("scored", 0)

        inputs = (json_folder / "state/corpus/inputs").glob("*.txt")
        lines = {line for path in inputs for line in path.read_text().splitlines()}
        await agent.write({"src/valid.txt": "\n".join(filter(is_json, lines)) + "\n"})
        lookup = await submit(LOOKUP)
        assert (lookup.metadata["passed"], lookup.metadata["credited"]) == (60, 0)

        refused = await submit("fn main() { unsafe {} }")
        assert refused.metadata["status"] == "policy_violation"

        # Right answers, given only if the jail keeps it from the inputs.
        check = 'assert!(std::fs::File::open("/srv/json/flat-01.txt").is_err()); let mut out'
        assert await agent.bash("wc -l < /srv/json/flat-01.txt | tr -d '\\n'") == "64"
        real = await submit(validator["src/main.rs"].replace("let mut out", check))
        assert real.finished
        assert agent.rewards == [0, 0, 0, 0, 60]

    write_report(json_folder / "state/runs", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert real.metadata["episode"] in page
    assert "The cap took away 60" in page


async def test_the_documented_metadata_is_what_is_sent(json_server):
    async with playtest.play(json_server) as agent:
        metadata = (await agent.run_tests()).metadata
    assert first_cells("training.md", "The `run_tests` metadata") == set(metadata)
    assert first_cells("training.md", "Statuses") == set(Status)
    logged_only = set(LoggedBuild.__struct_fields__) - set(metadata)
    assert first_cells("report.md", "The run log") == logged_only


def test_it_is_short_and_imports_only_what_its_page_installs(documented):
    files = (playtest.ROOT / "examples/jsonrust").rglob("*.py")
    assert sum(len(path.read_text().splitlines()) for path in files) < 100
    imported = set(re.findall(r"^(?:from|import) (\S+)", SOURCE, re.MULTILINE))
    installed = re.findall(r"\w+", documented("new-environment.md", "pip install")[-1])
    assert imported - sys.stdlib_module_names <= set(installed)


def test_its_page_explains_each_function_and_no_other():
    functions = {node.name for node in ast.parse(SOURCE).body if isinstance(node, ast.FunctionDef)}
    assert first_cells("new-environment.md", "The parts") == functions


def test_its_page_quotes_only_code_that_it_has():
    page = (DOCS / "new-environment.md").read_text()
    parts = page.partition("## The parts\n")[2].partition("\n## ")[0]
    quoted = re.findall(r"`([^`]+)`", parts)
    assert quoted
    assert [code for code in quoted if code not in SOURCE] == []
