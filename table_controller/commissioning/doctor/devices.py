"""Tries each device's port, and says what to do about one that will not open."""

import errno
import getpass
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from serial.tools import list_ports

from drivers.device import DeviceConfig, SetupError
from drivers.ports import error_number, explain
from drivers.readings import Connected, Disconnected
from drivers.registry import port_opener, reads_standard_input
from table_controller.commissioning.doctor.findings import Finding
from table_controller.commissioning.readers import NO_DEVICE, reading_from
from table_controller.errors import InputError
from table_controller.settings.drivers import DRIVERS

CAMERA_SECONDS = 15
_STABLE_NAMES = (Path("/dev/serial/by-id"), Path("/dev/input/by-id"))
_UDEV_RULE = "the udev rule in deploy/70-table-scanner.rules"


def check_devices(configs: Mapping[str, DeviceConfig]) -> Iterator[Finding]:
    if not configs:
        yield Finding("PROBLEM", "devices", "there is none", f"{NO_DEVICE} {_ports_here('serial')}")
    users: dict[str, str] = {}
    for name, config in configs.items():
        subject = f"devices.{name}"
        place = "-" if reads_standard_input(config) else os.path.realpath(config.port)
        if config.port and (first := users.setdefault(place, name)) != name:
            remedy = "Scanners that share a port are one device, with `prefixes`."
            yield Finding("PROBLEM", subject, f"it has the same port as {first}", remedy)
        elif reads_standard_input(config):
            yield Finding("ok", subject, "types at the console, so that window must keep the focus")
        elif DRIVERS[config.driver].camera:
            yield from _check_camera(name, config)
        else:
            yield from _check_port(subject, config)


def remedy_for(config: DeviceConfig, error: Exception) -> str:
    """What to do about a port that would not open."""
    number = error_number(error)
    if "://" in config.port and not config.port.startswith("hwgrep:"):
        return "Check the address, and that the serial server is on and serves no other program."
    if number in (errno.EACCES, errno.EPERM):
        return _permission_remedy(Path(config.port))
    if number in (errno.EAGAIN, errno.EBUSY):
        return (
            "Stop the other program. ModemManager holds a new scanner for ten seconds, unless "
            f"{_UDEV_RULE} keeps it off."
        )
    return f"Plug the device in, or name another port. {_ports_here(config.driver)}"


def _check_port(subject: str, config: DeviceConfig) -> Iterator[Finding]:
    try:
        port_opener(config)().close()
    except SetupError as error:
        yield Finding("PROBLEM", subject, str(error), _ports_here(config.driver))
        return
    except Exception as error:  # pyserial, termios and evdev each have their own
        text = f"{config.port}: {explain(error)}"
        yield Finding("PROBLEM", subject, text, remedy_for(config, error))
        return
    yield Finding("ok", subject, f"{config.port} opens, for the {config.driver} driver")
    if config.port.startswith(("/dev/ttyACM", "/dev/ttyUSB", "/dev/input/event")):
        stable = _stable_name(Path(config.port))
        yield Finding(
            "warning",
            subject,
            f"{config.port} can have another number after a replug",
            f"Use {stable}" if stable else f"Give it a name with {_UDEV_RULE}.",
        )


def _check_camera(name: str, config: DeviceConfig) -> Iterator[Finding]:
    from drivers.camera.reader import missing_libraries

    subject = f"devices.{name}"
    for advice in missing_libraries():
        yield Finding("warning", subject, "a barcode library is missing", advice)
    reason = f"no picture came in {CAMERA_SECONDS} seconds"
    try:
        with reading_from({name: config}) as inbox:
            while arrival := inbox.next(CAMERA_SECONDS):
                if isinstance(arrival[1], Connected):
                    yield Finding("ok", subject, "the camera gives pictures")
                    return
                if isinstance(arrival[1], Disconnected):
                    reason = arrival[1].reason
                    break
    except InputError as error:
        reason = str(error).removeprefix(f"{subject}: ")
    remedy = "Check `port`, that no other program has the camera, and that this user may read it."
    yield Finding("PROBLEM", subject, reason, remedy)


def _permission_remedy(path: Path) -> str:
    if os.name != "posix":
        return "Stop the other program that has the port open."  # Windows says this of a busy port
    with suppress(OSError, KeyError):
        if (group := path.group()) != "root":
            return f"Run: sudo usermod -aG {group} {getpass.getuser()}   Then log out and in again."
    return f"Let this user read and write it, with {_UDEV_RULE}."


def _ports_here(driver: str) -> str:
    if driver == "keyboard":
        found = sorted(map(str, _STABLE_NAMES[1].glob("*-event-kbd")))
        return f"Keyboards on this PC: {', '.join(found) or 'none'}."
    found = [f"{port.device} ({port.description})" for port in sorted(list_ports.comports())]
    return f"Serial ports on this PC: {', '.join(found).replace(' (n/a)', '') or 'none'}."


def _stable_name(port: Path) -> Path | None:
    links = (link for folder in _STABLE_NAMES for link in folder.glob("*"))
    return next((link for link in links if link.resolve() == port), None)
