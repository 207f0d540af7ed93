"""Each kind of incident: what may close it, and what may replace it.

Its meaning is the catalogue's `incident_meaning.KIND`. Staff are told `incident.CODE`, where a
kind has one code for each cause. Facts name a card only once bets have closed on it.
"""

from typing import NamedTuple

from table_controller.contract.documents import Prompt
from table_controller.contract.events import IncidentKind


class Kind(NamedTuple):
    rescan: bool = False  # the dealer can close it alone, with `rescan`
    prompt: Prompt = "rescan"  # what the dealer is then told to do
    enter: bool = True  # a manager can close it by typing the card that is owed
    gives_way_to: tuple[IncidentKind, ...] = ()  # more specific kinds, which replace it


_GRAVER: tuple[IncidentKind, ...] = ("device_disagrees", "device_error", "stalled")

INCIDENTS: dict[IncidentKind, Kind] = {
    "overdraw": Kind(rescan=True, prompt="compare", enter=False),
    "underdraw": Kind(rescan=True, prompt="compare", gives_way_to=("stalled",)),
    "card_timeout": Kind(rescan=True, gives_way_to=("defective_barcode", *_GRAVER)),
    "early_card": Kind(enter=False),
    "card_after_last_hand": Kind(enter=False),
    "defective_barcode": Kind(),
    "impossible_card": Kind(),
    "misplaced_card": Kind(rescan=True, prompt="compare", gives_way_to=("stalled",)),
    "device_disagrees": Kind(),
    "device_error": Kind(),
    "device_lost": Kind(rescan=True, gives_way_to=_GRAVER),
    "restarted": Kind(rescan=True, gives_way_to=_GRAVER),
    "manual": Kind(gives_way_to=_GRAVER),
    "witness_disagrees": Kind(rescan=True, gives_way_to=("stalled",)),
    "stalled": Kind(enter=False),
    "close_unheard": Kind(enter=False),
    "takeover": Kind(enter=False),
    "call_disagrees": Kind(rescan=True),
    "hand_repeats": Kind(enter=False),
}
