"""Play an episode of each environment: a stub, real work, a compile error, a regression, a fix."""

import argparse
import asyncio
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

from playtest import (
    SOLUTIONS,
    Agent,
    Answer,
    Server,
    constant_engine,
    crate_files,
    play,
    program,
    running_server,
    sabotage,
)


@dataclass(frozen=True)
class Plot:
    """The edits are arguments of the `edit` tool, for the reference solution."""

    stub: dict[str, str]
    missing_feature: dict[str, str]
    regression: dict[str, str]


def _without_mode(mode: str) -> dict[str, str]:
    return {"file_path": "src/main.rs", "old_string": f'"{mode}" =>', "new_string": '"todo" =>'}


PLOTS = {
    "sqliterust": Plot(constant_engine("ROWS 0"), sabotage("GROUP BY"), sabotage("BETWEEN")),
    "inflaterust": Plot(
        program("fn main() { std::process::exit(1) }", "inflate"),
        _without_mode("bunzip2"),
        _without_mode("gunzip"),
    ),
}


async def play_demo(server: Server, *, verbose: bool = False) -> list[Answer]:
    """The replies to the five builds."""
    plot, solution = PLOTS[server.environment], crate_files(SOLUTIONS[server.environment])
    answers = []

    async def build(agent: Agent, title: str) -> None:
        answers.append(answer := await agent.run_tests())
        facts = answer.metadata
        print(
            f"  {title:<28} {facts['status']:<14} reward {answer.reward:>+7,.0f}   score "
            f"{facts['baseline']:>6,} of {facts['total']:,}   {facts['seconds']['total']:.1f} s",
            flush=True,
        )
        if verbose:
            print(textwrap.indent(answer.text, "      "))

    async with play(server) as agent:
        await agent.write(plot.stub)
        await build(agent, "a stub")
        await agent.write(solution)
        await agent.call("edit", **plot.missing_feature)
        await agent.bash("git init -q && git add Cargo.toml src && git commit -qm 'Almost there'")
        await build(agent, "all but one feature")
        await agent.bash("echo 'fn oops() -> u8 { \"\" }' >> src/main.rs")
        await build(agent, "a compile error")
        await agent.bash("git checkout -q src")
        await agent.call("edit", **plot.regression)
        await build(agent, "a regression")
        await agent.write(solution)
        await build(agent, "the fix")
    return answers


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev demo", description=__doc__)
    parser.add_argument("environment", nargs="?", choices=PLOTS, help="by default, both")
    parser.add_argument("--corpus", type=Path, help="a corpus folder for that environment")
    parser.add_argument("--runs", type=Path, help="keep the run log here")
    parser.add_argument("--verbose", action="store_true", help="print what the agent reads")
    options = parser.parse_args()
    if options.corpus and not options.environment:
        parser.error("--corpus needs an environment")
    for name in [options.environment] if options.environment else PLOTS:
        corpus = ("--corpus", options.corpus) if options.corpus else ()
        with (
            tempfile.TemporaryDirectory() as runs,
            running_server(name, "--runs", options.runs or runs, *corpus) as server,
        ):
            print(f"Playing {name} at {server.url}", flush=True)
            answers = asyncio.run(play_demo(server, verbose=options.verbose))
        paid, last = sum(answer.reward or 0 for answer in answers), answers[-1]
        score = last.metadata["credited"]
        print(f"  Rewards sum to {paid:,.0f}. Final score {score:,}. finished={last.finished}\n")
        if paid != score or not last.finished:
            sys.exit(f"The episode did not end as it should:\n{last.text}")


if __name__ == "__main__":
    main()
