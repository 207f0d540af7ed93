"""Where a good card goes: into the hand, under seal, to the burn, or into an incident."""

from collections.abc import Callable

from table_controller.contract.events import ShoeBurned
from table_controller.game.drawing import FIRST_FOUR, Side
from table_controller.table import doubts
from table_controller.table.context import TableContext
from table_controller.table.moments import Moment, card_opens_round, moment_of
from table_controller.table.play import holds, repeats, rounds, shoes
from table_controller.table.state import Card, RoundKey, State
from table_controller.words import Args, Phrase, refusal

# For so long after a result has been shown, a card may still belong to its hand.
LATE_CARD_MS = 5000

# The third argument is where the card was read, if the device knows.
Step = Callable[[TableContext, Card, str | None], None]


def take(table: TableContext, card: Card, position: str | None = None) -> None:
    state = table.state
    if state.incident:  # a kept card, dealt just now, turned out to be impossible
        table.reject("paused")
        return
    moment = moment_of(state)
    if moment not in ("card_owed", "shoe_deals"):
        table.note_loose_card()
        repeats.note_undealt(state, card.face)
    if position == "burn" and moment in ("idle", "card_opens", "after_result"):
        moment = "burning"  # a reader's own burn mode
    ON_CARD[moment](table, card, position)


def could_be_dealt(state: State) -> bool:
    """Whether a good card would be taken now, were the table not held."""
    moment = moment_of(state)
    if moment == "shoe_ready":
        return state.rules.game.burn != "none" or card_opens_round(state)
    if moment == "shoe_deals":
        return state.round is not None and state.round.next is not None
    return moment in ("burning", "card_opens", "bets_untimed", "bets_sealing", "card_owed")


def is_awaited(state: State) -> bool:
    """Whether the dealer has reason to offer a card, so that one which will not read matters."""
    current = state.round
    if current and current.bets_open:
        return current.closes_at is None or (state.rules.seal and len(current.sealed) < 4)
    return could_be_dealt(state)


def owed_place(state: State) -> str | None:
    """Where a good card would go now, as in "banker-2". A burn card has no place."""
    current, moment = state.round, moment_of(state)
    burns = moment == "burning" or (moment == "shoe_ready" and state.rules.game.burn != "none")
    if burns or not could_be_dealt(state):
        return None
    if current and current.next and not current.sealed:
        return f"{current.next}-{len(current.hand(current.next)) + 1}"
    count = len(current.places()) if current else int(state.shoe.kept is not None)
    sides = FIRST_FOUR[current.order if current else state.shoe.game.scan_order][: count + 1]
    return f"{sides[-1]}-{sides.count(sides[-1])}" if count < 4 else None


def why_not_kept(state: State, card: Card, spoiled: RoundKey | None) -> Phrase | None:
    """Why a card that was overdrawn in that round cannot be kept for the next."""
    if card.twin and state.rules.edition > 2:
        return refusal("may_be_last_card")
    same_shoe = spoiled is not None and spoiled[0] == state.shoe.number
    if not same_shoe or state.shoe.stage != "playing" or shoes.reason_to_end(state):
        return refusal("no_further_round")
    if state.shoe.kept:
        return refusal("card_already_kept")
    if state.round and state.round.phase != "confirming":
        return refusal("next_round_open")
    return None


def hold_defective(table: TableContext) -> None:
    shoes.start_if_unasked(table)
    holds.hold(table, "defective_barcode")


def hold_after_last_hand(table: TableContext, card: Card | None, _: object = None) -> None:
    holds.hold(table, "card_after_last_hand", card=card, new_cards=bool(table.state.change_reasons))


def hold_overdraw(table: TableContext, card: Card | None, _: object = None) -> None:
    """The card belongs to the hand whose result is waiting, or else to the latest result."""
    state, current = table.state, table.state.round
    facts: Args = {}
    if current and current.phase == "confirming":
        code = "overdraw_before_call" if state.rules.confirm == "call" else "overdraw_before_result"
        spoiled: RoundKey | None = current.key
    else:
        code, spoiled, facts = "overdraw", state.result_key, holds.latest_result(state)
    may_keep = bool(card and not why_not_kept(state, card, spoiled))
    holds.hold(table, "overdraw", code, card=card, spoils=spoiled, may_keep=may_keep, **facts)


