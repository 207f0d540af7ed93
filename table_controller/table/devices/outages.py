"""What the table does about the world around it: links, restarts and new settings."""

from table_controller.contract.events import DeviceConnected, DeviceDisconnected, IncidentKind
from table_controller.contract.inputs import Broker, Configure, Input, Link, Start
from table_controller.table import messages
from table_controller.table.context import TableContext
from table_controller.table.play import holds, shoes


def on_news(table: TableContext, news: Input) -> None:
    state = table.state
    match news:
        case Link(device, connected, reason):
            state.devices[device] = connected
            table.emit(DeviceConnected(device) if connected else DeviceDisconnected(device, reason))
            if not connected:
                _on_outage(table, "device_lost", messages.DEVICE_LOST.format(device=device))
        case Broker(connected):
            state.broker = connected
        case Start(devices):
            state.broker, state.devices = False, dict.fromkeys(devices, False)
            if state.round:  # the dealer may have gone on past the close of bets, with no screen
                state.round.held_up |= (state.round.closes_at or 0) <= (state.now or 0)
            _on_outage(table, "restarted", messages.RESTARTED)
        case Configure():
            _on_settings(table, news)


def _on_outage(table: TableContext, kind: IncidentKind, what_happened: str) -> None:
    state = table.state
    if current := state.round:
        too_early = current.bets_open and current.closes_at is not None and not state.rules.seal
        remedy = messages.after_outage(state.electronic, too_early)
        holds.hold(table, kind, f"{what_happened} {remedy}")
    elif state.rules.confirm_after_outage and shoes.in_play(state):
        state.doubt_next_round = True


def _on_settings(table: TableContext, settings: Configure) -> None:
    state, game = table.state, settings.rules.game
    state.rules, table.codes = settings.rules, settings.codes
    if state.shoe.untouched and state.shoe.game != game:
        state.shoe.game = game
        table.payouts.clear()
        if shoes.in_play(state):
            state.shoe.stage = "playing" if game.burn == "none" else "burning"
