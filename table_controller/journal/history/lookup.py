"""Finds the rounds that somebody asks for, or says what the journal holds instead."""

import time
from itertools import chain

from table_controller.contract.times import format_time, parse_time
from table_controller.errors import InputError
from table_controller.journal.history import rounds
from table_controller.journal.history.rounds import RoundRecord
from table_controller.journal.reader import Reader

END_OF_TIME_MS = 2**62
STILL_ON_THE_FELT_MS = 60_000


def look_up(
    reader: Reader, round_name: str | None, shoe: int | None, at: range | None
) -> tuple[list[RoundRecord], str]:
    """The rounds, and a remark for the person who asked. `at` is a span of milliseconds."""
    if at is not None:
        return _at(reader, at)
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


def _at(reader: Reader, span: range) -> tuple[list[RoundRecord], str]:
    """The rounds that were in play or, if none was, the one before."""
    is_moment = len(span) == 1
    asked = format_time(span.start)
    when = f"at {asked}" if is_moment else f"in the minute {asked[:10]} {asked[11:16]} UTC"
    _refuse_future(reader, span.start)
    before, after = rounds.round_at(reader, span.start), None
    in_play = []
    for record in chain([before] if before else [], rounds.rounds_after(reader, before)):
        if parse_time(record.opened_at) >= span.stop:
            after = record
            break
        if record.ended_at is None or parse_time(record.ended_at) >= span.start:
            in_play.append(record)
    if is_moment and in_play:
        return in_play[-1:], ""  # one may end in the millisecond in which the next opens
    if in_play:
        return in_play, f"{len(in_play)} rounds were in play {when}." if in_play[1:] else ""
    if before is None or before.ended_at is None:
        raise InputError(f"this journal has no round {when} or before. {_beginning(reader, after)}")
    gap_ms = span.start - parse_time(before.ended_at)
    if is_moment and gap_ms <= STILL_ON_THE_FELT_MS:
        return [before], ""
    following = f"The next is {_name(after)}, opened at {after.opened_at}." if after else ""
    return [before], (
        f"No round was in play {when}. Shown is the last one before, {_name(before)}, which ended "
        f"{_duration(gap_ms)} earlier, at {before.ended_at}. {following or 'None follows it here.'}"
    )


def _refuse_future(reader: Reader, time_ms: int) -> None:
    """Refuses a time that is after both now and the last entry, whose clock may be ahead."""
    now, last = int(time.time() * 1000), reader.entry(reader.state().entry)
    if time_ms > max(now, last.time if last else 0):
        raise InputError(
            f"{format_time(time_ms)} is in the future: it is now {format_time(now)}. Check the "
            "date. For a local time, add its zone, as in 14:00+02:00."
        )


def _beginning(reader: Reader, first: RoundRecord | None) -> str:
    if first is None:
        return "No round has been dealt yet."
    archived = " Earlier shoes were archived." if reader.origin().first > 1 else ""
    return f"It begins at {first.opened_at}, with {_name(first)}.{archived}"


def _name(record: RoundRecord) -> str:
    return f"round {record.round} of shoe {record.shoe}"


def _duration(ms: int) -> str:
    for unit, size in (("days", 86_400_000), ("hours", 3_600_000), ("minutes", 60_000)):
        if ms >= 2 * size:
            return f"{ms // size} {unit}"
    return f"{ms / 1000:.0f} s"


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
