"""A keypad or foot pedal that sends Linux key events. For text, use `LineScanner`."""

from drivers.keyboard.keys import DOWN, EVENT, KEY, SYNC, UP
from drivers.keyboard.layouts import KEY_NAMES, LAYOUTS
from simulators.actions import LineNoise
from simulators.devices.cables import usual_cable
from simulators.devices.speaker import Scanner
from simulators.devices.wired import WiredDevice

_REPEAT = 2
_CODES = {name.upper(): code for code, name in (*LAYOUTS["us"].plain.items(), *KEY_NAMES.items())}


class Keypad(WiredDevice):
    def __init__(self) -> None:
        super().__init__(Scanner(), usual_cable())

    def press(self, key: str, repeats: int = 0, bounces: int = 0) -> None:
        """`repeats` simulates a held key, and `bounces` contact bounce on press and release."""
        chatter = [UP, DOWN] * bounces
        values = [DOWN, *chatter, *[_REPEAT] * repeats, *chatter, UP]
        events = (EVENT.pack(1, 0, KEY, _CODES[key.upper()], value) for value in values)
        self.perform(LineNoise(b"".join(event + EVENT.pack(1, 0, SYNC, 0, 0) for event in events)))
