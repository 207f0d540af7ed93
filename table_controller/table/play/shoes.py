"""The shoe: its start and end, the cutting card, its count of cards, and card changes."""

from table_controller.contract.events import (
    ChangeDue,
    ChangeReason,
    CutCard,
    ShoeEnded,
    ShoeEndReason,
    ShoeStarted,
)
from table_controller.contract.inputs import Configure
from table_controller.game.cards import VALUES
from table_controller.game.roads import ShoeResult
from table_controller.table.context import TableContext
from table_controller.table.doubts import DOUBTS
from table_controller.table.moments import shoe_starts_unasked
from table_controller.table.state import Card, Shoe, State

LONGEST_HAND = 6


def start(table: TableContext, new_cards: bool = False, asked: bool = False) -> None:
    state = table.state
    end(table, "new_shoe")
    if state.shoe.stage != "unopened":
        if state.shoe.game != state.rules.game:
            table.payouts.clear()
        state.shoe = Shoe(state.shoe.number + 1, state.rules.game)
    state.shoe.stage = "playing" if state.shoe.game.burn == "none" else "burning"
    state.previous = state.last_code = None
    state.showing_result = False
    # A failed read just now may have been this shoe's first card. `doubtful` heeds none of that.
    ahead = [] if asked else state.doubts_ahead
    state.doubts_ahead = [each for each in ahead if "doubtful" not in DOUBTS[each].heeded_by]
    state.failed_reads = state.dropped = state.dropped_ahead = 0
    if new_cards:
        state.change_reasons = []
    if new_cards or state.cards_since is None:
        state.cards_since = state.active_at = state.now
    table.emit(ShoeStarted(state.shoe.number, new_cards))


def on_settings(table: TableContext, settings: Configure) -> None:
    """A shoe keeps the game that it began with."""
    state, game = table.state, settings.rules.game
    state.rules, table.codes = settings.rules, settings.codes
    if state.shoe.untouched and state.shoe.game != game:
        state.shoe.game = game
        table.payouts.clear()
        if state.shoe.in_play:
            state.shoe.stage = "playing" if game.burn == "none" else "burning"


def start_if_unasked(table: TableContext) -> None:
    if shoe_starts_unasked(table.state):
        start(table)


def end(table: TableContext, reason: ShoeEndReason) -> None:
    state = table.state
    if state.shoe.in_play:
        state.shoe.stage = "ended"
        state.shoe.kept = None
        state.auto_running = False
        table.emit(ShoeEnded(state.shoe.number, reason))


def reason_to_end(state: State) -> ShoeEndReason | None:
    """Why no further round may be dealt from this shoe."""
    shoe = state.shoe
    if must_change_now(state):
        return "card_change"
    if shoe.last_round is not None and shoe.rounds >= shoe.last_round:
        return "cut_card"
    return "out_of_cards" if shoe.remaining < LONGEST_HAND else None


def cut(table: TableContext) -> None:
    state, shoe = table.state, table.state.shoe
    current = state.round
    if current is None or current.phase == "confirming":
        shoe.last_round = shoe.rounds + 1
    else:
        shoe.last_round = shoe.rounds + (current.begun and shoe.game.after_cut == "one-more")
    shoe.drawn_at_cut = shoe.drawn
    table.emit(CutCard(shoe.number, shoe.last_round))


def burn_count(shown: str) -> int:
    return VALUES[shown] or 10


def cannot_hold(state: State, card: Card) -> bool:
    shoe = state.shoe
    return shoe.seen.get(card.face, 0) >= shoe.game.decks or card.code in shoe.seen_codes


def count(state: State, card: Card) -> None:
    shoe = state.shoe
    shoe.drawn += 1
    shoe.seen[card.face] = shoe.seen.get(card.face, 0) + 1
    if state.rules.unique_codes and card.code:
        shoe.seen_codes.add(card.code)


def uncount(state: State, card: Card) -> None:
    shoe = state.shoe
    shoe.drawn -= 1
    shoe.seen[card.face] -= 1
    shoe.seen_codes.discard(card.code or "")


def standing_results(shoe: Shoe) -> tuple[ShoeResult, ...]:
    return tuple(
        ShoeResult(played.winner, played.total, played.player_pair, played.banker_pair)
        for played in shoe.results
        if not played.voided
    )


def must_change_now(state: State) -> bool:
    """Cards that are only old may be played out."""
    return bool(state.change_reasons) and state.change_reasons != ["age"]


def idle_at(state: State) -> int | None:
    if state.active_at is None or not state.rules.idle_ms or must_change_now(state):
        return None
    return state.active_at + state.rules.idle_ms


def change_due(table: TableContext, reason: ChangeReason) -> None:
    if reason not in table.state.change_reasons:
        table.state.change_reasons.append(reason)
        table.emit(ChangeDue(reason))
