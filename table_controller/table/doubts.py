"""Each reason for which a result waits for the dealer's `confirm`, and what she is asked.

Its meaning is the catalogue's `doubt_meaning.NAME`. A hand is clean until a doubt is recorded.
Every rejected scan, hold, command and input records one, unless it is declared harmless.
"""

from typing import Literal, NamedTuple

from table_controller.contract.events import Doubt
from table_controller.table.state import RoundState, State


class Row(NamedTuple):
    asks: str  # the code of its `question` in the catalogue
    # Which cards the display marks. "onwards": all since the doubt arose. "card": the latest card
    # at that time. "equals": that card, and those of the same rank and suit.
    marks: Literal["onwards", "card", "equals"] = "onwards"
    heeded_by: tuple[str, ...] = ("irregular", "always")  # values of `rounds.confirm`
    blinds_witnesses: bool = False  # a card-by-card witness may have missed the same card


_DOUBTFUL = ("doubtful", "irregular", "always")
_ANY = ("never", *_DOUBTFUL)

DOUBTS: dict[Doubt, Row] = {
    "twin": Row("alike", "equals", _DOUBTFUL),
    "read_again": Row("alike", "equals"),
    "repeat": Row("repeat", "card"),
    "late_repeat": Row("late_repeat", heeded_by=_DOUBTFUL),
    "burn_repeat": Row("burn_repeat", heeded_by=_DOUBTFUL),
    "failed_read": Row("failed_read"),
    "unknown_code": Row("unknown_code"),
    "split_read": Row("split_read"),
    "noise": Row("noise"),
    "typed_card": Row("typed_card", "card", _DOUBTFUL),
    "taken_back": Row("taken_back"),
    "rescanned": Row("rescanned"),
    "dropped_cards": Row("dropped_cards"),
    "stray_command": Row("stray_command"),
    "held": Row("held", heeded_by=_DOUBTFUL),
    "held_before": Row("held"),
    "turned_away": Row("turned_away", heeded_by=_DOUBTFUL),
    "not_listening": Row("unread"),
    "restart": Row("unread", blinds_witnesses=True),
    "outage": Row("unread", heeded_by=_DOUBTFUL),
    "stall": Row("stall"),
    "shoe_overruled": Row("shoe_overruled", heeded_by=_DOUBTFUL),
    "witness_unsure": Row("witness_unsure", heeded_by=_ANY),
    "witness_overruled": Row("witness_overruled", heeded_by=_ANY),
    "order_unseen": Row("order_unseen", heeded_by=_ANY),
    "unexpected": Row("unexpected"),
    "every_result": Row("check", heeded_by=("always",)),
}


def record(state: State, doubt: Doubt) -> None:
    """A doubt between rounds applies to the next hand, unless that has a betting clock."""
    if current := state.round:
        entry = doubt, len(current.dealt) + len(current.sealed)
        if entry not in current.doubts:
            current.doubts.append(entry)
    elif doubt not in state.doubts_ahead:
        state.doubts_ahead.append(doubt)


def recorded(state: State) -> list[Doubt]:
    """The doubts of the hand in play or, between rounds, of the next hand."""
    return [doubt for doubt, _ in state.round.doubts] if state.round else state.doubts_ahead


def heeded(current: RoundState, confirm: str) -> list[tuple[Doubt, int]]:
    """The doubts that make this hand wait, each with the number of cards that were out by then."""
    found = list(current.doubts)
    if current.kept:
        found.append(("held_before", 1))
    for count, (_, card) in enumerate(current.dealt, 1):
        if card.twin or card.again:
            found.append(("twin" if card.twin else "read_again", count))
        if card.entered_by:
            found.append(("typed_card", count))
    found = [entry for entry in found if confirm in DOUBTS[entry[0]].heeded_by]
    return found or ([("every_result", 0)] if confirm == "always" else [])


def names(current: RoundState, confirm: str) -> tuple[Doubt, ...]:
    return tuple(dict.fromkeys(doubt for doubt, _ in heeded(current, confirm)))
