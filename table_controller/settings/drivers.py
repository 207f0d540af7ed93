"""The capabilities of each driver's device.

Kept apart from `drivers/registry.py`, which replaying a log must not import.
"""

from typing import NamedTuple


class Driver(NamedTuple):
    options: tuple[str, ...] = ()  # the driver-specific settings that it accepts
    in_shoe: bool = False  # it reads each card once, as it is drawn, and names the card itself
    runs_hand: bool = False  # it also reports each card's place, and the result
    sends_text: bool = False  # so 7-bit framing and XON/XOFF are safe
    camera: bool = False  # it sends pictures, not bytes
    watches_felt: bool = False  # it reports whole hands, and so can only be a witness


DRIVERS = {
    "serial": Driver(("ack", "prefixes", "position", "keys"), sends_text=True),
    "ssi": Driver(("prefixes", "position")),
    "angel-eye": Driver(in_shoe=True, runs_hand=True),
    "bee-tek": Driver(("position",), in_shoe=True, sends_text=True),
    "keyboard": Driver(("prefixes", "position", "keys")),
    "camera": Driver(("position", "size"), camera=True),
    "felt-camera": Driver(("player", "banker", "faces", "size"), camera=True, watches_felt=True),
}
