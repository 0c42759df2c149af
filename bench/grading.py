"""`run_tests` through the real client, with the reference solutions."""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.measure import awaited, faster, row
from bench.runs import run_reference
from corpusdir import Corpus
from playtest import SOLUTIONS, Agent, Answer, crate_files, play, running_server, sabotage
from playtest.demo import PLOTS

_FUNCTION = re.compile(r"^( *)(?:pub\S* )?fn [^;{]*\{\n(?:(?!\1\}).*\n)*", re.MULTILINE)
_EDITS = 10


def edits(files: dict[str, str]) -> Iterator[dict[str, str]]:
    """A new statement in the longest function of each of ten modules, spread over the crate."""
    modules = [
        path for path, text in files.items() if _FUNCTION.search(text) and path.endswith(".rs")
    ]
    for number in range(_EDITS):
        path = modules[number * len(modules) // _EDITS]
        code = files[path].partition("#[cfg(test)]")[0]
        longest = max((found[0] for found in _FUNCTION.finditer(code)), key=len)
        opening = longest[: longest.index("{\n") + 2]
        new = f"{opening}std::hint::black_box({number});\n"
        yield {"file_path": path, "old_string": opening, "new_string": new}


async def graded_calls(corpus: Corpus, scratch: Path, peer: float | None) -> None:
    name = corpus.environment
    ran = run_reference(corpus, scratch / "target")
    programs_share = ran.program_seconds / (ran.program_seconds + ran.runner_seconds)
    solution = crate_files(SOLUTIONS[name])
    with running_server(name, "--corpus", corpus.path, "--runs", scratch) as server:
        async with play(server) as agent:
            await agent.write(solution)
            # One small flaw, or the first build would end the episode.
            flaw = sabotage("total(") if name == "sqliterust" else PLOTS[name].missing_feature
            await agent.call("edit", **flaw)
            first, _ = await _scored(agent)
            calls = []
            for edit in edits(solution):
                if "error" in (await agent.call("edit", **edit)).metadata:
                    raise RuntimeError(f"could not edit {edit['file_path']}")
                calls.append(await _scored(agent))
            unchanged = median([(await _scored(agent))[0] for _ in range(10)])

    whole = median(wall for wall, _ in calls)
    phases = [answer.metadata["seconds"] for _, answer in calls]
    ours = median(
        wall - p["compiler"] - p["run"] * programs_share
        for (wall, _), p in zip(calls, phases, strict=True)
    )
    middles = ", ".join(f"{key} {median(p[key] for p in phases):.2f}" for key in phases[0])
    print(f"({name}: first call {first:.2f} s; the program has {programs_share:.0%} of a run)")
    print(f"(median seconds: {middles})")
    if peer:
        faster(
            "`run_tests` after a one-function edit",
            whole,
            "clean build, then the peer",
            peer,
            "2.5x faster",
        )
        faster("`run_tests`, sources unchanged", unchanged, "the same", peer, "100x faster")
    row(
        f"Neither compiler nor program, {name}",
        ours,
        "the whole call",
        whole,
        f"{ours / whole:.0%}",
        "under 15%",
    )


async def _scored(agent: Agent) -> tuple[float, Answer]:
    wall, answer = await awaited(agent.run_tests())
    if answer.metadata["status"] != "scored" or answer.finished:
        raise RuntimeError(answer.text)
    return wall, answer
