"""`--keep-going`: clears the way for each new round or shoe of a log, so that all of it is read."""

from table_controller.contract.events import Event
from table_controller.contract.inputs import Input
from table_controller.table.machine import Table

BY = "keep-going"


def force_start(table: Table, told: Input, starts: str) -> list[Event]:
    """`told` starts a "round", a "shoe", or an electronic shoe's "hand"."""
    state, events = table.state, []
    held = state.incident and not (starts == "hand" and state.incident.self_closing)
    # With no clock, nothing but a card would ever close this round's bets.
    abandoned = starts == "shoe" and state.now is None and state.round and state.round.bets_open
    if held or abandoned:
        events += table.cancel_and_keep_cards(BY)
    events += table.apply(told)
    if state.incident and state.incident.kind == "underdraw":
        events += table.cancel_and_keep_cards(BY)
        state.recent.clear()  # the same barcode again is meant, this once
        events += table.apply(told)
    return events
