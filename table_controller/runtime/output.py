"""Prints what `run` has to say, on a thread of its own: a blocked terminal stalls no card."""

import json
import logging
import os
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any, Protocol, TextIO

from table_controller.contract.requests import Update
from table_controller.contract.times import format_time
from table_controller.terminal import EventPrinter
from table_controller.text import printable
from table_controller.words import say

MAX_WAITING = 10_000
# Printing waits this long, so that it does not hold the GIL while the card is being published.
YIELD_SECONDS = 0.01
LAST_WORDS_SECONDS = 2.0
TROUBLE = {
    "incident.opened",
    "device.disconnected",
    "command.refused",
    "round.voided",
    "shoe.suspect",
}
WAYS_ON = {
    "closed": ("open",),
    "shuffling": ("shoe", "shoe new-cards"),
    "waiting": ("round",),
    "confirming": ("confirm", "rescan"),
}


class Format(Protocol):
    def event(self, event: dict[str, Any]) -> None: ...

    def waiting(self, text: str) -> None: ...

    def message(self, record: logging.LogRecord, text: str) -> None: ...


class Text:
    """For a person: play on standard output, all else on standard error."""

    def __init__(self) -> None:
        self._out, self._err = _own(sys.stdout), _own(sys.stderr)
        self.event = EventPrinter(self._out).show

    def waiting(self, text: str) -> None:
        print(f"> {printable(text)}", file=self._out, flush=True)

    def message(self, record: logging.LogRecord, text: str) -> None:
        print(*map(printable, text.split("\n")), sep="\n", file=self._err, flush=True)


class Json:
    """For a log collector: one object a line, on standard error."""

    def __init__(self, table_id: str) -> None:
        self._table_id = table_id
        self._err = _own(sys.stderr)

    def event(self, event: dict[str, Any]) -> None:
        level = "warning" if event["type"] in TROUBLE else "info"
        self._write(time.time(), level, event["type"], event=event)

    def waiting(self, text: str) -> None:
        self._write(time.time(), "info", text)

    def message(self, record: logging.LogRecord, text: str) -> None:
        self._write(record.created, record.levelname.lower(), text)

    def _write(self, seconds: float, level: str, message: str, **more: object) -> None:
        head = {"time": format_time(int(seconds * 1000)), "level": level, "table": self._table_id}
        print(json.dumps({**head, "message": message, **more}), file=self._err, flush=True)


class Output(logging.Handler):
    """Takes the table's updates and the process's log records, and prints them in order."""

    def __init__(self, form: Format) -> None:
        super().__init__()
        self._form = form
        self._items: deque[Update | logging.LogRecord] = deque()
        self._dropped = self._dropped_told = 0
        self._latest: Update | None = None
        self._explained: str | None = None
        self._waiting_for: str | None = None  # None until start-up is over
        self._wake = Event()
        self._stopping = False
        self._thread = Thread(target=self._run, name="output", daemon=True)
        self._thread.start()

    def put(self, item: Update | logging.LogRecord) -> None:
        if len(self._items) >= MAX_WAITING:
            with suppress(IndexError):
                self._items.popleft()
                self._dropped += 1
        self._items.append(item)
        self._wake.set()

    def emit(self, record: logging.LogRecord) -> None:
        self.put(record)

    def start_prompting(self) -> None:
        self._waiting_for = ""
        self._wake.set()

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()
        self._thread.join(LAST_WORDS_SECONDS)

    def _run(self) -> None:
        while not (self._stopping and not self._items):
            self._wake.wait()
            time.sleep(YIELD_SECONDS)
            self._wake.clear()
            # A broken pipe or a full disk loses only output: the journal has every event.
            with suppress(OSError, SystemExit):
                self._print_waiting_items()
            if self._items or self._stopping:
                self._wake.set()

    def _print_waiting_items(self) -> None:
        while self._items:
            item = self._items.popleft()
            self._tell_of_dropped()
            if isinstance(item, Update):
                self._latest = item
                for event in map(json.loads, item.events):
                    self._explained = event["data"].get("incident", self._explained)
                    self._form.event(event)
            else:
                self._form.message(item, self.format(item))
        if self._latest and self._waiting_for is not None:
            text = waiting_for(self._latest, self._explained)
            if text != self._waiting_for:
                self._waiting_for = text
                self._form.waiting(text)

    def _tell_of_dropped(self) -> None:
        if count := self._dropped - self._dropped_told:
            self._dropped_told += count
            text = f"The output was blocked, and {count} updates are not shown. See `history`."
            self._form.message(logging.makeLogRecord({"levelname": "WARNING"}), text)


def waiting_for(update: Update, explained: str | None = None) -> str:
    """What the table needs next, in one line. The message of incident `explained` is left out."""
    if update.fault:
        return f"{say('dealer.stop')}: {update.fault}"
    state = json.loads(update.state)
    text: str = state["instruction"]
    if state["prompt"] == "call":
        text += f": {say('console.how_to_call')}"
    if called := state["called"]:
        text += f" ({say('console.called', pieces=[' '.join(each) for each in called.items()])})"
    ways_on = WAYS_ON.get(state["phase"], ())
    commands = [command for command in state["commands"] if command in ways_on]
    if state["sets"] and "shoe new-cards" in commands:
        commands = [_start_with(each) for each in state["sets"]]
    if incident := state["incident"]:
        commands = incident["commands"]
        if incident["incident"] != explained:
            text += f": {incident['message']}"
    if state["closing"] and state["phase"] != "closed":
        text += f" ({say('console.closing')})"
    if state["cards_expire_soon"] and not state["card_change_due"]:
        text += f" ({say('console.expiring')})"
    return f"{text}  [{' | '.join(commands)}]" if commands else text


def _start_with(cards: dict[str, Any]) -> str:
    is_due = cards["card_change_due"] or cards["cards_expire_soon"]
    return f"shoe {cards['name']}{' new-cards' if is_due else ''}"


def _own(stream: TextIO | None) -> TextIO:
    """Reopens a stream, since at exit Python aborts if a blocked thread holds its own."""
    if stream is None:  # it was closed, or this is pythonw
        return Path(os.devnull).open("w", encoding="utf-8")
    return open(stream.fileno(), "w", encoding=stream.encoding, errors=stream.errors, closefd=False)
