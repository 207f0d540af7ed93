"""A table's sets of cards: one is in the shoe while the others rest, each with its own age.

`State.cards_since` and `State.change_reasons` are always those of the set in play.
"""

from table_controller.contract.events import CardsChanged, ChangeDue, ChangeReason
from table_controller.game.cards import DECK
from table_controller.table.context import TableContext
from table_controller.table.state import CardSet, State
from table_controller.words import Phrase, phrase

OF_THE_WHOLE_TABLE = ("idle", "video_lost")  # nobody was watching the resting cards either
CARDS_IN_A_HAND = 4.94
DEALING_MS = 10_000


def in_play(state: State) -> str | None:
    """The set in the shoe: the first in the settings, until a `shoe` command names another."""
    names = state.rules.sets
    return state.card_set if state.card_set in names else next(iter(names), None)


def change_reasons(state: State, name: str | None) -> list[ChangeReason]:
    if name in (None, in_play(state)):
        return state.change_reasons
    return state.sets[name].change_reasons if name in state.sets else []


def too_old_at(state: State, name: str | None = None) -> int | None:
    since, reasons = state.cards_since, state.change_reasons
    if name is not None and name != in_play(state):
        resting = state.sets.get(name, CardSet())
        since, reasons = resting.since, resting.change_reasons
    if since is None or reasons or not state.rules.change_ms:
        return None
    return since + state.rules.change_ms


def would_outlast(state: State, name: str | None = None) -> bool:
    """Whether those cards would grow too old in a shoe that started now."""
    rules, end = state.rules, too_old_at(state, name)
    round_ms = rules.betting_ms + DEALING_MS + rules.result_ms
    shoe_ms = rules.game.decks * len(DECK) / CARDS_IN_A_HAND * round_ms
    return end is not None and end < (state.now or 0) + shoe_ms


def change_due(table: TableContext, reason: ChangeReason, name: str | None = None) -> None:
    state = table.state
    names = [name or in_play(state)]
    if reason in OF_THE_WHOLE_TABLE:
        names += [other for other in state.rules.sets if other in state.sets and other not in names]
    for each in names:
        if reason not in (reasons := change_reasons(state, each)):
            reasons.append(reason)
            table.emit(ChangeDue(reason, each))


def put_in_play(table: TableContext, name: str | None, new_cards: bool) -> None:
    state, earlier = table.state, in_play(table.state)
    if earlier:
        rested = state.sets.setdefault(earlier, CardSet())
        rested.codes |= state.shoe.seen_codes
        state.card_set = name = name or earlier
        chosen = state.sets.setdefault(name, CardSet())
        rested.since, rested.change_reasons = state.cards_since, state.change_reasons
        state.cards_since, state.change_reasons = chosen.since, [*chosen.change_reasons]
        if new_cards and chosen.codes:
            chosen.codes, chosen.former_codes = set(), chosen.codes
    if new_cards:
        table.emit(CardsChanged(state.card_set if earlier else None, (*state.change_reasons,)))
        state.change_reasons = []
    if new_cards or state.cards_since is None:
        state.cards_since = state.active_at = state.now


def why_foreign(table: TableContext, code: str | None) -> Phrase | None:
    """Why a code is of another set. Only a code table with room for two whole sets can tell."""
    state = table.state
    if len(table.codes) < 2 * len(DECK) * state.shoe.game.decks:
        return None
    for name, cards in state.sets.items():
        if code in cards.former_codes:
            return phrase("impossible.old_cards", set=name)
        if code in cards.codes and name != in_play(state):
            return phrase("impossible.other_set", set=name)
    return None


def is_resting(state: State, code: str | None) -> bool:
    return any(code in cards.codes for name, cards in state.sets.items() if name != in_play(state))
