"""`--keep-going`: abandons whatever blocks a new round or shoe, so the whole log replays."""

from msgspec import structs

from table_controller.contract.events import Event
from table_controller.contract.inputs import Abandon, Input, Scan
from table_controller.table.machine import Table

ABANDON = Abandon(by="keep-going")


def force_start(table: Table, told: Input, starts: str) -> list[Event]:
    """`starts` is what `told` starts: "round", "shoe", or an electronic shoe's "hand"."""
    state, events = table.state, []
    held = state.incident and not (starts == "hand" and state.incident.self_closing)
    # With no clock, nothing but a card would ever close this round's bets.
    abandoned = starts == "shoe" and state.now is None and state.round and state.round.bets_open
    if held or abandoned:
        events += table.apply(ABANDON)
    events += table.apply(told)
    if state.incident and state.incident.kind == "underdraw":
        events += table.apply(ABANDON)
        events += table.apply(structs.replace(told, anew=True) if isinstance(told, Scan) else told)
    return events
