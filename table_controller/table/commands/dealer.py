"""The dealer's commands. Each refusal stands above its effect, and `RULES` declares them all."""

from table_controller.contract import events
from table_controller.contract.inputs import Command
from table_controller.table.commands import calling, reports
from table_controller.table.commands.rule import HELD, Rule, go_on, keyword
from table_controller.table.context import TableContext
from table_controller.table.incidents import INCIDENTS
from table_controller.table.moments import shoe_starts_unasked
from table_controller.table.play import card_sets, cards, holds, rounds, shoes
from table_controller.table.state import RoundState, State
from table_controller.words import Phrase, refusal


def _why_no_round(table: TableContext, _: Command) -> Phrase | None:
    state = table.state
    if state.round or state.incident:
        return _round_in_the_way(state)
    if reason := _no_shoe(state):
        return reason
    new_shoe_burns = shoe_starts_unasked(state) and state.rules.game.burn != "none"
    if state.shoe.stage == "burning" or new_shoe_burns:
        return refusal("burn_first")
    return rounds.why_no_bets(state)


def _round(table: TableContext, _: Command) -> None:
    if table.state.round:
        _hold_underdraw(table, table.state.round)
    else:
        shoes.start_if_unasked(table)
        rounds.open_round(table)


def _why_no_confirm(table: TableContext, command: Command) -> Phrase | None:
    if table.state.round is None or not table.state.round.awaits_dealer:
        return refusal("no_result_waiting")
    if table.state.rules.confirm == "call":
        return refusal("call_instead")
    return _why_no_pause(table, command)


def _confirm(table: TableContext, _: Command) -> None:
    rounds.publish_result(table, table.round_in_play(), by="dealer")


def _why_no_rescan(table: TableContext, _: Command) -> Phrase | None:
    state = table.state
    if state.round is None:
        return refusal("no_round")
    if holds.rescan_closes(state):
        return None
    if state.incident and state.rules.edition == 1:
        return HELD
    if state.round.bets_open and not (state.rules.seal and state.round.sealed):
        return HELD if state.incident else refusal("no_card_scanned")
    return None


def _rescan(table: TableContext, command: Command) -> None:
    state, current = table.state, table.round_in_play()
    if len(current.dealt) + len(current.sealed) == 1 or state.rules.unique_codes:
        state.last_code = None  # otherwise the last card may still be lying on the scanner
    table.emit(events.RoundRescanned(*current.key, command.by))
    while current.dealt:
        rounds.withdraw_last(table, current)
    current.sealed.clear()
    current.doubts, current.called = [], {}
    # An electronic shoe cannot read a card again: its hand is dealt anew from its reports.
    for draw in current.from_shoe.draws if current.from_shoe else []:
        if draw.card and draw.card.entered_by:
            draw.card = None
    state.recent.clear()
    state.failed_reads = 0
    if holds.rescan_closes(state):  # any other incident stays, for the manager
        go_on(table, command)


def _why_no_defective(table: TableContext, _: Command) -> Phrase | None:
    # A silent scanner keeps a dealer trying until the round has timed out.
    held_by = table.state.incident
    if held_by and "defective_barcode" not in INCIDENTS[held_by.kind].gives_way_to:
        return HELD
    return None if cards.is_awaited(table.state) else refusal("no_card_owed")


def _defective(table: TableContext, _: Command) -> None:
    cards.hold_defective(table)


def _why_no_shoe(table: TableContext, command: Command) -> Phrase | None:
    state = table.state
    if state.round or state.incident:
        return _round_in_the_way(state)
    name, new_cards = _set_and_new_cards(command.argument)
    if name and name not in state.rules.sets:
        return (
            refusal("unknown_set", sets=[*state.rules.sets])
            if state.rules.sets
            else refusal("no_sets")
        )
    if card_sets.change_reasons(state, name) and not new_cards:
        return refusal("set_change_due", set=name) if name else refusal("change_due")
    return None


