"""Settings of one reader: `devices.NAME.*`."""

from typing import Literal

from pydantic import Field

from table_controller.settings.section import Section


class DeviceSettings(Section):
    """The fields are those of the drivers' `DeviceConfig`."""

    driver: Literal["serial", "ssi", "angel-eye", "bee-tek", "keyboard", "camera"] = Field(
        "serial", description="The device's protocol."
    )
    port: str = Field("", description="A device path or any pyserial URL.")
    baud: int | None = Field(None, gt=0, description="Unset: the driver's usual rate.")
    position: str | None = Field(None, description="The one place whose cards it reads.")
    prefixes: dict[str, str] = Field({}, description="A code's prefix, and the place it names.")
    ack: bool = Field(False, description="`serial`: Honeywell's ACK/NAK mode.")
    beep: bool = Field(True, description="Sound a rejected scan, where the scanner can.")
    layout: str = Field("us", description="`keyboard`: the scanner's own country setting.")
    region: tuple[int, int, int, int] | None = Field(
        None, description="`camera`: the part to watch, as [x, y, width, height] in pixels."
    )
    symbology: Literal["code128", "code39", "itf"] = Field(
        "code128", description="`camera`: the kind of barcode on the cards."
    )
    own_decoder: bool = Field(True, description="`camera`: false uses the libraries alone.")
