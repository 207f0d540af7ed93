"""Replays a file of a device's raw bytes. Importing this loads `drivers`."""

from collections.abc import Iterator
from pathlib import Path

from drivers.device import SetupError
from drivers.registry import read_capture
from table_controller.contract.events import Event
from table_controller.errors import InputError
from table_controller.scanlog.device_inputs import driver_config, input_of
from table_controller.scanlog.files import open_bytes
from table_controller.scanlog.replay import Replay
from table_controller.settings.model import Settings


def capture_steps(replay: Replay, settings: Settings, path: Path) -> Iterator[list[Event]]:
    ((name, device),) = settings.devices.items()
    if device.keys:
        raise InputError(f"devices.{name} is a keypad, and sends no cards")
    config = driver_config(settings, device)
    understood = False
    try:
        with open_bytes(path) as file:
            for reading in read_capture(config, file):
                events = replay.feed(input_of(reading, name))
                understood |= bool(events)
                yield events
    except SetupError as error:
        raise InputError(str(error)) from None
    if not understood:
        raise InputError(f"{path}: the {device.driver} driver finds no card in it")
