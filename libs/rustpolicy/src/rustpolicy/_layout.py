"""Where a build happens."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Layout:
    """Absolute paths, free of links, on the machine that runs the steps."""

    toolchain: str
    """A stable toolchain's sysroot. Its binaries are called directly, never through rustup."""
    scratch: str
    """Holds the compiler's cache and the binary."""
    workspace: str
    """Is emptied, and receives a copy of the sources."""

    @classmethod
    def under(cls, scratch: object, toolchain: object) -> Self:
        """Build wholly inside the folder `scratch`."""
        return cls(str(toolchain), str(scratch), f"{scratch}/workspace")

    @property
    def target(self) -> str:
        return f"{self.scratch}/target"

    def binary(self, name: str) -> str:
        return f"{self.scratch}/bin/{name}"

    def relative(self, path: str) -> str | None:
        """`path` from the workspace, or `None` if any step of it is outside.

        Outside there are links, so `..` there cannot be resolved from the text alone.
        """
        if path.startswith("/"):
            if not f"{path}/".startswith(f"{self.workspace}/"):
                return None
            path = path.removeprefix(self.workspace)
        steps: list[str] = []
        for step in path.split("/"):
            if step == "..":
                if not steps:
                    return None
                steps.pop()
            elif step not in ("", "."):
                steps.append(step)
        return "/".join(steps)
