"""Finds the rounds that somebody asks for, or says what the journal holds instead."""

from table_controller.errors import InputError
from table_controller.journal import rounds
from table_controller.journal.reader import Reader
from table_controller.journal.rounds import RoundRecord
from table_controller.table.times import format_time

END_OF_TIME_MS = 2**62
ENDINGS = ("round.result", "round.cancelled")
STILL_ON_THE_FELT_MS = 60_000


def look_up(
    reader: Reader, round_name: str | None, shoe: int | None, at_ms: int | None
) -> tuple[list[RoundRecord], str]:
    """The rounds, and a remark for the person who asked."""
    if at_ms is not None:
        return _at(reader, at_ms)
    name = (round_name or "").strip()
    if round_name is not None and not (name.isdecimal() and len(name) < 10):
        return [_by_id(reader, name, shoe)], ""
    if shoe is None:
        latest = rounds.round_at(reader, END_OF_TIME_MS)
        if latest is None and round_name is None:
            return [], "No round has been dealt yet."
        shoe = latest.shoe if latest else 1
    records = rounds.rounds_of_shoe(reader, shoe)
    if round_name is None:
        return records, "" if records else f"No round was dealt from shoe {shoe}."
    if asked := [record for record in records if record.round == int(name)]:
        return asked, ""
    raise InputError(f"shoe {shoe} has no round {name}: it has {len(records)}.")


def _at(reader: Reader, at_ms: int) -> tuple[list[RoundRecord], str]:
    record = rounds.round_at(reader, at_ms)
    if record is None:
        first = reader.entry(0)
        begins = f"It begins at {format_time(first.time)}." if first else "It is empty."
        archived = " Earlier shoes were archived." if reader.origin().first > 1 else ""
        raise InputError(
            f"this journal has no round at or before {format_time(at_ms)} (UTC). {begins}{archived}"
        )
    ended_at = next(
        (
            event["time"]
            for step in record.steps
            for event in step.events
            if event["type"] in ENDINGS
        ),
        None,
    )
    if ended_at and ended_at < format_time(at_ms - STILL_ON_THE_FELT_MS):
        return [record], (
            f"No round was in play at {format_time(at_ms)} (UTC). This is the last one before, "
            f"which ended at {ended_at}."
        )
    return [record], ""


def _by_id(reader: Reader, round_id: str, shoe: int | None) -> RoundRecord:
    record = rounds.round_by_id(reader, round_id)
    if record and shoe in (None, record.shoe):
        return record
    if record:
        raise InputError(f"that round is of shoe {record.shoe}: leave out --shoe.")
    origin = reader.origin()
    prefix = f"{origin.table_id}.{origin.stream}."
    match = rounds.ROUND_ID.fullmatch(round_id)
    if match and round_id.startswith(prefix):
        reader.require_shoe(int(match[1]))
        raise InputError(f"shoe {match[1]} has no round {match[2]}.")
    raise InputError(
        f"{round_id[:140]} is not a round of this journal, whose ids are {prefix}SHOE.ROUND"
    )
