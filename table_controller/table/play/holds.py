"""Holds the table for an incident, and releases it."""

from table_controller.contract.events import (
    IncidentClosed,
    IncidentKind,
    IncidentOpened,
    RoundPaused,
    RoundResumed,
)
from table_controller.table import doubts
from table_controller.table.context import TableContext
from table_controller.table.incidents import INCIDENTS
from table_controller.table.play import card_sets, shoes
from table_controller.table.state import Card, Incident, RoundKey, State
from table_controller.words import Args, say

CONTROLLER = "controller"  # the `by` of an incident that another one replaced


def hold(
    table: TableContext,
    kind: IncidentKind,
    code: str | None = None,
    *,
    card: Card | None = None,
    spoils: RoundKey | None = None,
    self_closing: bool = False,
    needs_manager: bool = False,
    **facts: object,
) -> None:
    """Opens an incident, unless one that waits for staff is open and does not give way to it.

    `code` names the cause, where the kind has several. `facts` become the incident's `args`.
    """
    state, current, earlier = table.state, table.state.round, table.state.incident
    could_scan = current and (state.rules.seal or not current.bets_open or kind == "early_card")
    doubts.record(state, "held" if could_scan else "held_before")
    if earlier and not (earlier.self_closing or kind in INCIDENTS[earlier.kind].gives_way_to):
        return
    if earlier:
        _announce_close(table, earlier, "superseded", CONTROLLER)
    state.incidents += 1
    code = code or kind
    message = " ".join(say(f"incident.{code}.{part}", **facts) for part in ("what", "advice"))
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
        needs_manager=needs_manager,
        code=code,
        args=facts,
    )
    fields, commands = _round_fields(state, incident), table.closing_commands(table)
    table.emit(IncidentOpened(*fields, incident.id, kind, message, commands, code, facts))
    if current and not (earlier and earlier.paused_round):
        table.emit(RoundPaused(*current.key, say("notice.under_review")))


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
        card_sets.change_due(table, "defective_barcode")
    idle_at = shoes.idle_at(state)
    if current and idle_at is not None and idle_at <= (state.now or 0):
        card_sets.change_due(table, "idle")  # the round has lain on the felt all that time

    state.opens_at = _postponed(state, incident, state.opens_at)
    if current is None or not resume_round:
        return
    if current.bets_open:
        later = _postponed(state, incident, current.closes_at)
        current.closes_at = state.now if incident.card_shown else later
    current.card_due_at = card_deadline(table)
    if incident.paused_round:
        closes_at = current.closes_at if current.bets_open else None
        table.emit(
            RoundResumed(*current.key, table.pc_time(closes_at), table.seconds_until(closes_at))
        )


def latest_result(state: State) -> Args:
    """The facts by which an incident calls the latest result into question."""
    assert state.result_key is not None
    shoe, number, round_id = state.result_key
    return {"round_id": round_id, "void": str(number) if shoe == state.shoe.number else round_id}


def card_deadline(table: TableContext) -> int | None:
    now, timeout_ms = table.state.now, table.state.rules.card_timeout_ms
    return now + timeout_ms if timeout_ms and now is not None else None


def _postponed(state: State, incident: Incident, deadline: int | None) -> int | None:
    if deadline is None or state.now is None or incident.opened_at is None:
        return deadline
    return state.now + max(0, deadline - incident.opened_at)


def _round_fields(state: State, incident: Incident) -> tuple[int, int | None, str | None]:
    return incident.key or (state.shoe.number, None, None)


def _announce_close(table: TableContext, incident: Incident, resolution: str, by: str) -> None:
    fields = _round_fields(table.state, incident)
    table.emit(IncidentClosed(*fields, incident.id, incident.kind, resolution, by))


def rescan_closes(state: State) -> bool:
    """Whether the open incident only asks which cards lie on the felt, so the dealer can answer."""
    current, incident = state.round, state.incident
    if (
        current is None
        or incident is None
        or incident.needs_manager
        or not INCIDENTS[incident.kind].rescan
    ):
        return False
    if state.rules.edition == 1:
        return incident.kind in ("card_timeout", "device_lost", "restarted")
    readers = [up for name, up in state.devices.items() if name not in state.rules.witnesses]
    if incident.kind in ("device_lost", "restarted") and not all(readers):
        return False  # there is nothing to scan with yet
    # An overdraw may be the last result's, or one that an electronic shoe wants put right.
    return incident.kind != "overdraw" or (
        incident.key == current.key and not incident.self_closing
    )
