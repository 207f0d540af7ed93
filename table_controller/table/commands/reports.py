"""The dealer's reports of the cutting card and of dropped cards.

A screen asks her to confirm these, and play goes on meanwhile. So each belongs to the round that
it names, which is the one in which she began it, and is taken even if that round has passed.
"""

from table_controller.contract import events
from table_controller.contract.inputs import Command
from table_controller.table.commands.rule import Rule, keyword
from table_controller.table.context import TableContext
from table_controller.table.moments import shoe_starts_unasked
from table_controller.table.play import card_sets, holds, shoes
from table_controller.words import Phrase, refusal

MOST_DROPPED_CARDS = 3


def may_come_late(table: TableContext, command: Command) -> bool:
    state, named = table.state, table.named_round(command.round_id or "")
    if named is None or named > (state.shoe.number, state.shoe.rounds):
        return False
    if command.name == "cut":
        return bool(command.argument) and named[0] == state.shoe.number
    return command.name == "dropped" and state.rules.edition > 2


def _why_no_cut(table: TableContext, _: Command) -> Phrase | None:
    shoe = table.state.shoe
    if shoe.stage == "ended" or not (shoe.in_play or shoe_starts_unasked(table.state)):
        return refusal("no_shoe")
    if shoe.last_round is not None:
        return refusal("already_cut", round=shoe.last_round)
    return None


def _cut(table: TableContext, command: Command) -> None:
    shoes.start_if_unasked(table)
    state, shoe = table.state, table.state.shoe
    named = table.named_round(command.round_id or "")
    if not (command.argument and named):
        shoes.cut(table)
        return
    more = {"before-hand": 0, "mid-hand": shoe.game.after_cut == "one-more", "after-hand": 1}
    last_round = named[1] + more[command.argument]
    shoes.cut(table, max(last_round, shoe.rounds))
    if state.round and last_round < shoe.rounds:
        holds.hold(table, "manual", "cut_too_late", last_round=last_round)


def _dropped(table: TableContext, command: Command) -> None:
    state, shown = table.state, table.state.round or table.state.previous
    count, round_id = int(command.argument), command.round_id or ""
    if (named := table.named_round(round_id)) and not (shown and shown.key[2] == round_id):
        count = state.dropped_earlier[round_id] = state.dropped_earlier.get(round_id, 0) + count
        table.emit(events.CardsDropped(*named, round_id, count))
    else:
        if not (state.round or state.showing_result):
            state.dropped_ahead += count
        count = state.dropped = state.dropped + count
        table.emit(events.CardsDropped(*table.round_fields(), count))
    if count > MOST_DROPPED_CARDS:
        card_sets.change_due(table, "dropped_cards")


CUT = Rule(
    "dealer",
    "cut",
    _cut,
    _why_no_cut,
    argument="(before-hand|mid-hand|after-hand)?",
    spell=keyword,
    longer="cut before-hand|mid-hand|after-hand",
    doubt=None,
)
DROPPED = Rule(
    "dealer",
    "dropped N",
    _dropped,
    argument="[1-9][0-9]{0,2}",
    printed=("1", "2", "3", "4"),
    doubt="dropped_cards",
)
