"""Derives the setup of the simulated staff and devices from the settings."""

from typing import Any

from simulators.house import House
from table_controller.codes.tables import printed_codes
from table_controller.errors import InputError
from table_controller.settings.configure import configure
from table_controller.settings.devices import DeviceSettings
from table_controller.settings.loading import DEFAULT_DEVICE
from table_controller.settings.model import Settings


def simulated_device(settings: Settings) -> tuple[str, DeviceSettings]:
    """Returns the first dealing device, set to read every card."""
    return _first(settings, "dealing") or (DEFAULT_DEVICE, DeviceSettings())


def simulated_witness(settings: Settings) -> tuple[str, DeviceSettings] | None:
    if sum(device.role == "witness" for device in settings.devices.values()) > 1:
        raise InputError("one witness can be simulated, and these settings have several")
    return _first(settings, "witness")


def _first(settings: Settings, role: str) -> tuple[str, DeviceSettings] | None:
    for name, device in settings.readers.items():
        if device.role == role:
            return name, device.model_copy(update={"position": None, "region": None})
    return None


def house_of(settings: Settings, command_cards: bool = False) -> House:
    _, device = simulated_device(settings)
    in_shoe, runs_hand = device.kind.in_shoe, device.kind.runs_hand
    if in_shoe and not runs_hand and settings.cards.codes.lower() != "standard":
        raise InputError(
            f"a {device.driver} shoe names its cards itself: give --set cards.codes=standard"
        )
    codes = printed_codes(settings.cards.codes)
    digits_only = device.driver == "camera" and device.symbology == "itf"
    if digits_only and not all(code.isdecimal() for own in codes.values() for code in own):
        raise InputError("an ITF barcode holds only digits: give --set cards.codes=suit-digit")
    return House(
        codes=codes,
        decks=settings.game.decks,
        unique_codes=configure(settings).rules.unique_codes and not in_shoe,
        burn=settings.game.burn,
        by_hand=settings.game.scan_order == "by-hand" and not runs_hand,
        betting_clock=settings.rounds.open != "first-card",
        seals=settings.rounds.early_cards == "seal",
        repeat_seconds=settings.scans.repeat_ms / 1000,
        driver=device.driver,
        reads_in_shoe=in_shoe,
        runs_hand=runs_hand,
        prefixes={place: prefix for prefix, place in device.prefixes.items()},
        command_cards=command_cards and not (in_shoe or digits_only),
        takes_calls=settings.rounds.confirm == "call",
        has_witness=simulated_witness(settings) is not None,
    )


def device_options(device: DeviceSettings) -> dict[str, Any]:
    """Returns the simulator options that match the driver's settings."""
    setting = {"serial": "ack", "keyboard": "layout", "camera": "symbology"}.get(device.driver)
    return {setting: getattr(device, setting)} if setting else {}
