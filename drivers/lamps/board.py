"""The lamp drivers' configuration, interface and registry."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Protocol

from drivers.device import LineConfig, SetupError

USUAL_BAUD = 9600
BOARDS = {
    "lcus": "drivers.lamps.lcus:LcusBoard",
    "modbus": "drivers.lamps.modbus:ModbusBoard",
    "lines": "drivers.lamps.lines:ControlLines",
}


@dataclass(frozen=True)
class BoardConfig(LineConfig):
    driver: str
    port: str
    outputs: tuple[int, ...]  # from 1. Any others are left alone
    unit: int = 1

    @property
    def url(self) -> str:
        """To pyserial, a Modbus TCP board is a socket like any other."""
        return self.port.replace("tcp://", "socket://", 1)


class Board(Protocol):
    def switch(self, output: int, on: bool) -> None:
        """Raises once the board has gone."""

    def close(self) -> None: ...


def board_opener(config: BoardConfig) -> Callable[[], Board]:
    from drivers.ports import check_url

    if not config.outputs:
        raise SetupError("it has no channels. Give some, as in channels = { betting = 1 }")
    check_url(config.url)
    return partial(resolve_name(BOARDS[config.driver]), config)
