"""What `monitor` prints: events as its results, and notes on tables and the broker."""

import json
from collections.abc import Callable, Sized
from typing import Any, TextIO

from table_controller.client.consumer import Consumer, Message
from table_controller.terminal import EventPrinter
from table_controller.text import printable

_QUIET_SECONDS = 3
_WAIT_SECONDS = 0.25
_STATUS_WORDS = {"lost": "LOST: the broker no longer hears from it"}


class Monitor:
    def __init__(
        self, results: TextIO, notes: TextIO, prefix: str, *, as_json: bool, detail: bool
    ) -> None:
        self._results = results
        self._notes = notes
        self._prefix = prefix
        self._printer = None if as_json else EventPrinter(results, show_table=True, detail=detail)
        self._statuses: dict[str, str] = {}
        self._introduced: set[str] = set()

    def follow(self, consumer: Consumer, stops: Sized, after_each: Callable[[], None]) -> None:
        """Runs until `stops` is not empty, and calls `after_each` for every message shown."""
        quiet_seconds, heard = 0.0, False
        while not stops:
            if message := consumer.receive(_WAIT_SECONDS):
                heard = heard or bool(message.table)
                self.show(message)
                after_each()
            elif not heard and (quiet_seconds := quiet_seconds + _WAIT_SECONDS) == _QUIET_SECONDS:
                self._note(f"no table has spoken under {self._prefix} yet. Still listening")

    def show(self, message: Message) -> None:
        table, topic, body = message
        if topic == "events":
            self._show_event(body)
        elif topic == "broker":
            then = f", following {self._prefix}" if body["connected"] else " (trying again)"
            self._note(body["reason"] + then)
        elif topic == "problem":
            self._note(f"{table}: {body['reason']}")
        elif topic == "status":
            status = _STATUS_WORDS.get(body["status"], body["status"])
            status += f", with a FAULT: {body['fault']}" if body.get("fault") else ""
            status += f", with a warning: {body['warning']}" if body.get("warning") else ""
            if self._statuses.get(table) != status:
                self._statuses[table] = status
                self._note(f"{table} is {status}")
        elif topic == "state" and table not in self._introduced:
            self._introduced.add(table)
            self._note(f"{table}: {_summary(body)}")

    def _show_event(self, event: dict[str, Any]) -> None:
        if self._printer is None:
            print(json.dumps(event, separators=(",", ":")), file=self._results)
            self._results.flush()
        else:
            self._printer.show(event)

    def _note(self, text: str) -> None:
        print(printable(text[:500]), file=self._notes, flush=True)


def _summary(state: dict[str, Any]) -> str:
    """Where a table stands when we join it. An open incident would otherwise go unseen."""
    parts = [f"{name} {state[name]}" for name in ("shoe", "round") if state.get(name)]
    parts.append(str(state.get("phase", "")).replace("_", " "))
    if isinstance(incident := state.get("incident"), dict):
        parts.append(f"HELD: {incident.get('message')}")
    return ", ".join(parts)
