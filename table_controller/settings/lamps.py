"""Settings of one board of lamps: `lamps.NAME.*`."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from table_controller.settings.line import LineSettings

Lamp = Literal["betting", "last_bets", "dealing", "confirming", "held", "last_hand"]
_LINES = {"rts": 1, "dtr": 2}
_OUTPUTS = {"lcus": 8, "modbus": 65_536, "lines": len(_LINES)}


def _numbered(output: object) -> object:
    return _LINES.get(str(output).lower(), output)


class LampSettings(LineSettings):
    driver: Literal["lcus", "modbus", "lines"] = Field(
        "lcus", description="`lcus`, `modbus`, or `lines` for a serial port's RTS and DTR."
    )
    port: str = Field(
        "",
        max_length=1024,
        description="A device path or any pyserial URL. Modbus TCP: `tcp://HOST:502`.",
    )
    channels: dict[Lamp, Annotated[int, BeforeValidator(_numbered)]] = Field(
        {},
        description="The output, from 1, of each of `betting`, `last_bets`, `dealing`, "
        "`confirming`, `held` and `last_hand` that has a lamp. `lines`: `rts` or `dtr`.",
    )
    unit: int = Field(1, ge=1, le=255, description="`modbus`: the board's address.")

    @model_validator(mode="after")
    def _fits_the_driver(self) -> Self:
        most = _OUTPUTS[self.driver]
        if not all(1 <= output <= most for output in self.channels.values()):
            outputs = "rts and dtr" if self.driver == "lines" else f"1 to {most}"
            raise ValueError(f"the driver {self.driver} has the outputs {outputs}")
        if self.driver != "modbus" and (self.unit != 1 or self.port.startswith("tcp://")):
            raise ValueError("unit and tcp:// are only for the driver modbus")
        if self.driver == "lines" and self.port.lower().startswith("socket://"):
            raise ValueError("socket:// does not carry RTS and DTR: use rfc2217://")
        if self.framing.startswith("7"):
            raise ValueError("a lamp board needs 8 data bits")
        return self
