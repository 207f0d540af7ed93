"""Puts a round's story together from the journal: each scan, incident and decision."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from msgspec import Struct, field

from table_controller.contract.times import format_time
from table_controller.journal.entries import Entry
from table_controller.journal.history import scans
from table_controller.journal.reader import Reader

ROUND_ID = re.compile(r"[^.]+\.[^.]+\.([0-9]{1,12})\.([0-9]{1,12})")
WITHHELD = "(withheld)"
ENDINGS = ("round.result", "round.cancelled")


class Step(Struct):
    row: int
    time: str
    input: str  # as in a scan log, without its time; empty where only the clock moved
    events: list[dict[str, Any]]
    card: str | None = None  # what a scan's code stands for


class RoundRecord(Struct):
    round_id: str
    shoe: int
    round: int
    opened_at: str
    dealer: str | None
    outcome: Literal["in_play", "result", "cancelled", "voided"] = "in_play"
    result: dict[str, Any] | None = None  # the data of `round.result`, also if it was voided
    incidents: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    @property
    def ended_at(self) -> str | None:
        events = (event for step in self.steps for event in step.events)
        return next((event["time"] for event in events if event["type"] in ENDINGS), None)


def rounds_of_shoe(reader: Reader, shoe: int) -> list[RoundRecord]:
    return _read(reader, reader.require_shoe(shoe), reader.start_of_shoe(shoe + 1), shoe)


def round_by_number(reader: Reader, shoe: int, number: int) -> RoundRecord | None:
    start = reader.find(lambda entry: (entry.shoe, entry.round) >= (shoe, number))
    end = reader.find(lambda entry: (entry.shoe, entry.round) > (shoe, number))
    return next((r for r in _read(reader, start, end, shoe) if r.round == number), None)


def round_by_id(reader: Reader, round_id: str) -> RoundRecord | None:
    match = ROUND_ID.fullmatch(round_id)
    record = match and round_by_number(reader, int(match[1]), int(match[2]))
    return record if record and record.round_id == round_id else None


def round_at(reader: Reader, time_ms: int) -> RoundRecord | None:
    """The round in play at that time or, between rounds, the one before."""
    number = reader.find(lambda entry: entry.time > time_ms) - 1
    while (entry := reader.entry(number)) and entry.number == number and entry.shoe:
        if entry.round:
            return round_by_number(reader, entry.shoe, entry.round)
        number = reader.start_of_shoe(entry.shoe) - 1
    return None


def rounds_after(reader: Reader, record: RoundRecord | None) -> Iterator[RoundRecord]:
    """Each later round in turn; with None, from the journal's first."""
    shoe, number = (record.shoe, record.round) if record else (0, 0)
    while entry := _first_entry_past(reader, shoe, number):
        shoe, number = (shoe, number + 1) if entry.shoe == shoe else (entry.shoe, 0)
        if number and (found := round_by_number(reader, shoe, number)):
            yield found


def has_standing_result(reader: Reader, round_id: str) -> bool:
    record = round_by_id(reader, round_id)
    return record is not None and record.outcome == "result"


def _first_entry_past(reader: Reader, shoe: int, number: int) -> Entry | None:
    return reader.entry(reader.find(lambda entry: (entry.shoe, entry.round) > (shoe, number)))


def _read(reader: Reader, start: int, end: int, shoe: int) -> list[RoundRecord]:
    """Entry `end` is read too: the input that opens the next round may finish this one."""
    state = reader.state()
    entries = reader.entries(start, min(end, state.entry) + 1)
    secret_from = state.withheld_from or state.entry + 1
    gathered = _gather(entries, shoe, secret_from, scans.codes_before(reader, start))
    records = {record.round_id: record for record in gathered}
    for round_id, entry in reader.voids().items():
        record = records.get(round_id)
        if record and end < entry.number <= state.entry:
            events = [e for e in entry.decoded_events() if e["data"].get("round_id") == round_id]
            _add(record, entry, events, {}, hidden=entry.number >= secret_from)
    return list(records.values())


def _gather(
    entries: Iterable[Entry], shoe: int, secret_from: int, codes: Mapping[str, str]
) -> Iterator[RoundRecord]:
    """A round gets its own events, and all else that happens until the next one opens.

    What comes between a shoe's start and its first round goes to none, and so the cards that
    were burned face down stay out of every history.
    """
    records: dict[str, RoundRecord] = {}
    current: RoundRecord | None = None
    for entry in entries:
        codes = scans.codes_set_by(entry) or codes
        shares: dict[str, list[dict[str, Any]]] = {}
        for event in entry.decoded_events():
            data = event["data"]
            if event["type"] == "shoe.started":
                current = None
            elif event["type"] == "round.opened" and data["shoe"] == shoe:
                current = records[data["round_id"]] = RoundRecord(
                    data["round_id"], shoe, data["round"], event["time"], data["dealer"]
                )
            if owner := records.get(data.get("round_id")) or current:
                shares.setdefault(owner.round_id, []).append(event)
        if current and not entry.events and entry.number < secret_from:
            shares[current.round_id] = []
        for round_id, events in shares.items():
            _add(records[round_id], entry, events, codes, hidden=entry.number >= secret_from)
    yield from records.values()


def _add(
    record: RoundRecord,
    entry: Entry,
    events: list[dict[str, Any]],
    codes: Mapping[str, str],
    hidden: bool,
) -> None:
    for event in events:
        kind, data = event["type"], event["data"]
        if data.get("round_id") != record.round_id:
            continue
        if kind == "round.result":
            record.outcome, record.result = "result", data
        elif kind == "round.cancelled":
            record.outcome = "cancelled"
        elif kind == "round.voided":
            record.outcome = "voided"
        elif kind == "incident.opened":
            record.incidents.append(data["kind"])
    text, told = _without_time(entry), entry.parsed_input()
    burned = any(e["type"] == "shoe.burned" and e["data"]["card"] is None for e in events)
    if (hidden and text) or burned or scans.is_face_down(told):
        text, told = WITHHELD, None
    card = scans.card_of(told, codes)
    record.steps.append(Step(entry.number, format_time(entry.time), text, events, card))


def _without_time(entry: Entry) -> str:
    if b"\n" in entry.input:
        return "(settings)"
    return entry.input.decode(errors="replace").removeprefix(format_time(entry.time)).strip()
