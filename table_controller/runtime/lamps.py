"""Lamps follow the table's updates. Each board has a thread, so a dead one delays nothing."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec import json

from drivers.device import SetupError
from drivers.lamps.link import BoardLink
from drivers.readings import Connected, Disconnected
from table_controller.contract.documents import StateDocument
from table_controller.contract.requests import Update
from table_controller.errors import InputError
from table_controller.runtime.equipment import Equipment
from table_controller.scanlog.device_inputs import board_config, link_of
from table_controller.settings.lamps import Lamp, LampSettings

# A healthy table's thread can idle for a second, and then wait another for the broker.
STUCK_SECONDS = 2.5

_decode = json.Decoder(StateDocument).decode


def lit_lamps(state: StateDocument, stopped: bool = False) -> set[Lamp]:
    """`stopped`: the table takes no card and no command, whatever its state says."""
    held = stopped or state.incident is not None
    phase = None if held else state.phase
    takes_bets = phase in ("betting", "last_bets") and bool(state.bets)
    lamps: dict[Lamp, bool] = {
        "betting": takes_bets,
        "last_bets": takes_bets and phase == "last_bets",
        "dealing": phase == "dealing" and state.prompt != "wait_for_witness",
        "confirming": phase == "confirming",
        "held": held,
        "last_hand": state.last_hand,
    }
    return {lamp for lamp, is_lit in lamps.items() if is_lit}


class Lamps:
    """They are dark until the first update, and from `stop` on."""

    def __init__(
        self,
        boards: Mapping[str, LampSettings],
        equipment: Equipment,
        seconds_unresponsive: Callable[[], float],
    ) -> None:
        self._update: Update | None = None
        self._seconds_unresponsive = seconds_unresponsive
        self._links = []

        def note(name: str, reading: Connected | Disconnected) -> None:
            equipment.note("lamps", link_of(reading, name))

        for name, board in boards.items():
            wanted = partial(self._outputs, board.channels)
            try:
                link = BoardLink(board_config(board), wanted, partial(note, name))
            except SetupError as error:
                raise InputError(f"lamps.{name}: {error}") from None
            self._links.append(link)

    def start(self) -> None:
        for link in self._links:
            link.start()

    def stop(self) -> None:
        links, self._links = self._links, []
        for link in links:
            link.stop()
        for link in links:
            link.join()

    def on_update(self, update: Update) -> None:
        self._update = update
        for link in self._links:
            link.wake()

    def _outputs(self, channels: Mapping[Lamp, int]) -> set[int]:
        if (update := self._update) is None:
            return set()
        stopped = bool(update.fault) or self._seconds_unresponsive() > STUCK_SECONDS
        return {channels[lamp] for lamp in lit_lamps(_decode(update.state), stopped) & {*channels}}
