import logging
import threading

from table_controller.runtime import output
from tests.support.broker import PATIENCE, wait_until


class BlockedTerminal:
    def __init__(self):
        self.lines, self.blocked, self.released = [], threading.Event(), threading.Event()

    def message(self, record, text):
        self.blocked.set()
        self.released.wait(PATIENCE)
        self.lines.append(text)


def test_a_blocked_terminal_keeps_the_newest_lines_and_is_told_how_many_it_missed(monkeypatch):
    monkeypatch.setattr(output, "MAX_WAITING", 3)
    terminal = BlockedTerminal()
    printer = output.Output(terminal)
    for number in range(11):
        printer.put(logging.makeLogRecord({"msg": f"line {number}"}))
        assert terminal.blocked.wait(PATIENCE)
    terminal.released.set()
    wait_until(lambda: "line 10" in terminal.lines)
    printer.stop()
    first, warning, *rest = terminal.lines
    assert (first, rest) == ("line 0", ["line 8", "line 9", "line 10"])
    assert "7 updates are not shown" in warning
