"""Every command and tool, on small and large corpora and workspaces."""

import asyncio
import sys
from pathlib import Path
from statistics import median

from bench.measure import awaited, resident, run, seconds, time_and_memory, timed
from corpusdir import Corpus
from playtest import SOLUTIONS, constant_engine, crate_files, play, running_server, sabotage

_ENVSERVER = (sys.executable, "-m", "envserver")
_BUILD = """import sys, pathlib, sltsuite
sltsuite.build_corpus(pathlib.Path(sys.argv[1]), source=sys.argv[2], queries=int(sys.argv[3]))"""
_TOOLS: dict[str, dict[str, object]] = {
    "bash": {"command": "true"},
    "read": {"file_path": "src/main.rs"},
    "write": {"file_path": "/tmp/note", "content": "x" * 10_000},
    "edit": {"file_path": "/tmp/note", "old_string": "x", "new_string": "x", "replace_all": True},
    "grep": {"pattern": "fn main"},
    "glob": {"pattern": "*.rs"},
    "ls": {},
    "progress": {},
    "run_tests": {},
}


def large_workspace() -> dict[str, str]:
    """The reference with one flaw to come, and generated modules that bring it to 100,000 lines."""
    files = crate_files(SOLUTIONS["sqliterust"])
    step = "let x = x.rotate_left({0} % 64) ^ {0};\n".format
    for module in range(190):
        functions = (
            f"pub fn f{n}(x: u64) -> u64 {{\n{''.join(map(step, range(n, n + 22)))}x\n}}\n"
            for n in range(module * 20, module * 20 + 20)
        )
        files[f"src/filler{module}.rs"] = "".join(functions)
        files["src/main.rs"] += f"mod filler{module};\n"
    return files


def go_wide(usual: Corpus, source: Path, scratch: Path) -> None:
    _show("`--help`", timed(lambda: run(*_ENVSERVER, "--help"), 5))
    corpora = {"usual": usual.path}
    for size, origin, queries in (("starter", "starter", 16_000), ("tenfold", source, 160_000)):
        corpora[size] = scratch / size
        _show(
            f"building {size}",
            *time_and_memory(sys.executable, "-c", _BUILD, corpora[size], origin, queries),
        )
    crates = {"tiny": constant_engine("ROWS 0"), "large": large_workspace()}
    for name, files in crates.items():
        for path, text in files.items():
            (scratch / name / path).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name / path).write_text(text)
    for size in ("starter", "usual", "tenfold"):
        corpus = ("--corpus", corpora[size])
        _show(
            f"{size}: `corpus check`",
            *time_and_memory(*_ENVSERVER, "corpus", "check", corpora[size]),
        )
        _show(f"{size}: `doctor`", *time_and_memory(*_ENVSERVER, "doctor", *corpus))
        for name, files in crates.items():
            grade = (*_ENVSERVER, "grade", "sqliterust", scratch / name, *corpus)
            _show(f"{size}, {name}: `grade`", *time_and_memory(*grade))
            asyncio.run(_episode(f"{size}, {name}", files, (*corpus, "--runs", scratch / "runs")))
    report = (*_ENVSERVER, "report", scratch / "runs", "--out", scratch / "report.html")
    _show("`report` of those episodes", *time_and_memory(*report))


async def _episode(label: str, files: dict[str, str], options: tuple[object, ...]) -> None:
    with running_server("sqliterust", *options) as server:
        assert server.process is not None
        async with play(server) as agent:
            await agent.write(files)
            for flaw in ("GROUP BY", "BETWEEN"):
                if "src/protocol.rs" in files:
                    await agent.call("edit", **sabotage(flaw))
                else:
                    await agent.write(constant_engine(f"ERR {flaw}"))
                warm, _ = await awaited(agent.run_tests())
            _show(
                f"{label}: `run_tests` after an edit; the server",
                warm,
                resident(server.process.pid),
            )
            times = {
                tool: median([(await awaited(agent.call(tool, **arguments)))[0] for _ in range(5)])
                for tool, arguments in _TOOLS.items()
            }
            print(f"{label}:", ", ".join(f"{tool} {seconds(time)}" for tool, time in times.items()))


def _show(what: str, time: float, memory: int = 0) -> None:
    print(f"{what}: {seconds(time)}" + (f", {memory >> 20} MB" if memory else ""), flush=True)
