"""One table's PC: a real `run`, and what its screen shows. The journal stands in for the screen."""

import json
import re
import shutil
import signal
import threading
from collections import Counter
from contextlib import ExitStack, closing

from benchmarks.soak.skewed import WallClock
from table_controller.journal.database import FILE_NAME, connect
from table_controller.journal.reader import reading
from table_controller.mqtt.keys import KEY_VARIABLE
from tests.support.controller import Run

KEY = "a key for the soak alone"
_SCAN_LINE = re.compile(rb"\S+ (@scan |\w)")


class Pc:
    def __init__(self, folder, url, settings, clock_offset):
        self.run = Run(folder, url, settings, env={KEY_VARIABLE: KEY})
        self.clock = WallClock(self.run, folder / "clock", clock_offset)
        self.events = []  # all that its journal has held
        self.overwritten = set()  # the ids of those that a copy has wiped out
        self.scans = 0  # that it has read
        self.seen = Counter()
        self.stream = self.round_id = self.incident = None
        self.bets_open = self.needs_shoe = False
        self.on_felt = 0
        self._folder = folder
        self._next_entry = 1
        self._reading = ExitStack()
        self._journal = None
        self.has_copy = self.is_copy = False
        self._thaw = threading.Timer(0, int)

    def start(self):
        self.run.start(wait=False)

    def kill(self):
        self._thaw.cancel()
        self.run.kill()
        self.look()
        self._reading.close()
        self._journal = None

    def freeze(self, seconds):
        self._thaw.cancel()
        self._thaw = threading.Timer(seconds, self.run.process.send_signal, [signal.SIGCONT])
        self.run.process.send_signal(signal.SIGSTOP)
        self._thaw.start()

    def copy(self):
        """Copies the journal while it is in use, as a disk snapshot would."""
        with (
            closing(connect(self.run.data_dir / FILE_NAME, "ro")) as source,
            closing(connect(self._folder / "copy", "rwc")) as target,
        ):
            source.backup(target)
        self.has_copy = True

    def put_copy_back(self):
        shutil.move(self.run.data_dir, self._folder / f"lost-{len(self.events)}")
        self.run.data_dir.mkdir()
        shutil.move(self._folder / "copy", self.run.data_dir / FILE_NAME)
        self._next_entry, self.round_id, self.incident = 1, None, None
        self.has_copy, self.is_copy = False, True
        self.overwritten |= {event["id"] for event in self.events}
        self.look()

    @property
    def is_displaced(self):
        return bool(re.search("new --data-dir.?\n|another controller is running", self.run.output))

    def look(self):
        if self._journal is None:
            if not (self.run.data_dir / FILE_NAME).exists():
                return
            if not (self.events or "is ready" in self.run.output):
                return
            self._journal = self._reading.enter_context(reading(self.run.data_dir))
        while entries := self._journal.batch(self._next_entry):
            self._next_entry = entries[-1].number + 1
            for entry in entries:
                self.scans += bool(_SCAN_LINE.match(entry.input))
                for line in entry.event_lines():
                    self._show(json.loads(line))

    def _show(self, event):
        self.events.append(event)
        self.overwritten.discard(event["id"])
        kind, data, self.stream = event["type"], event["data"], event["stream"]
        self.seen[kind] += 1
        self.on_felt += {"card.dealt": 1, "card.withdrawn": -1}.get(kind, 0)
        if kind == "round.opened":
            self.round_id, self.bets_open, self.on_felt = data["round_id"], True, 0
        elif kind == "round.bets_closed":
            self.bets_open = False
        elif kind in ("round.result", "round.cancelled") and data["round_id"] == self.round_id:
            self.round_id, self.bets_open = None, False
        elif kind.startswith("incident."):
            self.incident = data if kind == "incident.opened" else None
        elif kind in ("shoe.started", "shoe.ended"):
            self.needs_shoe = kind == "shoe.ended"
