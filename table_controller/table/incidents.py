"""Each kind of incident: what it means, and what may close it.

Staff are told `incident.CODE` from the catalogue, where a kind has one code for each cause.
An incident's facts name a card only once bets have closed on it: see `Table.withheld_from`.
"""

from typing import NamedTuple

from table_controller.contract.documents import Prompt
from table_controller.contract.events import IncidentKind


class Kind(NamedTuple):
    means: str
    rescan: bool = False  # the dealer can close it alone, with `rescan`
    prompt: Prompt = "rescan"  # what the dealer is then told to do
    enter: bool = True  # a manager can close it by typing the card that is owed
    gives_way_to: tuple[IncidentKind, ...] = ()  # more specific kinds, which replace it


_GRAVER: tuple[IncidentKind, ...] = ("device_disagrees", "device_error", "stalled")

INCIDENTS: dict[IncidentKind, Kind] = {
    "overdraw": Kind(
        "A card was scanned after the hand was complete.",
        rescan=True,
        prompt="compare",
        enter=False,
    ),
    "underdraw": Kind(
        "A new round or shoe was asked for while a card is owed.",
        rescan=True,
        prompt="compare",
        gives_way_to=("stalled",),
    ),
    "card_timeout": Kind(
        "A card has been owed for `rounds.card_timeout_seconds`.",
        rescan=True,
        gives_way_to=("defective_barcode", *_GRAVER),
    ),
    "early_card": Kind(
        "A card was scanned while bets were open, or with no round open.",
        enter=False,
    ),
    "card_after_last_hand": Kind(
        "A card was scanned between two shoes.",
        enter=False,
    ),
    "defective_barcode": Kind(
        "`scans.read_attempts` reads failed in a row, or the dealer gave `defective`.",
    ),
    "impossible_card": Kind(
        "A copy too many of a card came out, a card of another set, or a second cutting card.",
    ),
    "misplaced_card": Kind(
        "A reader that knows positions has a card where the rule does not.",
        rescan=True,
        prompt="compare",
        gives_way_to=("stalled",),
    ),
    "device_disagrees": Kind(
        "An electronic shoe's result is not the one that its cards make.",
    ),
    "device_error": Kind(
        "An electronic shoe reports a fault, or one of its messages was lost.",
    ),
    "device_lost": Kind(
        "A card reader's link dropped during a round.",
        rescan=True,
        gives_way_to=_GRAVER,
    ),
    "restarted": Kind(
        "The controller came back during a round.",
        rescan=True,
        gives_way_to=_GRAVER,
    ),
    "manual": Kind(
        "Somebody gave `pause`.",
        gives_way_to=_GRAVER,
    ),
    "witness_disagrees": Kind(
        "A witness is sure of other cards than were scanned.",
        rescan=True,
        gives_way_to=("stalled",),
    ),
    "stalled": Kind(
        "A scan was delayed, and may have come while bets were open, or belong to the hand before.",
        enter=False,
    ),
    "close_unheard": Kind(
        "Betting stopped before the close that consumers know, and the broker missed that.",
        enter=False,
    ),
    "takeover": Kind(
        "This journal is new, and the table's former PC left a round unfinished.",
        enter=False,
    ),
}
