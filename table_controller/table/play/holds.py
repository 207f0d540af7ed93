"""Incidents: holding the table, and releasing it."""

from table_controller.contract.events import (
    IncidentClosed,
    IncidentKind,
    IncidentOpened,
    RoundPaused,
    RoundResumed,
)
from table_controller.contract.times import optional_time
from table_controller.table import messages
from table_controller.table.context import TableContext
from table_controller.table.play import shoes
from table_controller.table.state import Card, Incident, RoundKey, State

CONTROLLER = "controller"  # who closed an incident that nobody had to
CLOSED_BY_RESCAN = ("card_timeout", "device_lost", "restarted")
NO_CARD_TO_ENTER = ("overdraw", "early_card", "card_after_last_hand")
_GIVE_WAY_TO: dict[IncidentKind, tuple[str, ...]] = {
    "defective_barcode": ("card_timeout",),
    "device_disagrees": ("manual", *CLOSED_BY_RESCAN),
    "device_error": ("manual", *CLOSED_BY_RESCAN),
}


def hold(
    table: TableContext,
    kind: IncidentKind,
    message: str,
    *,
    card: Card | None = None,
    spoils: RoundKey | None = None,
    self_closing: bool = False,
) -> None:
    """Open an incident. One that already waits for staff stays, unless this one says more."""
    state, current, earlier = table.state, table.state.round, table.state.incident
    if current and (state.rules.seal or not current.bets_open or kind == "early_card"):
        current.held_up = True
    if earlier and not (earlier.self_closing or earlier.kind in _GIVE_WAY_TO.get(kind, ())):
        return
    if earlier:
        _announce_close(table, earlier, "superseded", CONTROLLER)
    state.incidents += 1
    incident = state.incident = Incident(
        id=f"{table.origin}.incident.{state.incidents}",
        kind=kind,
        message=message,
        key=spoils or (current.key if current else None),
        opened_at=earlier.opened_at if earlier else state.now,
        paused_round=current is not None,
        card=card,
        card_shown=kind == "early_card" or bool(earlier and earlier.card_shown),
        self_closing=self_closing,
    )
    fields = _round_fields(state, incident)
    table.emit(IncidentOpened(*fields, incident.id, kind, message, closing_commands(state)))
    if current and not (earlier and earlier.paused_round):
        table.emit(RoundPaused(*current.key, messages.PLAYER_NOTICE))


def release(table: TableContext, resolution: str, by: str, *, resume_round: bool = True) -> None:
    """Close the incident, if there is one, and start the timers again where they stopped."""
    state, current, incident = table.state, table.state.round, table.state.incident
    if incident is None:
        return
    state.incident = None
    state.failed_reads = 0
    if resume_round and incident.kind != "overdraw":
        state.recent.clear()  # the card that was turned away is about to be scanned again
    _announce_close(table, incident, resolution, by)
    if incident.kind == "defective_barcode" and resolution != "resume":
        shoes.change_due(table, "defective_barcode")
    idle_at = shoes.idle_at(state)
    if current and idle_at is not None and idle_at <= (state.now or 0):
        shoes.change_due(table, "idle")  # the round has lain on the felt all that time

    state.opens_at = _postponed(state, incident, state.opens_at)
    if current is None or not resume_round:
        return
    if current.bets_open:
        later = _postponed(state, incident, current.closes_at)
        current.closes_at = state.now if incident.card_shown else later
    current.card_due_at = card_deadline(table)
    if incident.paused_round:
        closes_at = optional_time(current.closes_at) if current.bets_open else None
        table.emit(RoundResumed(*current.key, closes_at))


def card_deadline(table: TableContext) -> int | None:
    timeout_ms = table.state.rules.card_timeout_ms
    return table.after(timeout_ms) if timeout_ms else None


def closing_commands(state: State) -> list[str]:
    incident = state.incident
    if incident is None:
        return []
    fits = {
        "rescan": state.round is not None and incident.kind in CLOSED_BY_RESCAN,
        "enter": incident.kind not in NO_CARD_TO_ENTER and card_could_be_dealt(state),
        "resume": True,
        "resume keep": why_not_keep(state) is None,
        "cancel": state.round is not None,
        "end-shoe": state.round is None and shoes.in_play(state),
    }
    return [command for command, does in fits.items() if does]


def why_not_keep(state: State) -> str | None:
    incident = state.incident
    if incident is None or incident.kind != "overdraw" or incident.card is None:
        return "there is no overdrawn card to keep"
    return why_no_round_for_card(state, incident.key)


def why_no_round_for_card(state: State, spoiled: RoundKey | None) -> str | None:
    same_shoe = spoiled is not None and spoiled[0] == state.shoe.number
    if not same_shoe or state.shoe.stage != "playing" or shoes.reason_to_end(state):
        return "its shoe has no further round"
    if state.shoe.kept:
        return "a card is already kept for the next round"
    if state.round and state.round.phase != "confirming":
        return "the next round is already open"
    return None


def card_could_be_dealt(state: State) -> bool:
    """Whether a good card would be taken now, were the table not held."""
    current = state.round
    if current and current.bets_open and current.closes_at is not None:
        return state.rules.seal and len(current.sealed) < 4
    if current:
        return current.next is not None
    if in_overdraw_window(state):
        return False
    if shoes.starts_unasked(state):
        return state.rules.game.burn != "none" or card_opens_round(state)
    stage = state.shoe.stage
    return stage == "burning" or (stage == "playing" and card_opens_round(state))


def card_opens_round(state: State) -> bool:
    if state.closing:
        return False
    # With no clock to open it, an `auto` table's next round waits for its first card.
    untimed_auto = state.now is None and state.auto_running and state.rules.open == "auto"
    return state.rules.open == "first-card" or untimed_auto


def in_overdraw_window(state: State) -> bool:
    until = state.result_until
    return until is not None and state.now is not None and state.now < until


def _postponed(state: State, incident: Incident, deadline: int | None) -> int | None:
    if deadline is None or state.now is None or incident.opened_at is None:
        return deadline
    return state.now + max(0, deadline - incident.opened_at)


def _round_fields(state: State, incident: Incident) -> tuple[int, int | None, str | None]:
    return incident.key or (state.shoe.number, None, None)


def _announce_close(table: TableContext, incident: Incident, resolution: str, by: str) -> None:
    fields = _round_fields(table.state, incident)
    table.emit(IncidentClosed(*fields, incident.id, incident.kind, resolution, by))
