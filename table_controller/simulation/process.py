"""Command lines and signal handling for `demo` and `simulate`."""

import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path


def command_line(arguments: Sequence[str]) -> str:
    """Returns a command to paste. `run` gets a temporary journal, not the real table's."""
    words = ["table-controller", *arguments]
    if arguments[0] == "run":
        words += ["--data-dir", str(Path(tempfile.gettempdir(), f"simulated-table-{os.getpid()}"))]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def catch_stop_signals() -> Callable[[], bool]:
    """Returns a check for whether a stop signal has come. A third Ctrl-C kills the process."""
    received: list[int] = []

    def on_signal(number: int, _frame: object) -> None:
        received.append(number)
        if received.count(signal.SIGINT) > 1:
            signal.signal(signal.SIGINT, signal.SIG_DFL)

    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
            signal.signal(number, on_signal)
    return lambda: bool(received)
