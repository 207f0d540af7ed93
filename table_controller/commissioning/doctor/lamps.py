"""Tries each board of lamps, by switching its lamps off."""

from collections.abc import Iterator
from contextlib import closing

from drivers.device import SetupError
from drivers.lamps.board import BoardConfig, board_opener
from drivers.ports import error_number, explain
from table_controller.commissioning.doctor.devices import check_name, remedy_for
from table_controller.commissioning.doctor.findings import Finding

_ANSWERS_WRONGLY = (
    "Check its `unit`, `baud`, `framing` and `channels`. Modbus TCP is tcp://HOST:502, and RTU "
    "through a serial server is socket://HOST:PORT."
)


def check_board(subject: str, config: BoardConfig) -> Iterator[Finding]:
    is_open = False
    try:
        with closing(board_opener(config)()) as board:
            is_open = True
            for output in config.outputs:
                board.switch(output, False)
    except SetupError as error:
        yield Finding("PROBLEM", subject, str(error))
    except Exception as error:  # pyserial, termios and pymodbus raise their own types
        is_modbus = is_open and config.driver == "modbus" and error_number(error) is None
        remedy = _ANSWERS_WRONGLY if is_modbus else remedy_for(config, error)
        yield Finding("PROBLEM", subject, f"{config.port}: {explain(error)}", remedy)
    else:
        how = "answers" if config.driver == "modbus" else "opens"
        yield Finding("ok", subject, f"{config.port} {how}, for the {config.driver} driver")
        yield from check_name(subject, config.port)
