"""Fill the templates, and write the page."""

import base64
import hashlib
import zlib
from importlib import resources
from pathlib import Path

import jinja2

from envserver.report import _plot as plot
from envserver.report import _text as text
from envserver.report import _timing as timing
from envserver.report._cohort import gather, share
from rustgrader import RunLogError, read_runs

_PLAIN_CHARACTERS = 1 << 19


def write_report(runs: Path, out: Path) -> None:
    """Write the page for every log under the folder `runs`. Raises `RunLogError`."""
    if out.suffix.lower() == ".jsonl":
        raise RunLogError(f"{out} is named like a run log: give the page a name ending in .html")
    cohorts = gather(read_runs(runs))
    if not cohorts:
        raise RunLogError(f"no builds are logged under {runs}: name the folder that `serve` prints")
    template = _templates().get_template("page.html")
    page = template.render(
        cohorts=cohorts, style=_asset("style.css"), script=_asset("script.js"), pack=_Packer()
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(page.encode())


class _Packer:
    """Compresses the episodes that are past the page's allowance of plain markup.

    The script unpacks one when it is opened, so a huge log loads quickly and loses no evidence.
    """

    def __init__(self) -> None:
        self._room = _PLAIN_CHARACTERS

    def __call__(self, markup: str) -> str | None:
        if len(markup) <= self._room:
            self._room -= len(markup)
            return None
        return base64.b64encode(zlib.compress(markup.encode())).decode()


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("envserver.report"),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(plot=plot, timing=timing)
    templates.filters.update(
        n="{:,}".format,
        of=share,
        percent=text.percent,
        duration=text.duration,
        ranges=text.ranges,
        visible=text.visible,
        headline=text.headline,
        csp_hash=_csp_hash,
    )
    return templates


def _asset(name: str) -> str:
    return (resources.files("envserver.report") / "templates" / name).read_text(encoding="utf-8")


def _csp_hash(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
