"""A Linux input device, grabbed so that its codes reach no window."""

import select
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from drivers.device import SetupError
from drivers.keyboard.keys import EVENT
from drivers.parser import QUIET_SECONDS
from drivers.ports import Port

INPUT_DEVICES = Path("/dev/input")


def keyboard_opener(port: str, open_serial: Callable[[], Port]) -> Callable[[], Port]:
    if _is_input_device(port) and find_spec("evdev") is None:
        raise SetupError(
            "reading an input device needs Linux and evdev: pip install evdev. Or set port to "
            '"-", and let the scanner type at the console.'
        )
    return partial(_open, port, open_serial)


def _open(port: str, open_serial: Callable[[], Port]) -> Port:
    """Key events can also come over a pty or TCP, as a simulated scanner's do."""
    # Checked at each attempt: the udev link is missing while the scanner sleeps.
    return EventPort(port) if _is_input_device(port) else open_serial()


def _is_input_device(port: str) -> bool:
    return "://" not in port and Path(port).resolve().is_relative_to(INPUT_DEVICES)


class EventPort:
    def __init__(self, path: str) -> None:
        import evdev

        self._device = evdev.InputDevice(path)
        try:
            self._device.grab()
        except OSError:
            self._device.close()
            raise

    def read(self) -> bytes:
        if not select.select([self._device.fd], [], [], QUIET_SECONDS)[0]:
            return b""
        return b"".join(
            EVENT.pack(0, 0, event.type, event.code, event.value) for event in self._device.read()
        )

    def write(self, data: bytes) -> None:
        """A keyboard takes no commands."""

    def close(self) -> None:
        self._device.close()
