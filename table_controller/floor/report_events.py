"""Reads the floor's events for a report, on its own connection so that writing is not blocked."""

import sqlite3
import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from table_controller.contract.times import format_time, parse_time
from table_controller.floor.history import HISTORY
from table_controller.report.document import Report
from table_controller.report.making import make_report
from table_controller.report.period import Period
from table_controller.report.source import LEAD_IN, Event, Source, read_events

BATCH = 2000

_STREAM = "table_id = :table AND stream = :stream"
_FROM = f"SELECT json FROM events WHERE {_STREAM} AND sequence >= :start ORDER BY sequence"
_HEARD = f"SELECT heard FROM events WHERE {_STREAM} AND sequence = :sequence"
# A void may come at any later time, and from another PC's stream, so it is found by its round.
_VOIDS = f"""
SELECT json FROM events
WHERE +table_id = :table AND CAST(json AS TEXT) GLOB '*"round.voided"*' AND round_id IN (
    SELECT round_id FROM events WHERE {_STREAM} AND sequence >= :start AND sequence < :end)"""


def floor_report(history: Path, tables: Iterable[str], period: Period, decks: int) -> Report:
    with closing(HISTORY.connect(history, "ro")) as db:
        return make_report((_source(db, table, period) for table in tables), period, decks)


def _source(db: sqlite3.Connection, table: str, period: Period) -> Source:
    streams = sorted(_streams(db, table), key=lambda stream: stream.time_of(0))
    return Source(
        table,
        [void for stream in streams for void in stream.voids(period)],
        (event for stream in streams for event in stream.events(period)),
        int(time.time() * 1000),
    )


class _Stream:
    def __init__(self, db: sqlite3.Connection, table: str, stream: str) -> None:
        self._db, self._key = db, {"table": table, "stream": stream}
        query = f"SELECT max(sequence) FROM events WHERE {_STREAM}"
        self._last: int = db.execute(query, self._key).fetchone()[0] or 0

    def time_of(self, sequence: int) -> int:
        """The time of that event or, if it is missing, of the next one."""
        found = self._read(f"{_FROM} LIMIT 1", start=sequence)
        return parse_time(found[0].time or "") if found else 0

    def voids(self, period: Period) -> list[Event]:
        found = self._read(
            _VOIDS, start=self._first_at(period.start), end=self._first_at(period.end)
        )
        return [event for event in found if event.type == "round.voided"]

    def events(self, period: Period) -> Iterator[Event]:
        start = self._first_at(period.start) - LEAD_IN
        while batch := self._read(f"{_FROM} LIMIT {BATCH}", start=start):
            yield from batch
            start = int(batch[-1].sequence) + 1

    def _first_at(self, ms: int) -> int:
        return bisect_left(range(self._last + 1), ms, key=self.time_of)

    def _read(self, query: str, **values: Any) -> list[Event]:
        events = read_events(self._db, query, self._key | values)
        for event in events:
            if not event.time:  # a replayed log may have no times, so use the time of arrival
                place = self._key | {"stream": event.stream, "sequence": int(event.sequence)}
                (heard,) = self._db.execute(_HEARD, place).fetchone() or (0,)
                event.time = format_time(heard * 1000)
        return events


def _streams(db: sqlite3.Connection, table: str) -> Iterator[_Stream]:
    """Seeks from one stream to the next in the index. DISTINCT would scan all of it."""
    query, name = "SELECT min(stream) FROM events WHERE table_id = ? AND stream > ?", ""
    while name := db.execute(query, (table, name)).fetchone()[0]:
        yield _Stream(db, table, name)
