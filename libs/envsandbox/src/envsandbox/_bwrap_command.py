"""The command lines that make a bubblewrap sandbox and enter it."""

import os
import shutil
import signal
from pathlib import Path

from envsandbox._protocol import INIT, WORKSPACE, SandboxError, Spec

_DEVICES = ("null", "zero", "full", "random", "urandom")
_NAMESPACES = {"mount": "mnt", "pid": "pid", "net": "net", "ipc": "ipc", "uts": "uts"}
_SHARED_MEMORY_BYTES = 64 << 20
_OFTEN_IGNORED = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)

USERNS_HELP = (
    "If this host restricts user namespaces, allow them: on Ubuntu 24.04, `sudo sysctl "
    "kernel.apparmor_restrict_unprivileged_userns=0`; on Debian, `sudo sysctl "
    "kernel.unprivileged_userns_clone=1`; elsewhere raise `user.max_user_namespaces`. "
    "Or use the docker sandbox"
)


def is_root() -> bool:
    return os.geteuid() == 0


def make(spec: Spec, root: Path, user: int, *, info: int, passwd: int, group: int) -> list[str]:
    """Start the sandbox. `info`, `passwd` and `group` are descriptors that bwrap inherits."""
    args = [_host_program("bwrap", "bubblewrap"), "--info-fd", str(info), "--cap-drop", "ALL"]
    args += ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"]
    args += ["--hostname", "sandbox", "--as-pid-1", "--die-with-parent", "--proc", "/proc"]
    if not is_root():
        args += ["--unshare-user", "--uid", str(user), "--gid", str(user)]
    for entry in sorted(root.iterdir()):
        if entry.is_symlink():
            args += ["--symlink", str(entry.readlink()), f"/{entry.name}"]
        else:
            args += ["--ro-bind", str(entry), f"/{entry.name}"]
    folders = {str(parent) for inside in spec.contents.mounts for parent in Path(inside).parents}
    for folder in sorted(folders - {"/"} | {"/dev", "/etc"}):
        args += ["--dir", folder]  # A folder that bwrap makes by itself is private to root.
    for inside, source in spec.contents.mounts.items():
        args += ["--ro-bind", str(source), inside]
    # `--dev` would nest a second user namespace, from which nsenter cannot reach the mounts.
    for device in _DEVICES:
        args += ["--dev-bind", f"/dev/{device}", f"/dev/{device}"]
    for name, target in {"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"}.items():
        args += ["--symlink", f"/proc/self/fd{target}", f"/dev/{name}"]
    for descriptor, path in ((passwd, "/etc/passwd"), (group, "/etc/group")):
        args += ["--perms", "644", "--file", str(descriptor), path]
    half = spec.limits.disk_bytes // 2
    for path, mode, size in (
        (WORKSPACE, "755", half),
        ("/tmp", "1777", half),
        ("/dev/shm", "1777", _SHARED_MEMORY_BYTES),
    ):
        args += ["--perms", mode, "--size", str(size), "--tmpfs", path]
    return [*args, "--remount-ro", "/", "/usr/bin/bash", "-c", INIT]


def enter(init: Path, user: int) -> list[str]:
    """Run the command that follows as `user`, in the namespaces of the process folder `init`."""
    args = [_host_program("nsenter", "util-linux")]
    args += [f"--{flag}={init}/ns/{name}" for flag, name in _NAMESPACES.items()]
    if is_root():
        return [*args, f"--setuid={user}", f"--setgid={user}"]
    return [*args, f"--user={init}/ns/user", "--preserve-credentials"]


def default_signals() -> list[str]:
    """A prefix that undoes what nohup, `&` or Ray did to this process's signals, if they did.

    It goes before nsenter, which reports a command's fatal signal by raising it on itself.
    """
    ignored = any(signal.getsignal(number) == signal.SIG_IGN for number in _OFTEN_IGNORED)
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    return [_host_program("env", "coreutils"), "--default-signal"] if ignored or blocked else []


def _host_program(name: str, package: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise SandboxError(f"{name} is not installed: install the {package} package")
    return path
