"""Lamp driver `lcus`: USB relay boards that take four bytes, and seldom answer."""

import time

from drivers.lamps.board import USUAL_BAUD, BoardConfig
from drivers.ports import SerialPort

_GAP_SECONDS = 0.01  # the board has no flow control, so each command gets time to itself


class LcusBoard:
    def __init__(self, config: BoardConfig) -> None:
        self._port = SerialPort(config.url, config.baud or USUAL_BAUD, config)

    def switch(self, output: int, on: bool) -> None:
        self._port.discard_input()
        command = bytes([0xA0, output, on])
        self._port.serial.write(command + bytes([sum(command) & 0xFF]))
        time.sleep(_GAP_SECONDS)

    def close(self) -> None:
        self._port.close()
