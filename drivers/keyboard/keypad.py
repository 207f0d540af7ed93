"""Parses a keypad's or foot pedal's key events, or short texts, into its bound keys."""

import re
from dataclasses import replace

from drivers.device import DeviceConfig, SetupError
from drivers.keyboard.keys import DOWN, EVENTS_DROPPED, KEY, SYNC, UP, take_event
from drivers.keyboard.layouts import KEY_NAMES, layout_named
from drivers.line import LineParser
from drivers.parser import QUIET_SECONDS, Output, Parser
from drivers.readings import Key, NoRead, Notice, Scan

_BY_NUMBER = re.compile(r"CODE[1-9][0-9]{0,2}")
_UNBOUND_TEXT = Notice("it sent something that is not in its `keys`")  # not quoted: may be a card


class TextKeypad(Parser):
    """Each key sends a text, as a scanner does."""

    def __init__(self, config: DeviceConfig) -> None:
        self._keys = tuple(config.keys)
        self._lines = LineParser(replace(config, payloads=(), failed_reads=(), ack=False))

    def feed(self, data: bytes) -> list[Output]:
        return [self._key(output) for output in self._lines.feed(data)]

    @property
    def patience_seconds(self) -> float | None:
        return self._lines.patience_seconds

    def quiet(self) -> list[Output]:
        return [self._key(output) for output in self._lines.quiet()]

    def cut_off(self) -> list[Output]:
        self._lines.cut_off()
        return []

    def _key(self, output: Output) -> Output:
        if isinstance(output, Scan):
            return key_in(output.payload, self._keys) or _UNBOUND_TEXT
        return _UNBOUND_TEXT if isinstance(output, NoRead) else output


def key_in(text: str, keys: tuple[str, ...]) -> Key | None:
    """Returns the key that `text` is, or repeats: a bouncing key sends its text twice."""
    for key in sorted(keys, key=len, reverse=True):
        if text.upper() == key.upper() * (len(text) // len(key)):
            return Key(key, "typed")
    return None


class EventKeypad(Parser):
    """Linux key events. Shift and the locks are keys like any other, and change none."""

    def __init__(self, config: DeviceConfig) -> None:
        self._characters = layout_named(config.layout).plain
        self._bound = {key.upper().removeprefix("KEY_"): key for key in config.keys}
        self._input = bytearray()
        self._held: set[int] = set()
        known = {name for code in (*KEY_NAMES, *self._characters) for name in self._names(code)}
        for name, key in self._bound.items():
            if name not in known and not _BY_NUMBER.fullmatch(name):
                raise SetupError(
                    f"there is no key {key}. Keys are named like F1, B, 7, KP7, Enter and Space, "
                    "and `doctor --listen` names each one that is pressed"
                )

    def feed(self, data: bytes) -> list[Output]:
        self._input += data
        outputs: list[Output] = []
        while event := take_event(self._input, stray=bytearray()):
            kind, code, value = event
            if kind == KEY:
                outputs += self._key(code, value)
            elif (kind, code) == (SYNC, EVENTS_DROPPED):
                self._held.clear()  # a key release may have been dropped
        return outputs

    @property
    def patience_seconds(self) -> float | None:
        return QUIET_SECONDS if self._input else None

    def quiet(self) -> list[Output]:
        self._input.clear()
        return [Notice("it sent bytes that are no key events")]

    def cut_off(self) -> list[Output]:
        self._input.clear()
        self._held.clear()
        return []

    def _key(self, code: int, value: int) -> list[Output]:
        names = self._names(code)
        key = next((self._bound[name] for name in names if name in self._bound), None)
        if value == UP:
            self._held.discard(code)
            return [Key(key, "up")] if key else []
        if value != DOWN or code in self._held:
            return []
        self._held.add(code)
        return [Key(key, "down") if key else Notice(f"the key {names[0]} is not in its `keys`")]

    def _names(self, code: int) -> list[str]:
        """Returns the key's names, most specific first: the keypad's 7 is KP7, then 7."""
        character = self._characters.get(code, "").upper()
        names = (KEY_NAMES.get(code), "ENTER" if character == "\r" else character.strip())
        return [*filter(None, names), f"CODE{code}"]
