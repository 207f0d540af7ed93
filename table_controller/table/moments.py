"""The moments of a table's play. One is derived from the state, and is never stored.

A hold is no moment: it stops the table at whichever moment it has reached.
"""

from typing import Literal

from table_controller.table.state import State

Moment = Literal[
    "shoe_ready",
    "no_shoe",
    "burning",
    "idle",
    "card_opens",
    "bets_untimed",
    "bets_sealing",
    "bets_timed",
    "card_owed",
    "shoe_deals",
    "result_waits",
    "result_fresh",
    "after_result",
]
MOMENTS: dict[Moment, str] = {
    "shoe_ready": "No shoe is in play, and the next one needs no `shoe` command.",
    "no_shoe": "The shoe is over. The cards are being shuffled or changed.",
    "burning": "The shoe's first cards are being burned.",
    "idle": "No round is open, and the latest one, if there was one, had no result.",
    "card_opens": "No round is open, and a card would open one.",
    "bets_untimed": "Bets are open, with no betting clock.",
    "bets_sealing": "The betting clock runs, and there is room for another sealed card.",
    "bets_timed": "The betting clock runs, and no card may be scanned.",
    "card_owed": "Bets are closed, and a hand is owed a card.",
    "shoe_deals": "Bets are closed, and an electronic shoe runs the hand.",
    "result_waits": "The hand is complete, and its result is not published yet.",
    "result_fresh": "A result was published less than `rounds.result_seconds` ago.",
    "after_result": "That time is over, and the next round is not open yet.",
}


def moment_of(state: State) -> Moment:
    current, shoe = state.round, state.shoe
    if current and current.phase == "dealing":
        return "card_owed" if current.next and not current.from_shoe else "shoe_deals"
    if current and current.phase == "confirming":
        return "result_waits"
    if state.result_until is not None and state.now is not None and state.now < state.result_until:
        return "result_fresh"
    if current and current.closes_at is None:
        return "bets_untimed"
    if current:
        has_room = state.rules.seal and len(current.sealed) < 4 and not current.from_shoe
        return "bets_sealing" if has_room else "bets_timed"
    if not shoe.in_play:
        return "shoe_ready" if shoe_starts_unasked(state) else "no_shoe"
    if shoe.stage == "burning":
        return "burning"
    if card_opens_round(state):
        return "card_opens"
    had_result = state.previous and state.previous.winner and not state.closed
    return "after_result" if had_result else "idle"


def shoe_starts_unasked(state: State) -> bool:
    """Whether a card or `round` would start a shoe, with no `shoe` command."""
    if state.change_reasons:
        return False
    stage = state.shoe.stage
    return stage == "unopened" or (stage == "ended" and state.rules.game.new_shoe == "auto")


def card_opens_round(state: State) -> bool:
    if state.closing:
        return False
    # With no clock to open it, an `auto` table's next round waits for its first card.
    untimed_auto = state.now is None and state.auto_running and state.rules.open == "auto"
    return state.rules.open == "first-card" or untimed_auto


def is_reading_cards(state: State) -> bool:
    """Whether a scanner is owed a card of a hand that is under way."""
    moment = moment_of(state)
    return moment == "card_owed" or (
        moment == "bets_sealing" and state.round is not None and state.round.begun
    )
