"""Settings of a serial line, which devices and lamps share."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from table_controller.settings.section import Section


class LineSettings(Section):
    baud: int | None = Field(None, gt=0, le=12_000_000, description="Unset: the driver's own.")
    framing: str = Field("8N1", description="Data bits, parity and stop bits, as in `7E1`.")

    @field_validator("framing")
    @classmethod
    def _is_a_framing(cls, given: str) -> str:
        framing = re.sub("[-+ ,]", "", given.upper())  # without quotes, TOML makes 7E+1 of 7E1
        if not re.fullmatch(r"[78][NEOMS](1|1\.5|2)", framing):
            raise ValueError(
                "it is 7 or 8 data bits, the parity N, E, O, M or S, and 1, 1.5 or 2 stop bits, "
                "as in 8N1 or 7E1"
            )
        return framing


class HandshakeSettings(LineSettings):
    flow: Literal["none", "rtscts", "xonxoff"] = Field(
        "none", description="Flow control: `none`, `rtscts` or `xonxoff`."
    )
    rts: bool = Field(True, description="Whether the RTS line is asserted.")
    dtr: bool = Field(True, description="Whether the DTR line is asserted.")

    @model_validator(mode="after")
    def _rts_has_one_master(self) -> Self:
        if self.flow == "rtscts" and not self.rts:
            raise ValueError('with flow = "rtscts" the port works RTS itself, so rts cannot be set')
        return self
