"""Exclusive access to a serial port: two readers would each get some of its bytes.

Windows never shares a port. Elsewhere pyserial's lock is only advisory.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PROCESSES = Path("/proc")
_REOPEN = "import fcntl, os, termios; os.read(0, 1); fcntl.ioctl(1, termios.TIOCNXCL)"


class PortInUse(OSError):
    """The message names the other programs."""


def is_pty(path: str) -> bool:
    return os.path.realpath(path).startswith("/dev/pts/")


def check_unused(path: str) -> None:
    """On Linux, raises PortInUse if another process reads it. Only root sees other users."""
    device = Path(os.path.realpath(path))
    if sys.platform != "linux" or not device.is_char_device():
        return
    readers = []
    for process in _PROCESSES.glob("[0-9]*"):
        with suppress(OSError):  # it has ended, or is another user's
            if int(process.name) != os.getpid() and _may_read(process, device):
                name = (process / "comm").read_text("ascii", "replace").strip()
                readers.append(f"{name} (process {process.name})")
    if readers:
        raise PortInUse(f"another program has it open: {', '.join(readers)}")


@contextmanager
def others_kept_out(descriptor: int) -> Iterator[None]:
    """No later program can open the port, unless root runs it."""
    if sys.platform != "linux":
        yield
        return
    import fcntl
    import termios

    with ExitStack() as stack:
        with suppress(OSError):  # then the advisory lock is all there is
            if is_pty(path := os.ttyname(descriptor)):
                stack.enter_context(_reopened_after_a_crash(path))
            fcntl.ioctl(descriptor, termios.TIOCEXCL)
        try:
            yield
        finally:
            with suppress(OSError):  # unplugged
                fcntl.ioctl(descriptor, termios.TIOCNXCL)


@contextmanager
def _reopened_after_a_crash(path: str) -> Iterator[None]:
    """Clears a pty's exclusive flag if we crash: unlike a real port's, it would outlive us.

    A child process waits for our end of its pipe to close, and then clears the flag.
    """
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_NOCTTY), "wb") as pty:
        watcher = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _REOPEN],
            stdin=subprocess.PIPE,
            stdout=pty,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    with watcher:
        try:
            yield
        finally:
            watcher.kill()


def _may_read(process: Path, device: Path) -> bool:
    """Whether the process reads the port. A pty's master is the device, and does not count."""
    reads = False
    for link in (process / "fd").iterdir():
        with suppress(OSError):  # closed meanwhile
            target = link.readlink()
            if target.name == "ptmx" and is_pty(str(device)):
                if _detail(link, "tty-index") == device.name:
                    return False
            elif target == device and link.samefile(device):
                reads |= int(_detail(link, "flags") or "0", 8) & 3 != os.O_WRONLY
    return reads


def _detail(link: Path, name: str) -> str | None:
    details = (link.parent.with_name("fdinfo") / link.name).read_text("ascii", "replace")
    found = re.search(rf"^{name}:\s*(\d+)", details, re.MULTILINE)
    return found[1] if found else None
