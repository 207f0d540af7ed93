"""Turns Linux key events into text, and that into scans as for any line scanner."""

import struct
from dataclasses import replace

from drivers.device import DeviceConfig
from drivers.keyboard.layouts import KEYPAD_DIGITS, layout_named
from drivers.line import LineParser
from drivers.parser import QUIET_SECONDS, Output, Parser

# `struct input_event` on 64-bit Linux: seconds, microseconds, type, code, value.
EVENT = struct.Struct("<QQHHi")
SYNC, KEY = 0, 1
EVENTS_DROPPED = 3
UP, DOWN = 0, 1
LEFT_SHIFT, CAPS_LOCK, ALT, ALT_GR = 42, 58, 56, 100

_SHIFTS, _CONTROLS = {LEFT_SHIFT, 54}, {29, 97}
_MODIFIERS = {*_SHIFTS, *_CONTROLS, ALT, ALT_GR}
_NUM_LOCK = 69
_LAST_EVENT_TYPE = 0x1F
_UNKNOWN = "?"  # placeholder, so that a code with a lost key cannot match another
_SLOW_TYPING_SECONDS = 0.5  # a wireless scanner can stall in mid-code


def take_event(data: bytearray, stray: bytearray) -> tuple[int, int, int] | None:
    """Pops the next event as (type, code, value). Bytes before it are moved to `stray`."""
    while len(data) >= EVENT.size:
        seconds, microseconds, kind, code, value = EVENT.unpack_from(data)
        if not seconds >> 32 and microseconds < 1_000_000 and kind <= _LAST_EVENT_TYPE:
            del data[: EVENT.size]
            return kind, code, value
        stray.append(data.pop(0))
    return None


class KeyParser(Parser):
    """Bytes that are no event count as typed text, so a capture of either kind can be replayed."""

    def __init__(self, config: DeviceConfig) -> None:
        self._layout = layout_named(config.layout)
        self._lines = LineParser(replace(config, ack=False, beep=False))
        self._input = bytearray()
        self._held: set[int] = set()
        self._caps_lock = False
        self._alt_digits = ""

    def feed(self, data: bytes) -> list[Output]:
        self._input += data
        typed = bytearray()
        while event := take_event(self._input, stray=typed):
            kind, code, value = event
            if kind == KEY:
                typed += self._key(code, value).encode("ascii", "replace")
            elif (kind, code) == (SYNC, EVENTS_DROPPED):
                typed += _UNKNOWN.encode()
        return self._lines.feed(bytes(typed))

    @property
    def patience_seconds(self) -> float | None:
        if self._input:
            return QUIET_SECONDS
        return None if self._lines.patience_seconds is None else _SLOW_TYPING_SECONDS

    def quiet(self) -> list[Output]:
        rest = bytes(self._input)
        self._input.clear()
        return self._lines.feed(rest) + self._lines.finish()

    def cut_off(self) -> list[Output]:
        self._input.clear()
        self._held.clear()
        self._caps_lock, self._alt_digits = False, ""
        return self._lines.cut_off()

    def _key(self, code: int, value: int) -> str:
        if value == UP:
            self._held.discard(code)
            if code == ALT and self._alt_digits:
                number, self._alt_digits = int(self._alt_digits), ""
                return chr(number)
        elif value != DOWN or code == _NUM_LOCK:
            pass  # a held key repeats, but was typed once
        elif code in _MODIFIERS:
            self._held.add(code)
        elif code == CAPS_LOCK:
            self._caps_lock = not self._caps_lock
        elif ALT in self._held and code in KEYPAD_DIGITS:
            # Some scanners type each character as Alt and its number, to suit any layout.
            self._alt_digits = (self._alt_digits + KEYPAD_DIGITS[code])[-4:]
        else:
            return self._character(code)
        return ""

    def _character(self, code: int) -> str:
        if ALT_GR in self._held:
            return self._layout.alt_gr.get(code, _UNKNOWN)
        keys = self._layout.shifted if self._held & _SHIFTS else self._layout.plain
        char = keys.get(code, _UNKNOWN)
        if not (char.isascii() and char.isalpha()):
            return char
        if self._held & _CONTROLS:
            return chr(ord(char) & 0x1F)  # Ctrl-J is a line feed
        return char.swapcase() if self._caps_lock else char
