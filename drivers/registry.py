"""Finds a driver by its name, and loads it only then."""

from collections.abc import Callable, Iterator
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from drivers.device import Device, DeviceConfig, Post, SetupError
from drivers.parity import without_parity
from drivers.parser import Parser, Send
from drivers.readings import Reading

if TYPE_CHECKING:
    from drivers.ports import Port


class Driver(NamedTuple):
    parser: str
    usual_baud: int


PORT_DRIVERS = {
    "serial": Driver("drivers.line:LineParser", 9600),
    "ssi": Driver("drivers.ssi:SsiParser", 9600),
    "angel-eye": Driver("drivers.angel_eye:AngelEyeParser", 4800),
    "bee-tek": Driver("drivers.bee_tek:BeeTekParser", 9600),
    "keyboard": Driver("drivers.keyboard.keys:KeyParser", 9600),
}
CAMERAS = {
    "camera": "drivers.camera.driver:open_device",
    "felt-camera": "drivers.felt.driver:open_device",
}


def open_device(config: DeviceConfig, post: Post) -> Device:
    """A device that is ready to `start`."""
    if config.driver in CAMERAS:
        camera: Device = resolve_name(CAMERAS[config.driver])(config, post)
        return camera
    if reads_standard_input(config):
        from drivers.keyboard.standard_input import StandardInput

        return StandardInput(config, post)
    from drivers.link import Link

    parser = make_parser(config)
    return Link(config.port, port_opener(config), parser, post)


def reads_standard_input(config: DeviceConfig) -> bool:
    """Whether the device is a keyboard scanner whose codes arrive on standard input."""
    return config.driver == "keyboard" and config.port in ("", "-", "stdin")


def make_parser(config: DeviceConfig) -> Parser:
    if config.driver not in PORT_DRIVERS:
        raise SetupError(
            f"{config.driver} is not a driver that reads bytes: those are {', '.join(PORT_DRIVERS)}"
        )
    name = PORT_DRIVERS[config.driver].parser
    if config.keys:
        sends_events = config.driver == "keyboard" and not reads_standard_input(config)
        name = "drivers.keyboard.keypad:" + ("EventKeypad" if sends_events else "TextKeypad")
    parser: Parser = resolve_name(name)(config)
    return parser


def port_opener(config: DeviceConfig) -> Callable[[], "Port"]:
    from drivers.ports import SerialPort, check_url

    check_url(config.port)
    baud = config.baud or PORT_DRIVERS[config.driver].usual_baud
    open_serial = partial(SerialPort, config.port, baud, config)
    if config.driver == "keyboard":
        from drivers.keyboard.event_port import keyboard_opener

        return keyboard_opener(config.port, open_serial)
    return open_serial


def read_capture(config: DeviceConfig, file: BinaryIO) -> Iterator[Reading]:
    """The readings in a file of a device's raw bytes."""
    parser = make_parser(config)
    while data := file.read(4096):
        outputs = parser.feed(without_parity(data, config.framing))
        yield from (output for output in outputs if not isinstance(output, Send))
    yield from (output for output in parser.finish() if not isinstance(output, Send))
