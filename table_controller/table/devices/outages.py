"""What the table does when a reader, the broker or the controller itself has been away."""

from table_controller.contract.events import DeviceConnected, DeviceDisconnected, IncidentKind
from table_controller.contract.inputs import Broker, Link, Start
from table_controller.table import doubts
from table_controller.table.context import TableContext
from table_controller.table.play import holds


def on_link(table: TableContext, link: Link) -> None:
    table.state.devices[link.device] = link.connected
    if link.connected:
        table.emit(DeviceConnected(link.device))
    else:
        table.emit(DeviceDisconnected(link.device, link.reason))
        _on_outage(table, "device_lost", link.device)


def on_broker(table: TableContext, broker: Broker) -> None:
    table.state.broker = broker.connected


def on_start(table: TableContext, start: Start) -> None:
    state = table.state
    state.broker, state.devices = False, dict.fromkeys(start.devices, False)
    if state.round and (state.round.closes_at or 0) <= (state.now or 0):
        doubts.record(state, "outage")  # with no screen, the dealer may have gone on past the close
    _on_outage(table, "restarted")


def _on_outage(table: TableContext, kind: IncidentKind, device: str = "") -> None:
    state = table.state
    if current := state.round:
        how = "and scan the round's cards again from the first"
        if state.electronic:
            how = "to go on with this hand from what the shoe has reported"
        elif current.bets_open and current.closes_at is not None and not state.rules.seal:
            how = "and, once bets have closed, scan the round's cards from the first"
        holds.hold(table, kind, device=device, how=how)
    elif state.rules.confirm_after_outage and state.shoe.in_play:
        doubts.record(state, "outage")
