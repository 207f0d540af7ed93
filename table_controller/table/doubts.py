"""Each reason for which a result waits for the dealer's `confirm`, and what she is asked.

A hand is clean until a doubt is recorded. Every rejected scan, hold, command and input records
one by default, so whoever adds a harmless one has to say that it is harmless.
"""

from typing import Literal, NamedTuple

from table_controller.contract.events import Doubt
from table_controller.table.state import RoundState, State


class Row(NamedTuple):
    means: str
    asks: str  # the code of its `question` in the catalogue
    # Which cards the display marks. "onwards": all since the doubt arose. "card": the latest card
    # at that time. "equals": that card, and those of the same rank and suit.
    marks: Literal["onwards", "card", "equals"] = "onwards"
    heeded_by: tuple[str, ...] = ("irregular", "always")  # values of `rounds.confirm`
    blinds_witnesses: bool = False  # a card-by-card witness may have missed the same card


_DOUBTFUL = ("doubtful", "irregular", "always")
_ANY = ("never", *_DOUBTFUL)

DOUBTS: dict[Doubt, Row] = {
    "twin": Row(
        "Two equal codes came running, from a reader that could have read one card twice.",
        "alike",
        "equals",
        _DOUBTFUL,
    ),
    "read_again": Row(
        "A card equals an earlier one of the hand, and its reader cannot tell the two apart.",
        "alike",
        "equals",
    ),
    "repeat": Row("A card's code came again so soon that it was not dealt.", "repeat", "card"),
    "late_repeat": Row(
        "A code was turned away as a repeat, though another card came in between.",
        "late_repeat",
        heeded_by=_DOUBTFUL,
    ),
    "burn_repeat": Row(
        "A burn card may have been read twice, or one of two equal ones lost.",
        "burn_repeat",
        heeded_by=_DOUBTFUL,
    ),
    "failed_read": Row("A barcode, or a message from the shoe, did not read.", "failed_read"),
    "unknown_code": Row("A code was read that is not in the code table.", "unknown_code"),
    "split_read": Row("Codes ran together, and were split.", "split_read"),
    "noise": Row("A card reader sent noise, or a warning.", "noise"),
    "typed_card": Row("A manager typed a card.", "typed_card", "card", _DOUBTFUL),
    "taken_back": Row(
        "A card was taken back, or a card opened the round straight after a cancelled one.",
        "taken_back",
    ),
    "rescanned": Row("The dealer gave `rescan`.", "rescanned"),
    "dropped_cards": Row("Cards fell to the floor.", "dropped_cards"),
    "stray_command": Row(
        "While a card was owed, a command was refused, or its barcode was scanned.", "stray_command"
    ),
    "held": Row("The table was held while cards could be scanned.", "held", heeded_by=_DOUBTFUL),
    "held_before": Row(
        "The table was held before that, or the first card was kept from an overdraw.", "held"
    ),
    "turned_away": Row(
        "A card was scanned during a hold, and not dealt.", "turned_away", heeded_by=_DOUBTFUL
    ),
    "not_listening": Row("A card reader's link was down.", "unread"),
    "restart": Row(
        "The controller was down, or could not write its journal.", "unread", blinds_witnesses=True
    ),
    "outage": Row(
        "A restart came after bets had closed, or `rounds.confirm_after_outage` applies.",
        "unread",
        heeded_by=_DOUBTFUL,
    ),
    "stall": Row("Scans were delayed by a frozen process or a stalled link.", "stall"),
    "shoe_overruled": Row(
        "A manager went on without the electronic shoe's result.",
        "shoe_overruled",
        heeded_by=_DOUBTFUL,
    ),
    "witness_unsure": Row(
        "A witness was silent, lost or unsure after `rounds.witness_seconds`.",
        "witness_unsure",
        heeded_by=_ANY,
    ),
    "witness_overruled": Row(
        "A witness still disagrees, after a rescan or a manager's `resume`.",
        "witness_overruled",
        heeded_by=_ANY,
    ),
    "unexpected": Row("Something happened that no rule calls harmless.", "unexpected"),
    "every_result": Row(
        "Every result is confirmed, and this hand has no other doubt.",
        "check",
        heeded_by=("always",),
    ),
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