def _shoe(table: TableContext, command: Command) -> None:
    state, (name, new_cards) = table.state, _set_and_new_cards(command.argument)
    is_first = state.shoe.number == 1 and state.shoe.in_play and state.shoe.untouched
    if state.round:
        _hold_underdraw(table, state.round)
    elif not is_first or name not in (None, card_sets.in_play(state)):
        shoes.start(table, new_cards, asked=True, card_set=name)
    elif new_cards:
        card_sets.put_in_play(table, name, new_cards)


def _spell_shoe(text: str) -> str:
    words = keyword(text)
    name = words.removesuffix("new-cards").removesuffix("-")
    return f"{name} new-cards".strip() if words.endswith("new-cards") else words


def _set_and_new_cards(argument: str) -> tuple[str | None, bool]:
    return argument.removesuffix("new-cards").strip() or None, argument.endswith("new-cards")


def _shuffler(table: TableContext, command: Command) -> None:
    table.state.shuffler = command.argument


def _why_no_pause(table: TableContext, _: Command) -> Phrase | None:
    return HELD if table.state.incident else None


def _pause(table: TableContext, command: Command) -> None:
    holds.hold(table, "manual", by=command.by)


def _why_no_close(table: TableContext, _: Command) -> Phrase | None:
    return refusal("already_closed") if table.state.closing else None


def _close(table: TableContext, _: Command) -> None:
    table.state.closing = True


def _why_no_open(table: TableContext, _: Command) -> Phrase | None:
    return None if table.state.closing else refusal("already_open")


def _open(table: TableContext, _: Command) -> None:
    if table.state.closed:
        table.emit(events.TableOpened())
    table.state.closing = table.state.closed = False


def _dealer(table: TableContext, command: Command) -> None:
    table.state.dealer = command.argument
    table.emit(events.DealerChanged(command.argument))


def _video_lost(table: TableContext, _: Command) -> None:
    card_sets.change_due(table, "video_lost")


def _round_in_the_way(state: State) -> Phrase | None:
    """A round that is still owed a card gives no refusal: the command opens an underdraw."""
    if state.incident:
        return HELD
    if state.round and state.round.bets_open:
        return refusal("bets_open")
    if state.round and state.round.phase == "confirming":
        return refusal("call_instead" if state.rules.confirm == "call" else "result_waiting")
    return None


def _no_shoe(state: State) -> Phrase | None:
    if state.shoe.in_play or shoe_starts_unasked(state):
        return None
    return refusal("change_due") if state.change_reasons else refusal("shoe_over")


def _hold_underdraw(table: TableContext, current: RoundState) -> None:
    holds.hold(table, "underdraw", owed=current.next)


RULES = (
    Rule("dealer", "round", _round, _why_no_round, starts_afresh=True, doubt=None),
    calling.RULE,
    Rule("dealer", "confirm", _confirm, _why_no_confirm, scope="round", doubt=None),
    Rule(
        "dealer",
        "rescan",
        _rescan,
        _why_no_rescan,
        scope="round",
        closes_incident=holds.rescan_closes,
        doubt="rescanned",
    ),
    Rule("dealer", "defective", _defective, _why_no_defective, scope="round", doubt=None),
    reports.CUT,
    Rule(
        "dealer",
        "shoe [new-cards]",
        _shoe,
        _why_no_shoe,
        argument="([a-z0-9]{1,16})? ?(new-cards)?",
        spell=_spell_shoe,
        longer="shoe [SET] [new-cards]",
        offers=("", "new-cards"),
        starts_afresh=True,
        doubt=None,
    ),
    Rule("dealer", "pause", _pause, _why_no_pause, scope="table", doubt=None),
    Rule("dealer", "close", _close, _why_no_close, scope="table", doubt=None),
    Rule("dealer", "open", _open, _why_no_open, scope="table", doubt=None),
    reports.DROPPED,
    Rule("dealer", "dealer ID", _dealer, scope="table", argument=".{1,64}", printed=(), doubt=None),
    Rule("dealer", "video-lost", _video_lost, scope="table", doubt=None),
    Rule(
        "dealer",
        "shuffler ID",
        _shuffler,
        scope="table",
        argument=".{1,64}",
        printed=(),
        doubt=None,
    ),
)
