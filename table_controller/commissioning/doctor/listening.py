"""`doctor --listen`: shows a device's raw bytes, and says which settings fit them."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from time import monotonic

from drivers.device import DeviceConfig, SetupError
from drivers.ports import Port, explain
from drivers.registry import make_parser, port_opener, reads_standard_input
from table_controller.commissioning.doctor.devices import remedy_for
from table_controller.commissioning.doctor.findings import Finding
from table_controller.commissioning.doctor.guessing import guess
from table_controller.errors import InputError
from table_controller.settings.drivers import DRIVERS
from table_controller.text import note

FIRST_BYTE_SECONDS = 60
LAST_BYTE_SECONDS = 5
MAX_BYTES = 32 * 1024
_ROW_BYTES = 16
_SILENCE = (
    "A scanner that types into windows needs the keyboard driver, or its USB serial (CDC) mode. "
    "On RS-232, check the cable: it may need crossing over."
)


def listen(name: str, config: DeviceConfig, codes: str) -> Iterator[Finding]:
    """Only reads, since writing to an unidentified device is unsafe."""
    subject = f"devices.{name}"
    if DRIVERS[config.driver].camera:
        raise InputError("a camera sends pictures. Try one with: table-controller decode FILE")
    bursts: list[bytes] = []
    try:
        make_parser(config)  # a misnamed key is refused before anything is pressed
        with suppress(KeyboardInterrupt), closing(_bursts(config)) as arriving:
            for burst in arriving:
                bursts.append(burst)
                print(hex_rows(burst), flush=True)
    except SetupError as error:
        raise InputError(f"{subject}: {error}") from None
    except BrokenPipeError:
        raise
    except Exception as error:  # pyserial, termios and evdev raise their own types
        text = f"{config.port}: {explain(error)}"
        yield Finding("warning" if bursts else "PROBLEM", subject, text, remedy_for(config, error))
    else:
        if not bursts:
            yield Finding("PROBLEM", subject, "it sent nothing", _SILENCE)
    if bursts:
        yield from guess(bursts, config, codes)


def hex_rows(data: bytes) -> str:
    rows = (data[start : start + _ROW_BYTES] for start in range(0, len(data), _ROW_BYTES))
    return "\n".join(
        f"{row.hex(' ').upper():{_ROW_BYTES * 3}} "
        + "".join(chr(byte) if 0x20 <= byte < 0x7F else "." for byte in row)
        for row in rows
    )


def _bursts(config: DeviceConfig) -> Generator[bytes, None, None]:
    if reads_standard_input(config):
        note("Listening to standard input. Scan a few cards, then press Ctrl-C.")
        room = MAX_BYTES
        while room and (data := os.read(0, room)):
            room -= len(data)
            yield data
        return
    task = "Press each key" if config.keys else "Scan or draw a few cards"
    with closing(port_opener(config)()) as port:
        note(
            f"Listening on {config.port}. {task}. "
            f"It ends {LAST_BYTE_SECONDS} seconds after the last, or with Ctrl-C."
        )
        yield from _bursts_from(port)


def _bursts_from(port: Port) -> Iterator[bytes]:
    burst, room, deadline = b"", MAX_BYTES, monotonic() + FIRST_BYTE_SECONDS
    try:
        while monotonic() < deadline and room > 0:
            if data := port.read():
                burst += data
                room, deadline = room - len(data), monotonic() + LAST_BYTE_SECONDS
            elif burst:
                complete, burst = burst, b""
                yield complete
    finally:
        if burst:  # what came just before an unplug or Ctrl-C counts too
            yield burst
