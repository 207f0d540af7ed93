"""What the table does when a reader or the controller has been away or late."""

from typing import Any

from table_controller.contract.events import DeviceConnected, DeviceDisconnected, IncidentKind
from table_controller.contract.inputs import Link, Notice, Stall, Start
from table_controller.table import doubts
from table_controller.table.context import TableContext
from table_controller.table.moments import moment_of
from table_controller.table.play import holds
from table_controller.table.state import RoundState, State


def announce(table: TableContext, link: Link) -> None:
    table.state.devices[link.device] = link.connected
    name = link.device
    table.emit(DeviceConnected(name) if link.connected else DeviceDisconnected(name, link.reason))


def on_link(table: TableContext, link: Link) -> None:
    state = table.state
    was_away = state.devices.get(link.device) is False and state.shoe.stage != "unopened"
    if was_away or not link.connected:
        doubts.record(state, "not_listening")
    announce(table, link)
    if not link.connected:
        _on_outage(table, "device_lost", device=link.device)


def on_notice(table: TableContext, notice: Notice) -> None:
    if notice.device is not None:
        doubts.record(table.state, "noise")


def on_start(table: TableContext, start: Start) -> None:
    state = table.state
    state.broker, state.devices = False, dict.fromkeys(start.devices, False)
    if state.round and (state.round.closes_at or 0) <= (state.now or 0):
        doubts.record(state, "outage")  # with no screen, the dealer may have gone on past the close
    if state.shoe.stage != "unopened" or start.missed:
        doubts.record(state, "restart")
    for sighting in state.sightings.values():
        sighting.felt = None
    _on_outage(table, "restarted")
    if start.missed and state.round and state.incident:
        state.incident.card_shown = state.round.cut_short = (
            True  # `status` had already stopped bets
        )
    elif state.round and state.round.bets_open and state.round.closes_at is None:
        # Only a card would have closed them, and one may have come while nobody listened.
        state.round.unheard = state.rules.edition > 1 and state.now is not None


def on_stall(table: TableContext, stall: Stall) -> None:
    state, current = table.state, table.state.round
    state.recent.clear()  # two equal cards that now arrive together may have been seconds apart
    doubts.record(state, "stall")
    if state.now is None:
        return
    earliest, seconds = state.now - stall.ms, stall.ms / 1000
    ended, too_early = state.result_until, current and _was_too_early(state, current, earliest)
    if ended and earliest < ended <= state.now and moment_of(state) != "after_result":
        holds.hold(
            table,
            "stalled",
            "stalled_past_result",
            spoils=None if current else state.result_key,
            seconds=seconds,
            during_bets=bool(too_early),
            **holds.latest_result(state),
        )
    elif too_early:
        holds.hold(table, "stalled", seconds=seconds)


def _was_too_early(state: State, current: RoundState, earliest: int) -> bool:
    """Whether the next card, if read as early as `earliest`, was out while bets were open."""
    if current.closes_at is None:
        return current.bets_open
    count = len(current.from_shoe.draws) if current.from_shoe else len(current.places())
    may_be_sealed = (state.rules.seal or state.electronic) and count < 4
    return earliest < current.closes_at and not may_be_sealed


def _on_outage(table: TableContext, kind: IncidentKind, **facts: Any) -> None:
    state = table.state
    if current := state.round:
        is_too_soon = current.bets_open and current.closes_at is not None and not state.rules.seal
        rescan = "from_shoe" if state.electronic else "after_bets" if is_too_soon else "now"
        holds.hold(table, kind, rescan=rescan, **facts)
    elif state.rules.confirm_after_outage and state.shoe.in_play:
        doubts.record(state, "outage")
