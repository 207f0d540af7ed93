"""The shoe: its start and end, the cutting card, its count of cards, and its shuffle."""

from table_controller.contract.events import (
    CutCard,
    ShoeEnded,
    ShoeEndReason,
    ShoeStarted,
    ShoeSuspect,
    SuspectReason,
)
from table_controller.contract.inputs import Configure
from table_controller.game import shuffles
from table_controller.game.cards import VALUES
from table_controller.game.roads import ShoeResult
from table_controller.table.context import TableContext
from table_controller.table.doubts import DOUBTS
from table_controller.table.moments import shoe_starts_unasked
from table_controller.table.play import card_sets
from table_controller.table.state import Card, Shoe, State
from table_controller.words import Phrase, phrase

LONGEST_HAND = 6
SHOES_REMEMBERED = 4


def start(
    table: TableContext, new_cards: bool = False, asked: bool = False, card_set: str | None = None
) -> None:
    state = table.state
    end(table, "new_shoe")
    card_sets.put_in_play(table, card_set, new_cards)
    if hands := " ".join([played.cards for played in state.shoe.results]).strip():
        state.earlier_shoes = [*state.earlier_shoes[1 - SHOES_REMEMBERED :], hands]
        table.stretches = None
    if state.shoe.stage != "unopened":
        if state.shoe.game != state.rules.game:
            table.payouts.clear()
        state.shoe = Shoe(state.shoe.number + 1, state.rules.game)
    state.shoe.stage = "playing" if state.shoe.game.burn == "none" else "burning"
    state.previous = state.last_code = None
    state.showing_result = False
    # A failed read just now may have been this shoe's first card. Keep such doubts, but
    # not those that count under `doubtful`, whose old logs must replay as they did.
    ahead = [] if asked else state.doubts_ahead
    state.doubts_ahead = [each for each in ahead if "doubtful" not in DOUBTS[each].heeded_by]
    state.failed_reads = state.dropped = state.dropped_ahead = 0
    cards = card_sets.in_play(state), state.shuffler, state.shoe.game.decks
    table.emit(ShoeStarted(state.shoe.number, new_cards, *cards))
    state.shuffler = None


def on_settings(table: TableContext, settings: Configure) -> None:
    """New game rules wait for the next shoe, unless no card of this one is out yet."""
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


def cut(table: TableContext, last_round: int | None = None) -> None:
    """Without `last_round`, the cutting card has come out just now."""
    state, shoe = table.state, table.state.shoe
    current = state.round
    if last_round:
        shoe.last_round = last_round
    elif current is None or current.phase == "confirming":
        shoe.last_round = shoe.rounds + 1
    else:
        shoe.last_round = shoe.rounds + (current.begun and shoe.game.after_cut == "one-more")
    shoe.drawn_at_cut = shoe.drawn
    table.emit(CutCard(shoe.number, shoe.last_round))


def burn_count(shown: str) -> int:
    return VALUES[shown] or 10


def why_impossible(table: TableContext, card: Card) -> Phrase | None:
    shoe = table.state.shoe
    if card.code in shoe.seen_codes:
        return phrase("impossible.same_card")
    if shoe.seen.get(card.face, 0) >= shoe.game.decks:
        return phrase("impossible.extra_copy", copy=shoe.game.decks + 1)
    return card_sets.why_foreign(table, card.code) if table.state.sets else None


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
    """A shoe may be finished if the only reason for new cards is their age."""
    return bool(state.change_reasons) and state.change_reasons != ["age"]


def idle_at(state: State) -> int | None:
    if state.active_at is None or not state.rules.idle_ms or must_change_now(state):
        return None
    return state.active_at + state.rules.idle_ms


def watch_shuffle(table: TableContext) -> None:
    """Called after each result. Reports a shoe whose cards come in a suspect order."""
    state, shoe = table.state, table.state.shoe
    if table.stretches is None:
        table.stretches = frozenset().union(*map(shuffles.stretches_of, state.earlier_shoes))
    latest = "".join([played.cards for played in shoe.results[-6:]])
    new = len(shoe.results[-1].cards)
    reason: SuspectReason
    if shuffles.is_in_deck_order(latest[-new - shuffles.STEPS_IN_ORDER - 1 :]):
        reason = "unshuffled"
    elif shuffles.repeats_a_stretch(latest, new, table.stretches):
        reason = "repeats_earlier_shoe"
    else:
        return
    if reason not in shoe.suspect:
        shoe.suspect.append(reason)
        table.emit(ShoeSuspect(shoe.number, reason))
