"""A whole check, as a series of scripts for the caller to run."""

import json
import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from rustpolicy import _scripts as scripts
from rustpolicy._evidence import files_read, judge_link_line, judge_symbols
from rustpolicy._layout import Layout
from rustpolicy._manifests import Package, dependencies, has_binary, judge_files, judge_package
from rustpolicy._policy import Policy, Rule, ToolError, Violation
from rustpolicy._scan import scan
from rustpolicy._sources import Sources

MAX_BINARY_BYTES = 128 << 20
_MAX_VIOLATIONS = 20
_MAX_DETAIL = 800
_CARGO_FAILED = 101
# A linker that writes through a memory map meets a full disk as SIGBUS, signal 7.
_MACHINE_FAILED = re.compile(
    r"SIGKILL: kill\)\s*\Z|No space left on device|ld terminated with signal [79]\b"
    r"|Resource temporarily unavailable \(os error"
)
_CACHE_MAY_BE_AT_FAULT = re.compile(r"internal compiler error|unexpectedly panicked|linking with")


class Step(NamedTuple):
    """A script to run with bash, and its standard input."""

    script: str
    stdin: bytes = b""
    is_cargo: bool = False
    """Whether its time is the compiler's."""


class _Output(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Outcome:
    """Exactly one of these is set."""

    binary: str | None = None
    """The path of a binary that may be run."""
    violations: tuple[Violation, ...] = ()
    errors: str | None = None
    """Why the crate does not compile."""


_T = TypeVar("_T")
_Steps = Generator[Step, _Output, _T]


class Check:
    """Builds and judges a crate without doing any I/O.

    Iterate over it, run each step, and `report` what it did. Then read `outcome`.
    """

    outcome: Outcome

    def __init__(
        self, policy: Policy, layout: Layout, sources: Sources, *, warm: bool = False
    ) -> None:
        """`warm` reuses the compiler cache that an earlier check left in `layout`."""
        self._policy = policy
        self._layout = layout
        self._sources = sources
        self._warm = warm
        self._reports: list[_Output] = []

    def __iter__(self) -> Iterator[Step]:
        """Raises `ToolError` if a step fails for a reason that is not the crate's."""
        steps = self._check()
        try:
            step = next(steps)
            while True:
                yield step
                step = steps.send(self._reports.pop())
        except StopIteration as end:
            self.outcome = end.value

    def report(self, exit_code: int, stdout: bytes, stderr: bytes) -> None:
        texts = (stream.decode(errors="replace") for stream in (stdout, stderr))
        self._reports.append(_Output(exit_code, *texts))

    def _check(self) -> _Steps[Outcome]:
        sources, layout, name = self._sources, self._layout, self._policy.binary
        if violations := [sources.refusal] if sources.refusal else list(judge_files(sources.files)):
            return _refuse(violations)
        if "Cargo.toml" not in sources.files:
            advice = f"Start with `cargo init --name {name}` there"
            return Outcome(errors=f"The workspace has no Cargo.toml at its top. {advice}.")
        yield from _must(scripts.unpack(layout), sources.archive())
        package = yield from self._find_package()
        if isinstance(package, Outcome):
            return package

        build = yield from _cargo(scripts.build(layout, package, name, warm=self._warm))
        if self._warm and build.exit_code and _CACHE_MAY_BE_AT_FAULT.search(build.stderr):
            build = yield from _cargo(scripts.build(layout, package, name, warm=False))
        if not build.exit_code:
            violations += yield from self._judge_binary(build)
        for line in filter(None, build.stdout.split("\n")):
            violations += judge_link_line(layout, line)
        violations[:0] = yield from self._judge_files_read(package, built=not build.exit_code)
        if violations:
            return _refuse(violations)
        return Outcome(errors=build.stderr) if build.exit_code else Outcome(layout.binary(name))

    def _find_package(self) -> _Steps[str | Outcome]:
        """Judge every package that cargo would load, and name the one with the binary."""
        layout, name = self._layout, self._policy.binary
        root = f"{layout.workspace}/Cargo.toml"
        pending, seen = [root], set()
        members: list[Package] = []
        while pending:
            if (manifest := pending.pop()) in seen:
                continue
            output = yield from _cargo(scripts.metadata(layout, manifest))
            if output.exit_code:
                return Outcome(errors=output.stderr)
            metadata = json.loads(output.stdout)
            packages = [p for p in metadata["packages"] if manifest in (root, p["manifest_path"])]
            member = manifest == root
            violations = [
                v for p in packages for v in judge_package(self._policy, layout, p, member=member)
            ]
            if member:
                members = packages
                if metadata["workspace_root"] != layout.workspace:
                    detail = "Cargo.toml: it names another workspace. Remove `package.workspace`."
                    violations.append(Violation(Rule.OUTSIDE_WORKSPACE, detail))
            if violations:
                return _refuse(violations)
            seen |= {manifest, *(package["manifest_path"] for package in packages)}
            pending += [
                f"{d['path']}/Cargo.toml" for p in packages for d in dependencies(p, member=member)
            ]
        owners = [str(package["id"]) for package in members if has_binary(package, name)]
        if len(owners) != 1:
            return Outcome(
                errors=f"The workspace has {len(owners) or 'no'} binary targets named `{name}`, and "
                f'needs one. In Cargo.toml, set `name = "{name}"` under [package] or [[bin]].'
            )
        return owners[0]

    def _judge_binary(self, build: _Output) -> _Steps[list[Violation]]:
        listing = yield from _must(scripts.keep_binary(self._layout, self._policy.binary))
        size, _, symbols = listing.partition("\n")
        if not build.stdout or not symbols:
            raise ToolError("the build gave no link line or no symbols")
        violations = list(judge_symbols(self._policy, symbols))
        if int(size) > MAX_BINARY_BYTES:
            detail = (
                f"the binary is over {MAX_BINARY_BYTES >> 20} MB. Make large tables at run time."
            )
            violations.append(Violation(Rule.BINARY_SIZE, detail))
        return violations

    def _judge_files_read(self, package: str, *, built: bool) -> _Steps[list[Violation]]:
        layout, files = self._layout, self._sources.files
        paths = files_read((yield from _must(scripts.list_files_read(layout))))
        if built and not paths:
            raise ToolError("the build gave no list of the files that it read")
        inside = {path: layout.relative(path) or "" for path in paths}
        if outside := sorted(path for path in paths if inside[path] not in files):
            advice = "Keep every source and included file inside the workspace, outside target/"
            details = (f"{path}: the compiler read this file. {advice}." for path in outside)
            return [Violation(Rule.OUTSIDE_WORKSPACE, detail) for detail in details]

        read = {path: files[path] for path in sorted(inside.values())}
        suspects = scan(read)
        if suspects and any(
            b"include_str" in text or b"include_bytes" in text for text in read.values()
        ):
            # rustc does not say which files were only data. Those still compile when spoiled.
            yield from _must(scripts.spoil(layout, {path: read[path] for path in suspects}))
            probe = yield from _cargo(
                scripts.build(layout, package, self._policy.binary, warm=True)
            )
            blamed = {layout.relative(path) for path in re.findall(r"--> (.*):1:1\n", probe.stderr)}
            if not (built and probe.exit_code) or blamed & suspects.keys():
                suspects = {path: found for path, found in suspects.items() if path in blamed}
        return [violation for found in suspects.values() for violation in found]


def _must(script: str, stdin: bytes = b"") -> _Steps[str]:
    output = yield Step(script, stdin)
    if output.exit_code:
        raise ToolError(f"a build step failed: {output.stderr[-500:].strip()}")
    return output.stdout


def _cargo(script: str) -> _Steps[_Output]:
    output = yield Step(script, is_cargo=True)
    if output.exit_code and (
        output.exit_code != _CARGO_FAILED or _MACHINE_FAILED.search(output.stderr)
    ):
        raise ToolError(f"cargo could not run: {output.stderr[-500:].strip()}")
    return output


def _refuse(violations: Iterable[Violation]) -> Outcome:
    distinct = list(dict.fromkeys(violations))[:_MAX_VIOLATIONS]
    return Outcome(violations=tuple(Violation(v.rule, v.detail[:_MAX_DETAIL]) for v in distinct))
