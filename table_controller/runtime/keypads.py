"""Turns a keypad's readings into the dealer's commands. Nothing else of it reaches the table."""

import logging
import time
from collections.abc import Callable, Mapping

from drivers.keyboard.keypad import key_in
from drivers.readings import Connected, Disconnected, Key, Notice, Reading, Scan
from table_controller.contract.requests import Request
from table_controller.runtime.equipment import Equipment
from table_controller.scanlog.device_inputs import link_of

log = logging.getLogger(__name__)

# Debounce: how long a key must be idle before it counts again. A keypad that sends text reports no
# release, and auto-repeats after half a second.
REST_SECONDS = {"down": 0.25, "typed": 0.75}
DIGIT_REST_SECONDS = 0.03  # a call such as 2 on two cards presses one key twice in a row


class Keypad:
    def __init__(
        self,
        name: str,
        commands: Mapping[str, str],
        equipment: Equipment,
        submit: Callable[[Request], object],
        on_typed: Callable[[str], bool],
    ) -> None:
        """`on_typed` gets each line that is not a key, for a keypad on standard input."""
        self._name, self._commands = name, commands
        self._equipment, self._submit, self._on_typed = equipment, submit, on_typed
        self._moved_at: dict[str, float] = {}

    def post(self, reading: Reading) -> None:
        match reading:
            case Key():
                self._on_key(reading)
            case Scan(text):
                if key := key_in(text, tuple(self._commands)):
                    self._on_key(key)
                elif not self._on_typed(text):
                    log.warning("%s: that is neither one of its `keys` nor a command", self._name)
            case Connected() | Disconnected():
                self._equipment.note("keypad", link_of(reading, self._name))
            case Notice(text):
                log.warning("%s: %s", self._name, text)

    def _on_key(self, key: Key) -> None:
        now = time.monotonic()
        rested = now - self._moved_at.get(key.name, float("-inf"))
        self._moved_at[key.name] = now
        is_digit = key.motion == "down" and self._commands[key.name].startswith("call ")
        if key.motion != "up" and rested >= (
            DIGIT_REST_SECONDS if is_digit else REST_SECONDS[key.motion]
        ):
            self._submit(Request(self._commands[key.name], self._name, manager=False))
