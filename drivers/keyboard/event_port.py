"""A Linux input device, grabbed so that its codes reach no window."""

import select
from pathlib import Path

from drivers.keyboard.keys import EVENT
from drivers.parser import QUIET_SECONDS
from drivers.ports import Port, SerialPort

INPUT_DEVICES = Path("/dev/input")


def open_keyboard(port: str, baud: int) -> Port:
    """Key events can also come over a pty or TCP, as a simulated scanner's do."""
    # Resolved at each attempt: a udev link is missing while its scanner sleeps.
    if "://" not in port and Path(port).resolve().is_relative_to(INPUT_DEVICES):
        return EventPort(port)
    return SerialPort(port, baud)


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
