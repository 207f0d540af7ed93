"""What happens by itself, and when. An incident stops all but the cards' age and the witnesses'."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter

from table_controller.table.context import TableContext
from table_controller.table.play import card_sets, holds, rounds, shoes
from table_controller.table.state import RoundState, State

Timer = tuple[int, Callable[[TableContext], object]]


def next_timer(state: State) -> Timer | None:
    if state.now is None:
        return None
    timer = None
    if state.incident is None:
        timer = _in_round(state, state.round) if state.round else _between_rounds(state, state.now)
    check = state.check
    if check and check.due_at and not check.overdue and (timer is None or check.due_at <= timer[0]):
        timer = check.due_at, _witnesses_overdue
    for name in state.rules.sets or (None,):
        too_old_at = card_sets.too_old_at(state, name)
        if too_old_at is not None and (timer is None or too_old_at < timer[0]):
            timer = too_old_at, partial(card_sets.change_due, reason="age", name=name)
    return timer


def _in_round(state: State, current: RoundState) -> Timer | None:
    if current.phase == "dealing":
        return None if current.card_due_at is None else (current.card_due_at, _card_timeout)
    if current.phase == "confirming" or current.closes_at is None:
        return None
    if current.phase == "betting" and state.rules.last_bets_ms:
        due = current.closes_at - state.rules.last_bets_ms
        return due, lambda table: rounds.call_last_bets(table, current)
    return current.closes_at, lambda table: rounds.close_bets(table, current)


def _between_rounds(state: State, now: int) -> Timer | None:
    rules = state.rules
    timers: list[Timer] = []
    if state.showing_result and state.result_until is not None:
        timers.append((state.result_until, _clear_result))
    if not state.closed and (idle_at := shoes.idle_at(state)) is not None:
        timers.append((idle_at, _stood_idle))
    if state.auto_running and rules.open == "auto" and not rounds.why_no_bets(state):
        timers.append((max(now, state.opens_at or now), rounds.open_round))
    return min(timers, key=itemgetter(0), default=None)


def _clear_result(table: TableContext) -> None:
    table.state.showing_result = False


def _witnesses_overdue(table: TableContext) -> None:
    assert table.state.check is not None
    table.state.check.overdue = True


def _stood_idle(table: TableContext) -> None:
    card_sets.change_due(table, "idle")


def _card_timeout(table: TableContext) -> None:
    state = table.state
    assert state.round is not None
    seconds = state.rules.card_timeout_ms / 1000
    owed = state.round.next
    if state.electronic or owed is None:
        holds.hold(
            table, "card_timeout", "shoe_silent", self_closing=state.electronic, seconds=seconds
        )
    else:
        holds.hold(table, "card_timeout", owed=owed, seconds=seconds)
