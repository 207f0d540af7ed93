"""Settings of one card reader or keypad: `devices.NAME.*`."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, model_validator

from table_controller.contract.payloads import standard_position
from table_controller.settings.drivers import DRIVERS, Driver
from table_controller.settings.line import HandshakeSettings
from table_controller.table.commands.vocabulary import COMMANDS, parse_command

Position = Annotated[str, AfterValidator(standard_position)]
Pixels = Annotated[int, Field(gt=0, le=30_000)]
Area = tuple[NonNegativeInt, NonNegativeInt, Pixels, Pixels]
if TYPE_CHECKING:
    DriverName = str
else:
    DriverName = Literal[*DRIVERS]


def _either(names: Iterable[str], quote: str = "") -> str:
    *others, last = (f"{quote}{name}{quote}" for name in names)
    return f"{', '.join(others)} or {last}" if others else last


def _dealers_command(text: str) -> str:
    name, argument = parse_command(text)
    if COMMANDS[name].who != "dealer":
        raise ValueError(f"`{name}` is a manager's command, and a key has a dealer's rights only")
    return f"{name} {argument}".strip()


# The keys of a numeric keypad give the call, unless its `keys` bind them to something else.
CALL_KEYS = {
    **{f"KP{digit}": f"call {digit}" for digit in range(10)},
    **{"KPPLUS": "call pair", "KPMINUS": "call clear"},
}
_CHARACTERS = {"KPPLUS": "+", "KPMINUS": "-"}


class DeviceSettings(HandshakeSettings):
    """Except for `role`, the fields match the drivers' `DeviceConfig`."""

    driver: DriverName = Field("serial", description=f"{_either(DRIVERS, '`')}.")
    role: Literal["dealing", "witness"] = Field(
        "dealing",
        description="A `witness` reads the same cards independently, and never deals one.",
    )
    port: str = Field(
        "",
        max_length=1024,
        description="A device path or any pyserial URL. `keyboard`: an input device, or `-` for "
        "standard input. Cameras: an index, a stream's URL or a video file.",
    )
    position: Position | None = Field(
        None,
        description="The one place whose cards it reads: `player-1` to `banker-3` (or `P1` to "
        "`B3`), `player`, `banker` or `burn`.",
    )
    prefixes: dict[str, Position] = Field(
        {}, description="Where scanners share a port: each one's prefix, and the place it reads."
    )
    ack: bool = Field(False, description="`serial`: Honeywell's ACK/NAK mode.")
    beep: bool | None = Field(
        None, description="Sound a rejected scan. Unset: on for `ssi`, and for `serial` with `ack`."
    )
    layout: Literal["us", "uk", "de", "fr"] = Field(
        "us", description="`keyboard`: the scanner's own country setting: `us`, `uk`, `de` or `fr`."
    )
    deals_in_burn_mode: bool = Field(
        False, description="`bee-tek`: cards that are drawn in its burn mode are ordinary cards."
    )
    keys: dict[str, Annotated[str, AfterValidator(_dealers_command)]] = Field(
        {},
        description="Makes it a keypad or pedal, which reads no cards: each key's dealer's "
        'command, as in `{ F1 = "round" }`.',
    )
    region: tuple[int, int, int, int] | None = Field(
        None, description="`camera`: the part to watch, as [x, y, width, height] in pixels."
    )
    symbology: Literal["code128", "code39", "itf"] = Field(
        "code128", description="`camera`: the kind of barcode on the cards."
    )
    own_decoder: bool = Field(True, description="`camera`: false uses the libraries alone.")

    size: tuple[Pixels, Pixels] | None = Field(
        None, description="Both cameras: the [width, height] to ask of a USB camera."
    )
    player: Area | None = Field(
        None, description="`felt-camera`: where Player's cards lie, as [x, y, width, height]."
    )
    banker: Area | None = Field(None, description="`felt-camera`: where Banker's cards lie.")
    faces: Path | None = Field(
        None, description="`felt-camera`: the folder of a deck that `faces learn` has learned."
    )

    @model_validator(mode="before")
    @classmethod
    def _a_felt_camera_is_a_witness(cls, given: object) -> object:
        if isinstance(given, dict) and DRIVERS.get(str(given.get("driver")), Driver()).watches_felt:
            return {"role": "witness", **given}
        return given

    @property
    def kind(self) -> Driver:
        return DRIVERS[self.driver]

    @property
    def all_keys(self) -> dict[str, str]:
        if not self.keys or self.driver != "keyboard" or self.port == "-":
            return self.keys
        bound = {key.upper().removeprefix("KEY_") for key in self.keys}
        free = [key for key in CALL_KEYS if bound.isdisjoint({key, _CHARACTERS.get(key, key[2:])})]
        return {key: CALL_KEYS[key] for key in free} | self.keys

    @model_validator(mode="after")
    def _fits_the_driver(self) -> Self:
        for option in dict.fromkeys(name for row in DRIVERS.values() for name in row.options):
            if getattr(self, option) and option not in self.kind.options:
                takers = [name for name, row in DRIVERS.items() if option in row.options]
                raise ValueError(f"{option} is only for the driver {_either(takers)}")
        if self.deals_in_burn_mode and self.driver != "bee-tek":
            raise ValueError("deals_in_burn_mode is only for the driver bee-tek")
        if self.kind.watches_felt and self.role != "witness":
            raise ValueError(f"a {self.driver} is always a witness")
        if not self.kind.sends_text and (self.framing.startswith("7") or self.flow == "xonxoff"):
            raise ValueError(f"the driver {self.driver} needs 8 data bits, and no xonxoff")
        if self.keys and (self.role == "witness" or self.position or self.prefixes or self.ack):
            raise ValueError(
                "a device with keys reads no cards, so it has no role, position, prefixes or ack"
            )
        _check_typed(self.prefixes, "prefix", "prefixes")
        _check_typed(self.keys, "key", "keys")
        return self


def _check_typed(texts: Collection[str], one: str, several: str) -> None:
    if not all(re.fullmatch("[!-~]{1,16}", text) for text in texts):
        raise ValueError(f"a {one} is 1 to 16 ASCII letters, digits or signs")
    if len({text.upper() for text in texts}) < len(texts):
        raise ValueError(f"two {several} differ only in case, which Caps Lock would swap")
