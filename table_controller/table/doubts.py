"""Each reason for which a result waits for the dealer's `confirm`."""

from typing import Literal

from table_controller.table.state import Round, State

Doubt = Literal[
    "twin",
    "typed_card",
    "held",
    "turned_away",
    "late_repeat",
    "burn_repeat",
    "outage",
    "shoe_overruled",
]
DOUBTS: dict[Doubt, str] = {
    "twin": "Two equal codes came running, from a reader that could have read one card twice.",
    "typed_card": "A manager typed a card.",
    "held": "The table was held while cards could be scanned.",
    "turned_away": "A card was scanned during a hold, and not dealt.",
    "late_repeat": "A code was turned away as a repeat, though another card came in between.",
    "burn_repeat": "A burn card may have been read twice, or one of two equal ones lost.",
    "outage": "The controller or a reader was down while cards could be scanned.",
    "shoe_overruled": "A manager went on without the electronic shoe's result.",
}


def record(state: State, doubt: Doubt) -> None:
    """Between rounds it falls on the next hand, unless a betting clock comes first."""
    if state.round:
        state.round.held_up = True
    else:
        state.doubt_next_round = True


def is_doubtful(current: Round) -> bool:
    return current.held_up or any(card.twin or card.entered_by for _, card in current.dealt)
