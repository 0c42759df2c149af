"""Read a built image, and name everything in it that must not be there."""

import hashlib
import re
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import PurePosixPath

from corpusdir import FINGERPRINT_FILE
from envsandbox import WORKSPACE
from release._programs import ROOT, ReleaseError, run
from rustgrader import Task

_NAMES = {
    "an interpreter": r"(lib)?(python|pypy|perl|ruby|node|lua|luajit|tcl|tclsh|php)[\d.]*(\.so.*)?",
    "SQLite": r".*sqlite.*",
    "a codec tool": r"[gb]?(un)?zip2?|b?zcat|(un)?(xz|zstd|pigz)|zopfli|7za?|busybox|libbz2\..*",
    "a C compiler": r"cc1(plus)?|clang[-\d]*|tcc",
    "a reference solution": r"clonedb|inflate|.*\.rs",
}
_SIGNATURES = {
    "an interpreter": (b"PYTHONHOME", b"PERL5LIB\0"),
    "SQLite": (b"SQLite format 3\0",),
    "a codec tool": (b"BZ2_bzDecompress", b"not in gzip format"),
}
"""For programs under another name."""
_BUNDLES_SQLITE = "/opt/rust/bin/cargo"
_SERVER_CHECKS = """
[ "$(id -u)" = 0 ] && echo "it runs as root"
for tool in cargo rustc cc; do command -v $tool >/dev/null && echo "it has $tool"; done
[ -e "$ENVSERVER_CORPUS/answers" ] || echo "it has no answers"
[ -e "$ENVSERVER_CORPUS/inputs" ] && echo "it has the inputs"
true
"""


def audit_sandbox(image: str, task: Task) -> list[str]:
    """Sandboxes get a corpus's inputs, exactly, and none of its answers or of the solutions."""
    corpus, mount = task.suite.corpus, task.suite.mount
    inputs = {f"{mount}/{path}": digest for path, digest in corpus.input_digests.items()}
    inputs[f"{mount}/{FINGERPRINT_FILE}"] = _digest(f"{corpus.fingerprint}\n".encode())
    secrets = {
        _digest(path.read_bytes()): kind
        for kind, paths in (
            ("an answer", corpus.answers.rglob("*")),
            ("a reference solution", ROOT.glob("solutions/*/src/**/*")),
        )
        for path in paths
        if path.is_file() and path.stat().st_size
    }
    findings = []
    for path, content in _files(image):
        digest = _digest(content)
        if inputs.get(path) == digest:
            del inputs[path]
        elif kind := secrets.get(digest) or _forbidden(path, content):
            findings.append(f"{path} is {kind}")
        elif path.startswith((f"{mount}/", f"{WORKSPACE}/")):
            findings.append(f"{path} is not one of the inputs")
    return findings + [f"{path} is missing" for path in inputs]


def audit_server(image: str) -> list[str]:
    shell = ("--rm", "--network=none", "--entrypoint=sh")
    return run("docker", "run", *shell, image, "-c", _SERVER_CHECKS).splitlines()


def _forbidden(path: str, content: bytes) -> str | None:
    for kind, pattern in _NAMES.items():
        if re.fullmatch(pattern, PurePosixPath(path).name, re.IGNORECASE):
            return kind
    if content.startswith(b"\x7fELF") and path != _BUNDLES_SQLITE:
        for kind, signatures in _SIGNATURES.items():
            if any(signature in content for signature in signatures):
                return kind
    return None


def _files(image: str) -> Iterator[tuple[str, bytes]]:
    """Everything but folders. A link has no content."""
    container = run("docker", "create", "--entrypoint=true", image)
    try:
        with subprocess.Popen(["docker", "export", container], stdout=subprocess.PIPE) as export:
            with tarfile.open(fileobj=export.stdout, mode="r|", bufsize=1 << 20) as tar:
                for member in tar:
                    file = tar.extractfile(member) if member.isfile() else None
                    if not member.isdir():
                        yield f"/{member.name}", file.read() if file else b""
            export.communicate()
        if export.returncode:
            raise ReleaseError(f"cannot read {image}")
    finally:
        run("docker", "rm", container)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
