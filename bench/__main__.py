"""Speed beside the peers, as ratios from one run. Use a machine that is doing nothing else."""

import argparse
import asyncio
import tempfile
from pathlib import Path

from bench import grading, latency, parsing, peer, sqlite, wide
from codecsuite import build_corpus
from corpusdir import Corpus

PARTS = ("grading", "inflate", "runner", "sqlite", "parsing", "latency", "wide")


def main() -> None:
    parser = argparse.ArgumentParser(prog="nox -s bench --", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a SQLiteRust corpus")
    parser.add_argument(
        "--source", type=Path, help="the unpacked upstream files, for parsing and wide"
    )
    parser.add_argument("--image", help="a local sandbox image, to compare with docker run")
    parser.add_argument(
        "--only", nargs="+", choices=PARTS, default=PARTS[:-1], help="by default, all but wide"
    )
    options = parser.parse_args()
    corpus = Corpus.open(options.corpus, "sqliterust")
    print("| What | Time | Against | Time | Ratio | Target |\n|---|---|---|---|---|---|")
    for part in options.only:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            scratch.chmod(0o755)  # The jail's user runs engines from here.
            match part:
                case "grading":
                    usual_way = peer.clean_build_then_peer(corpus, scratch)
                    asyncio.run(grading.graded_calls(corpus, scratch, usual_way))
                case "inflate":
                    asyncio.run(
                        grading.graded_calls(build_corpus(scratch / "corpus"), scratch, None)
                    )
                case "runner":
                    peer.runner_against_peer(corpus, scratch)
                case "sqlite":
                    sqlite.against_sqlite(corpus, scratch)
                case "latency":
                    asyncio.run(latency.latencies(corpus, scratch, options.image))
                case _ if not options.source:
                    print(f"({part} needs --source)")
                case "parsing":
                    parsing.parsing_and_building(options.source, scratch)
                case "wide":
                    wide.go_wide(corpus, options.source, scratch)


main()
