"""Open a corpus folder, and prove that its halves belong together."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

FORMAT = 1
MANIFEST_FILE = "corpus.json"
FINGERPRINT_FILE = "FINGERPRINT"
"""In the inputs half, so that a sandbox can be matched with the server's answers."""


class CorpusError(Exception):
    """A corpus cannot be built or used. The message is one line for the operator."""


@dataclass(frozen=True)
class Corpus:
    """A corpus whose files have been checked against its fingerprint."""

    path: Path
    environment: str
    fingerprint: str
    input_digests: Mapping[str, str]
    """The SHA-256 of each input file, by its path inside the inputs half."""
    about: Mapping[str, Any]
    """What the builder recorded, such as its source and seed."""

    @property
    def inputs(self) -> Path:
        """The half that sandboxes see. A server that uses sandbox images need not have it."""
        return self.path / "inputs"

    @property
    def answers(self) -> Path:
        """The half that stays on the server."""
        return self.path / "answers"

    @classmethod
    def open(cls, path: Path, environment: str | None = None) -> Self:
        """Read and check the corpus at `path`, which must be for `environment` if one is named."""
        path = path.resolve()
        manifest = _read_manifest(path)
        corpus = cls(
            path,
            manifest["environment"],
            manifest["fingerprint"],
            manifest["inputs"],
            manifest["about"],
        )
        if environment not in (None, corpus.environment):
            raise CorpusError(f"{path} is a corpus for {corpus.environment}, not {environment}")
        _compare(corpus.answers, manifest["answers"])
        if corpus.inputs.exists():
            stamp = hashlib.sha256(f"{corpus.fingerprint}\n".encode()).hexdigest()
            _compare(corpus.inputs, {**corpus.input_digests, FINGERPRINT_FILE: stamp})
        return corpus


def digests(half: Path) -> dict[str, str]:
    found = {}
    for path in sorted(half.rglob("*")):
        if path.is_file():
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            found[path.relative_to(half).as_posix()] = digest
    return found


def fingerprint(manifest: Mapping[str, Any]) -> str:
    bound = [manifest[key] for key in ("environment", "about", "inputs", "answers")]
    return hashlib.sha256(json.dumps(bound, sort_keys=True).encode()).hexdigest()


def _read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((path / MANIFEST_FILE).read_bytes())
        if manifest["format"] != FORMAT:
            raise CorpusError(
                f"{path} has corpus format {manifest['format']}, and this release reads "
                f"format {FORMAT}: upgrade, or build the corpus again"
            )
        if manifest["fingerprint"] != fingerprint(manifest):
            raise ValueError("it does not match its fingerprint")
    except (FileNotFoundError, NotADirectoryError):
        raise CorpusError(f"{path} is not a corpus: it has no {MANIFEST_FILE}") from None
    except (KeyError, TypeError, ValueError) as error:
        raise CorpusError(
            f"{path / MANIFEST_FILE} is damaged ({error}): build the corpus again"
        ) from None
    return manifest


def _compare(half: Path, expected: Mapping[str, str]) -> None:
    found = digests(half)
    problems = [
        f"{name} {'was changed' if name in found else 'is missing'}"
        for name, digest in expected.items()
        if found.get(name) != digest
    ]
    if half.name == "inputs":
        # Sandboxes see this whole folder, so a stray file could be a leak.
        problems += [f"{name} does not belong there" for name in found if name not in expected]
    if problems:
        more = f", and {len(problems) - 3} more" if len(problems) > 3 else ""
        raise CorpusError(
            f"the halves of corpus {half.parent} do not match: in {half.name}/, "
            f"{', '.join(problems[:3])}{more}. Build the corpus again"
        )
