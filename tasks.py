"""Releases: `invoke --list`. docs/deploy.md says more."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from invoke.context import Context
from invoke.exceptions import Exit
from invoke.tasks import task

import release as steps
from corpusdir import CorpusError


@task(
    auto_shortflags=False,
    help={
        "registry": "What goes before each image's name, as HOST/NAME.",
        "owner": "The OpenReward account that holds the environments.",
        "corpora": "A folder with a corpus for each environment. A missing one is built.",
        "python-image": "The server's base image.",
        "rust-image": "The image that the toolchain is copied from.",
        "push": "Push the images to the registry.",
    },
)
def release(
    context: Context,
    registry: str = "",
    owner: str = "",
    corpora: str = "dist/corpora",
    python_image: str = "",
    rust_image: str = "",
    push: bool = False,
) -> None:
    """Build the wheels and images, audit and play them, tag them and pin the tag."""
    bases = steps.Bases(python_image, rust_image)
    with _plain_errors():
        steps.release(registry=registry, owner=owner, corpora=Path(corpora), bases=bases, push=push)


@task(help={"part": "major, minor or patch.", "note": "The entry in its changelog."})
def bump(context: Context, package: str, part: str, note: str) -> None:
    """Raise one package's version, and add to its changelog."""
    with _plain_errors():
        print(f"{package} is now {steps.bump(package, part, note)}")


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (CorpusError, steps.ReleaseError) as error:
        raise Exit(f"invoke: {error}") from None