def _hold_early(table: TableContext, card: Card, _: object) -> None:
    state, shown_until = table.state, table.state.result_until
    follows_result = state.previous and state.previous.winner and not state.shoe.results[-1].voided
    is_soon = shown_until and (state.now or 0) < shown_until + LATE_CARD_MS
    if state.round is None:
        holds.hold(table, "early_card", "card_without_round", card=card)
    elif follows_result and is_soon and state.rules.edition > 2:
        holds.hold(
            table, "early_card", "card_after_result", card=card, **holds.latest_result(state)
        )
    else:
        holds.hold(table, "early_card", card=card)


def _hold_misplaced(table: TableContext, card: Card, position: str | None) -> None:
    holds.hold(table, "misplaced_card", "scan_in_shoes_hand", card=card, read_at=position)


def _deal(table: TableContext, card: Card, position: str | None) -> None:
    current = table.round_in_play()
    assert current.next is not None
    if _is_in_place(table, card, position, current.next, len(current.hand(current.next)) + 1):
        rounds.deal(table, current, card)


def _seal(table: TableContext, card: Card, position: str | None) -> None:
    current = table.round_in_play()
    order = FIRST_FOUR[current.order][: len(current.sealed) + 1]
    if _is_in_place(table, card, position, order[-1], order.count(order[-1])):
        current.sealed.append(card)
        current.begun = True


def _burn(table: TableContext, card: Card, _: object) -> None:
    state, shoe = table.state, table.state.shoe
    if shoes.why_impossible(table, card):
        rounds.hold_impossible(table, card, "impossible_burn_card")
        return
    if not shoe.kept:
        state.loose_since = None
    if card.twin:
        # If one card was read twice, the burn ends a card early and that card opens a round.
        doubts.record(state, "burn_repeat")
        shoe.drawn += 1
    else:
        shoes.count(state, card)
    if shoe.stage != "burning":
        table.emit(ShoeBurned(shoe.number, None, 1))
        return
    if shoe.burn_card is None:
        shoe.burn_card, shoe.burn_left = card.face, shoes.burn_count(card.face)
    else:
        shoe.burn_left -= 1
    if shoe.game.burn == "first-card" or shoe.burn_left == 0:
        shoe.drawn += shoe.burn_left
        shoe.stage, shoe.burn_left = "playing", 0
        table.emit(ShoeBurned(shoe.number, shoe.burn_card, shoes.burn_count(shoe.burn_card)))


def _is_in_place(
    table: TableContext, card: Card, position: str | None, side: Side, number: int
) -> bool:
    if position is None or position in (side, f"{side}-{number}"):
        return True
    expected = {"hand": side, "position": number}
    holds.hold(table, "misplaced_card", card=card, read_at=position, next=expected)
    return False


def _then_again(first: Callable[[TableContext], object]) -> Step:
    """Returns a step that runs `first`, and then takes the card at the moment that follows."""

    def step(table: TableContext, card: Card, position: str | None) -> None:
        first(table)
        take(table, card, position)

    return step


# What a good card does at a table that is not held.
ON_CARD: dict[Moment, Step] = {
    "shoe_ready": _then_again(shoes.start),
    "no_shoe": hold_after_last_hand,
    "burning": _burn,
    "idle": _hold_early,
    "card_opens": _then_again(lambda table: rounds.open_round(table, by_card=True)),
    "bets_untimed": _then_again(lambda table: rounds.close_by_card(table, table.round_in_play())),
    "bets_sealing": _seal,
    "bets_timed": _hold_early,
    "card_owed": _deal,
    "shoe_deals": _hold_misplaced,
    "result_waits": hold_overdraw,
    "result_fresh": hold_overdraw,
    "after_result": hold_overdraw,
}
