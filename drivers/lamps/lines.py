"""Lamp driver `lines`: a serial port's own RTS (output 1) and DTR (output 2)."""

from dataclasses import replace

from drivers.lamps.board import USUAL_BAUD, BoardConfig
from drivers.ports import SerialPort


class ControlLines:
    def __init__(self, config: BoardConfig) -> None:
        dark = replace(config, rts=False, dtr=False)  # pyserial would raise both as it opens
        self._port = SerialPort(config.url, config.baud or USUAL_BAUD, dark)

    def switch(self, output: int, on: bool) -> None:
        self._port.discard_input()
        setattr(self._port.serial, "rts" if output == 1 else "dtr", on)

    def close(self) -> None:
        self._port.close()
