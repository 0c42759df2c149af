"""The command line. Each command imports what it needs when it runs, so `--help` is instant."""

import signal
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer(
    help="Serve, grade and report on the SQLiteRust and InflateRust environments.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
corpus_app = typer.Typer(help="Build or check a corpus.")
app.add_typer(corpus_app, name="corpus")


class Env(StrEnum):
    sqliterust = "sqliterust"
    inflaterust = "inflaterust"


class Backend(StrEnum):
    bubblewrap = "bubblewrap"
    docker = "docker"
    openreward = "openreward"
    ray = "ray"


def _option(name: str, text: str, **settings: Any) -> Any:
    variable = f"ENVSERVER_{name.upper().replace('-', '_')}"
    return typer.Option(f"--{name}", help=text, envvar=variable, **settings)


EnvArgument = Annotated[
    Env, typer.Argument(metavar="ENV", help="sqliterust or inflaterust.", case_sensitive=False)
]
SandboxOption = Annotated[Backend, _option("sandbox", "Where code runs.", case_sensitive=False)]
ImageOption = Annotated[
    str | None, _option("image", "The sandbox image. Without one, this host's toolchain is used.")
]
BackendOptions = Annotated[
    list[str] | None,
    _option("sandbox-option", "A backend's setting, such as runtime=runsc.", metavar="NAME=VALUE"),
]
CorpusOption = Annotated[
    Path | None, _option("corpus", "A corpus folder. By default, the one that was built last.")
]


@app.command()
def serve(
    env: EnvArgument,
    host: Annotated[str, _option("host", "Any address but loopback needs a key.")] = "127.0.0.1",
    port: Annotated[int, _option("port", "0 picks a free one.", min=0, max=65535)] = 8080,
    sandbox: SandboxOption = Backend.bubblewrap,
    corpus: CorpusOption = None,
    runs: Annotated[Path | None, _option("runs", "The run log's folder.", file_okay=False)] = None,
    clean_builds: Annotated[bool, _option("clean-builds", "Keep no compiler cache.")] = False,
    builds: Annotated[int | None, _option("builds", "How many run at once.", min=1)] = None,
    image: ImageOption = None,
    sandbox_option: BackendOptions = None,
    api_key: Annotated[str | None, _option("api-key", "The key that clients must send.")] = None,
    behind_proxy: Annotated[
        bool, _option("behind-proxy", "Ask for no key, as a proxy in front checks them.")
    ] = False,
) -> None:
    """Serve one environment to OpenReward clients."""
    from envserver import commands
    from rustgrader import Access

    access = Access(host, port, api_key, behind_proxy)
    settings = commands.settings(sandbox, image, sandbox_option)
    commands.serve(
        env, corpus, settings, access, runs=runs, clean_builds=clean_builds, builds=builds
    )


@app.command()
def grade(
    env: EnvArgument,
    crate: Annotated[Path, typer.Argument(metavar="CRATE_DIR", exists=True, file_okay=False)],
    sandbox: SandboxOption = Backend.bubblewrap,
    corpus: CorpusOption = None,
    as_json: Annotated[bool, _option("json", "Print one JSON object.")] = False,
    image: ImageOption = None,
    sandbox_option: BackendOptions = None,
) -> None:
    """Grade a crate as run_tests would. Exits with 1 unless the build was scored."""
    from envserver import commands

    settings = commands.settings(sandbox, image, sandbox_option)
    raise typer.Exit(0 if commands.grade(env, crate, corpus, settings, as_json=as_json) else 1)


@corpus_app.command()
def build(
    env: EnvArgument,
    source: Annotated[
        str | None,
        _option("source", "A folder, an archive, a git URL or `starter`. By default, upstream."),
    ] = None,
    seed: Annotated[int, _option("seed", "Chooses the sample.")] = 0,
    out: Annotated[Path | None, _option("out", "By default, where `serve` looks.")] = None,
) -> None:
    """Build a corpus. The same source and seed give the same bytes."""
    from envserver import commands

    commands.build_corpus(env, source, seed, out)


@corpus_app.command()
def check(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Check that a corpus is whole and that its halves match."""
    from envserver import commands

    commands.check_corpus(folder)


@app.command()
def report(
    runs: Annotated[Path, typer.Argument(metavar="RUNS_DIR")],
    out: Annotated[Path, _option("out", "The page to write.", dir_okay=False)] = Path(
        "report.html"
    ),
) -> None:
    """Make one HTML page from a run log."""
    from envserver.report import write_report

    write_report(runs, out)
    print(out)


@app.command()
def doctor(
    sandbox: SandboxOption = Backend.bubblewrap,
    corpus: CorpusOption = None,
    image: ImageOption = None,
    sandbox_option: BackendOptions = None,
) -> None:
    """Check the toolchain, corpus, sandbox and jail, and say how to fix each failure."""
    from envserver import commands
    from envserver.doctor import examine

    raise typer.Exit(0 if examine(corpus, commands.settings(sandbox, image, sandbox_option)) else 1)


def main() -> None:
    # Unwind, so that a half-built corpus or a sandbox is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="envserver", standalone_mode=False))
    except typer.TyperException as error:
        _fail(f"{error.format_message()} (see --help)", 2)
    except Exception as error:
        from envserver.commands import MISTAKES

        if not isinstance(error, MISTAKES):
            raise
        _fail(str(error), 1)


def _fail(message: str, status: int) -> None:
    print(f"envserver: {' '.join(message.split())}", file=sys.stderr)
    sys.exit(status)
