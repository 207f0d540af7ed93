"""What each command does, once `refusals` has found that it fits."""

from collections.abc import Callable

from table_controller.contract import events
from table_controller.contract.inputs import Command
from table_controller.table import messages, refusals
from table_controller.table.context import TableContext
from table_controller.table.devices import shoe_checks
from table_controller.table.play import cards, holds, rounds, shoes
from table_controller.table.state import Card, Round, State

MOST_DROPPED_CARDS = 3


def on_command(table: TableContext, command: Command) -> None:
    table.refusal = refusals.why_not(table, command)
    if table.refusal:
        fields = table.round_fields()
        table.emit(events.CommandRefused(*fields, command.name, table.refusal, command.by))
    else:
        _ACTIONS[command.name](table, command)


def hold_defective(table: TableContext) -> None:
    shoes.start_if_unasked(table)
    holds.hold(table, "defective_barcode", messages.DEFECTIVE_BARCODE)


def _in_play(table: TableContext) -> Round:
    assert table.state.round is not None
    return table.state.round


def _hold_underdraw(table: TableContext, current: Round) -> None:
    owed = current.next.title() if current.next else "the shoe's result or a hand"
    holds.hold(table, "underdraw", messages.UNDERDRAW.format(owed=owed))


def _shoe(table: TableContext, command: Command) -> None:
    state = table.state
    is_first = state.shoe.number == 1 and shoes.in_play(state) and state.shoe.untouched
    if state.round:
        _hold_underdraw(table, state.round)
    elif not is_first:
        shoes.start(table, new_cards=bool(command.argument))
    elif command.argument:
        state.cards_since = state.active_at = state.now
        state.change_reasons = []


def _round(table: TableContext, command: Command) -> None:
    if table.state.round:
        _hold_underdraw(table, table.state.round)
    else:
        shoes.start_if_unasked(table)
        rounds.open_round(table)


def _cut(table: TableContext, command: Command) -> None:
    shoes.start_if_unasked(table)
    shoes.cut(table)


def _dropped(table: TableContext, command: Command) -> None:
    state = table.state
    state.dropped += int(command.argument)
    if not (state.round or state.showing_result):
        state.dropped_ahead += int(command.argument)
    table.emit(events.CardsDropped(*table.round_fields(), state.dropped))
    if state.dropped > MOST_DROPPED_CARDS:
        shoes.change_due(table, "dropped_cards")


def _rescan(table: TableContext, command: Command) -> None:
    state, current = table.state, _in_play(table)
    if len(current.dealt) + len(current.sealed) == 1 or state.rules.unique_codes:
        state.last_code = None  # otherwise the last card may still be lying on the scanner
    while current.dealt:
        rounds.withdraw_last(table, current)
    current.sealed.clear()
    current.held_up = False
    # An electronic shoe cannot read a card again: its hand is dealt anew from its reports.
    for draw in current.from_shoe.draws if current.from_shoe else []:
        if draw.card and draw.card.entered_by:
            draw.card = None
    state.recent.clear()
    state.failed_reads = 0
    _go_on(table, command)


def _close(table: TableContext, command: Command) -> None:
    table.state.closing = True


def _open(table: TableContext, command: Command) -> None:
    if table.state.closed:
        table.emit(events.TableOpened())
    table.state.closing = table.state.closed = False


def _dealer(table: TableContext, command: Command) -> None:
    table.state.dealer = command.argument
    table.emit(events.DealerChanged(command.argument))


def _enter(table: TableContext, command: Command) -> None:
    state, current = table.state, table.state.round
    card = Card(command.argument, entered_by=command.by)
    shown = state.incident is not None and state.incident.card_shown
    holds.release(table, "enter", command.by)
    state.last_code = None
    state.failed_reads = 0
    if current and current.bets_open and shown:
        rounds.close_bets(table, current)
    if current and current.from_shoe:
        shoe_checks.supply(current, current.from_shoe, card)
    else:
        cards.take_card(table, card)


def _undo(table: TableContext, command: Command) -> None:
    state, current = table.state, _in_play(table)
    if current.sealed:
        current.sealed.pop()
    else:
        rounds.withdraw_last(table, current)
    if current.from_shoe and len(current.from_shoe.draws) > len(current.dealt):
        current.from_shoe.draws[len(current.dealt)].card = None
    state.recent.clear()
    left = current.sealed or [card for _, card in current.dealt]
    state.last_code = left[-1].code if left else None


def _resume(table: TableContext, command: Command) -> None:
    state, current, incident = table.state, table.state.round, table.state.incident
    assert incident is not None
    if incident.kind == "overdraw" and incident.card:
        _put_overdrawn(state, incident.card, keep=bool(command.argument))
    _go_on(table, command)
    if current and current.from_shoe:
        shoe_checks.overrule(table, current, current.from_shoe, incident.kind)


def _put_overdrawn(state: State, card: Card, keep: bool) -> None:
    state.last_code = card.code  # scanned once more, it makes a doubtful twin
    if keep:
        spoiled = state.round or state.previous
        was_published = spoiled is not None and card.face in spoiled.withdrawn
        state.shoe.kept, state.shoe.kept_was_seen = card, was_published or not state.rules.seal
    elif not (card.twin or shoes.cannot_hold(state, card)):
        shoes.count(state, card)
        if state.round and state.round.phase == "confirming":
            state.round.overdrawn.append(card)


def _go_on(table: TableContext, command: Command) -> None:
    current, incident = table.state.round, table.state.incident
    holds.release(table, f"{command.name} {command.argument}".strip(), command.by)
    if current and current.bets_open and incident and incident.card_shown:
        rounds.close_bets(table, current)


def _cancel(table: TableContext, command: Command) -> None:
    state = table.state
    reason = state.incident.kind if state.incident else "manager"
    if state.incident and state.incident.card:
        state.last_code = state.incident.card.code  # it may still be lying on the scanner
    holds.release(table, "cancel", command.by, resume_round=False)
    if state.round:
        rounds.cancel(table, state.round, reason, command.by)


def _void(table: TableContext, command: Command) -> None:
    state, named = table.state, refusals.named_round(table, command.argument)
    assert named is not None
    key = (*named, table.round_id(*named))
    played = refusals.result_of(state, named[1]) if named[0] == state.shoe.number else None
    if played:
        played.voided = True
    reason = state.incident.kind if state.incident and state.incident.key == key else "manager"
    table.emit(events.RoundVoided(*key, reason, command.by))


def _end_shoe(table: TableContext, command: Command) -> None:
    holds.release(table, "end-shoe", command.by)
    shoes.end(table, "manager")


_ACTIONS: dict[str, Callable[[TableContext, Command], None]] = {
    "shoe": _shoe,
    "round": _round,
    "cut": _cut,
    "defective": lambda table, _: hold_defective(table),
    "dropped": _dropped,
    "confirm": lambda table, _: rounds.publish_result(table, _in_play(table)),
    "rescan": _rescan,
    "pause": lambda table, command: holds.hold(
        table, "manual", messages.MANUAL.format(by=command.by)
    ),
    "close": _close,
    "open": _open,
    "dealer": _dealer,
    "video-lost": lambda table, _: shoes.change_due(table, "video_lost"),
    "enter": _enter,
    "undo": _undo,
    "resume": _resume,
    "cancel": _cancel,
    "void": _void,
    "end-shoe": _end_shoe,
}
