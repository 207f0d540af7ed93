"""What `demo` and `simulate --serve` share as processes: their notes, and how they stop."""

import signal
import sys
from collections.abc import Callable

from table_controller.text import printable


def note(text: str) -> None:
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)


def catch_stop_signals() -> Callable[[], bool]:
    """Returns a function that tells whether one has come. A third Ctrl-C ends the process."""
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
