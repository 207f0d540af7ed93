"""Where a card goes: into the hand, under seal, to the burn, or into an incident."""

from table_controller.contract.events import ShoeBurned
from table_controller.game.drawing import FIRST_FOUR, Side
from table_controller.table import messages
from table_controller.table.context import TableContext
from table_controller.table.play import holds, rounds, shoes
from table_controller.table.state import Card, Round


def take_card(table: TableContext, card: Card, position: str | None = None) -> None:
    """`position` is where the card was read, if the device knows."""
    state, current = table.state, table.state.round
    if current is None or current.phase != "dealing":
        current = _take_outside_dealing(table, card, position)
        if current is None:
            return
    if state.incident:  # a kept card, dealt just now, turned out to be impossible
        table.reject("paused")
    elif current.next is None or current.from_shoe:
        _misplaced(table, card, position or "a scanner", "the shoe is dealing this hand")
    elif _is_in_place(table, card, position, current.next, len(current.hand(current.next)) + 1):
        rounds.deal(table, current, card)


def hold_after_last_hand(table: TableContext, card: Card | None) -> None:
    next_step = messages.CHANGE_CARDS if table.state.change_reasons else messages.SHUFFLE
    message = messages.CARD_AFTER_LAST_HAND.format(next_step=next_step)
    holds.hold(table, "card_after_last_hand", message, card=card)


def _take_outside_dealing(table: TableContext, card: Card, position: str | None) -> Round | None:
    """Returns the round if the card is to be dealt in it after all."""
    state, current = table.state, table.state.round
    table.note_loose_card()
    if (current and current.phase == "confirming") or holds.in_overdraw_window(state):
        hold_overdraw(table, card)
    elif current is None:
        return _take_between_rounds(table, card, position)
    elif current.closes_at is None:
        rounds.close_bets(table, current)
        return current
    elif state.rules.seal and len(current.sealed) < 4 and not current.from_shoe:
        order = FIRST_FOUR[current.order][: len(current.sealed) + 1]
        if _is_in_place(table, card, position, order[-1], order.count(order[-1])):
            current.sealed.append(card)
            current.begun = True
    else:
        holds.hold(table, "early_card", messages.EARLY_CARD, card=card)
    return None


def _take_between_rounds(table: TableContext, card: Card, position: str | None) -> Round | None:
    state = table.state
    shoes.start_if_unasked(table)
    if not shoes.in_play(state):
        hold_after_last_hand(table, card)
    elif state.shoe.stage == "burning" or position == "burn":
        _burn(table, card)
    elif holds.card_opens_round(state):
        return rounds.open_round(table, by_card=True)
    elif state.previous and state.previous.winner and not state.closed:
        hold_overdraw(table, card)
    else:
        holds.hold(table, "early_card", messages.CARD_WITHOUT_ROUND, card=card)
    return None


def hold_overdraw(table: TableContext, card: Card | None) -> None:
    """It belongs to the hand whose result is waiting, or else to the latest result."""
    state, current = table.state, table.state.round
    if current and current.phase == "confirming":
        spoiled, remedy = current.key, messages.REMEDY_BEFORE_RESULT
    else:
        assert state.result_key is not None
        shoe, number, round_id = spoiled = state.result_key
        name = number if shoe == state.shoe.number else round_id
        remedy = messages.REMEDY_AFTER_RESULT.format(round=name)
    may_keep = card and not holds.why_no_round_for_card(state, spoiled)
    message = messages.OVERDRAW.format(keep=messages.OR_KEEP if may_keep else "", remedy=remedy)
    holds.hold(table, "overdraw", message, card=card, spoils=spoiled)


def _burn(table: TableContext, card: Card) -> None:
    state, shoe = table.state, table.state.shoe
    if shoes.cannot_hold(state, card):
        rounds.hold_impossible(table, card, "This burn card")
        return
    if not shoe.kept:
        state.loose_since = None
    if card.twin:
        # If one card was read twice, the burn ends a card early and that card opens a round.
        state.doubt_next_round = True
        shoe.drawn += 1
    else:
        shoes.count(state, card)
    if shoe.stage != "burning":  # a reader's own burn mode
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
    _misplaced(table, card, position, f"the next is {messages.place(side, number)}")
    return False


def _misplaced(table: TableContext, card: Card, actual: str, expected: str) -> None:
    message = messages.MISPLACED_CARD.format(actual=actual, expected=expected)
    holds.hold(table, "misplaced_card", message, card=card)
