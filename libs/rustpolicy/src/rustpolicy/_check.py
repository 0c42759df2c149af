"""A whole check, as a series of scripts for the caller to run."""

import re
from collections.abc import Iterator

from rustpolicy import _scripts as scripts
from rustpolicy._evidence import files_read, judge_link_line, judge_symbols
from rustpolicy._layout import Layout
from rustpolicy._manifests import judge_files
from rustpolicy._packages import find_package
from rustpolicy._policy import Policy, Rule, ToolError, Violation
from rustpolicy._scan import scan
from rustpolicy._sources import Sources
from rustpolicy._steps import Outcome, Output, Step, Steps, cargo, must, refuse

MAX_BINARY_BYTES = 128 << 20
# A linker that writes through a memory map meets a full disk as SIGBUS, signal 7.
_MACHINE_FAILED = re.compile(
    r"SIGKILL: kill\)\s*\Z|No space left on device|ld terminated with signal [79]\b"
    r"|Resource temporarily unavailable \(os error"
)
_CACHE_MAY_BE_AT_FAULT = re.compile(r"internal compiler error|unexpectedly panicked|linking with")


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
        self._reports: list[Output] = []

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
        self._reports.append(Output(exit_code, *texts))

    def _check(self) -> Steps[Outcome]:
        sources, layout, name = self._sources, self._layout, self._policy.binary
        if violations := [sources.refusal] if sources.refusal else list(judge_files(sources.files)):
            return refuse(violations)
        if "Cargo.toml" not in sources.files:
            advice = f"Start with `cargo init --name {name}` there"
            return Outcome(errors=f"The workspace has no Cargo.toml at its top. {advice}.")
        yield from must(scripts.unpack(layout), sources.archive())
        package = yield from find_package(self._policy, layout)
        if isinstance(package, Outcome):
            return package

        build = yield from cargo(scripts.build(layout, package, name, warm=self._warm))
        if self._warm and build.exit_code and _CACHE_MAY_BE_AT_FAULT.search(build.stderr):
            build = yield from cargo(scripts.build(layout, package, name, warm=False))
        if not build.exit_code:
            violations += yield from self._judge_binary(build)
        for line in filter(None, build.stdout.split("\n")):
            violations += judge_link_line(layout, line)
        violations[:0] = yield from self._judge_files_read(package, built=not build.exit_code)
        # A crate can print any words, but only in an error that points at its source.
        unlucky = _MACHINE_FAILED.search(build.stderr) and "--> " not in build.stderr
        # A full disk can also cut a path short in the list of files read.
        if (
            build.exit_code
            and unlucky
            and all(v.rule == Rule.OUTSIDE_WORKSPACE for v in violations)
        ):
            raise ToolError(f"the build was cut short: {build.stderr[-500:].strip()}")
        if violations:
            return refuse(violations)
        return Outcome(errors=build.stderr) if build.exit_code else Outcome(layout.binary(name))

    def _judge_binary(self, build: Output) -> Steps[list[Violation]]:
        listing = yield from must(scripts.keep_binary(self._layout, self._policy.binary))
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

    def _judge_files_read(self, package: str, *, built: bool) -> Steps[list[Violation]]:
        layout, files = self._layout, self._sources.files
        paths = files_read((yield from must(scripts.list_files_read(layout))))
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
            yield from must(scripts.spoil(layout, {path: read[path] for path in suspects}))
            probe = yield from cargo(scripts.build(layout, package, self._policy.binary, warm=True))
            blamed = {layout.relative(path) for path in re.findall(r"--> (.*):1:1\n", probe.stderr)}
            if not (built and probe.exit_code) or blamed & suspects.keys():
                suspects = {path: found for path, found in suspects.items() if path in blamed}
        return [violation for found in suspects.values() for violation in found]
