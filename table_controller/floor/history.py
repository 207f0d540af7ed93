"""The floor's copy of the tables' events and rounds, in SQLite. The journals are the originals."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from table_controller.contract import events
from table_controller.floor.reading import HeardEvent
from table_controller.storage.sqlite import DamagedStore, Store

PAGE_ROUNDS = 50
FEED_EVENTS = 100
ROUND_EVENTS = 500
PRUNE_ROWS = 2000

_FORMAT_1 = """
CREATE TABLE positions (table_id TEXT PRIMARY KEY, stream TEXT, sequence INTEGER);
CREATE TABLE events (
    table_id TEXT, stream TEXT, sequence INTEGER, heard INTEGER, round_id TEXT, json BLOB,
    UNIQUE (table_id, stream, sequence));
CREATE INDEX events_of_round ON events (round_id, table_id, sequence);
CREATE TABLE rounds (
    table_id TEXT, round_id TEXT, heard INTEGER, opened INTEGER, ended INTEGER,
    outcome TEXT DEFAULT 'open', incident TEXT, json BLOB, UNIQUE (table_id, round_id));
CREATE INDEX rounds_by_time ON rounds (table_id, opened);
"""
_FORMAT_2 = """
CREATE TABLE IF NOT EXISTS tables (
    table_id TEXT PRIMARY KEY, status TEXT, since REAL, retired INTEGER, state BLOB);
"""
# Reads a field from a round's first or last event.
_OF_ITS_EVENTS = """(
    SELECT json_extract(CAST(json AS TEXT), '{}') FROM events
    WHERE events.round_id = rounds.round_id AND events.table_id = rounds.table_id
    ORDER BY rowid {} LIMIT 1)"""
_ROUND_FIELDS = {
    **{name: name for name in ("round_id", "opened", "ended", "outcome", "incident")},
    "dealer": _OF_ITS_EVENTS.format("$.data.dealer", "ASC"),
    "last_heard": _OF_ITS_EVENTS.format("$.time", "DESC"),
}


class _Damaged(DamagedStore):
    remedy = "Stop the monitor and move the file away: the tables then send their history again."


HISTORY = Store(
    "a floor's history",
    application_id=0,  # released files have none
    steps=[_FORMAT_1, _FORMAT_2],
    synchronous="NORMAL",  # the tables send again what a power cut loses
    busy_seconds=1,
    damaged=_Damaged,
)


class KeptTable(NamedTuple):
    table: str
    status: str
    since: float  # seconds since 1970
    retired: bool
    state: bytes


class History:
    """Safe to call from any thread."""

    def __init__(self, path: Path, days: int) -> None:
        self.path = path
        self._days = days
        self._lock = threading.Lock()
        self._with_gaps: set[str] = set()
        self._db = HISTORY.open(path)
        with HISTORY.explained(path):
            rows = self._db.execute("SELECT * FROM positions").fetchall()
        self._positions = {table: (stream, sequence) for table, stream, sequence in rows}

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def positions(self) -> dict[str, tuple[str, int]]:
        """For each table, the stream and sequence of the last event that was kept."""
        return self._positions.copy()

    def position(self, table: str) -> tuple[str, int]:
        return self._positions.get(table, ("", 0))

    def tables(self) -> list[KeptTable]:
        with self._lock:
            return [KeptTable(*row) for row in self._db.execute("SELECT * FROM tables")]

    def keep_tables(self, tables: list[KeptTable]) -> None:
        with self._transaction() as db:
            db.executemany("REPLACE INTO tables VALUES (?, ?, ?, ?, ?)", tables)

    def add(self, table: str, event: HeardEvent) -> None:
        """On sqlite3.Error the stored position stops advancing, so a restart fetches the gap."""
        position, heard = (event.stream, event.sequence), int(time.time())
        round_id = getattr(event.data, "round_id", None)
        try:
            with self._transaction() as db:
                row = (table, *position, heard, round_id, event.json)
                db.execute("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?)", row)
                if round_id:
                    self._follow_round(table, round_id, heard, event)
                if table not in self._with_gaps:
                    db.execute("REPLACE INTO positions VALUES (?, ?, ?)", (table, *position))
        except sqlite3.Error:
            self._with_gaps.add(table)
            raise
        self._positions[table] = position

    def prune(self, now: float) -> None:
        """Deletes one batch of expired rows, oldest first, so that the lock is held briefly."""
        with self._transaction() as db:
            for name in ("events", "rounds"):
                db.execute(
                    f"DELETE FROM {name} WHERE heard < ? "
                    f"AND rowid < (SELECT min(rowid) FROM {name}) + {PRUNE_ROWS}",
                    [now - self._days * 86400],
                )

    def feed(self, table: str, stream: str, after: int, through: int) -> list[msgspec.Raw]:
        """At most the last FEED_EVENTS events of that range, oldest first."""
        return self._events(
            "stream = ? AND sequence > ? AND sequence <= ? ORDER BY sequence",
            (table, stream, max(after, through - FEED_EVENTS), through),
        )

    def round_events(self, table: str, round_id: str) -> list[msgspec.Raw]:
        """In order of arrival, since a spare PC may end a round under a new stream."""
        return self._events("round_id = ? ORDER BY rowid", (table, round_id))

    def round_of_incident(self, table: str, incident: str) -> dict[str, Any] | None:
        """Finds the round only if the incident is among the table's last FEED_EVENTS events."""
        stream, sequence = self.position(table)
        for raw in reversed(self.feed(table, stream, 0, sequence)):
            data = msgspec.json.decode(raw)["data"]
            if data.get("incident") == incident and isinstance(data.get("round_id"), str):
                return self.round(table, data["round_id"])
        return None

    def round(self, table: str, round_id: str) -> dict[str, Any] | None:
        return next(iter(self._rounds("round_id = ?", table, round_id, 1)), None)

    def rounds_before(self, table: str, ms: int, count: int = PAGE_ROUNDS) -> list[dict[str, Any]]:
        """Newest first, like all lists of rounds."""
        return self._rounds("opened < ? ORDER BY opened DESC, rowid DESC", table, ms, count)

    def rounds_after(self, table: str, ms: int, count: int = PAGE_ROUNDS) -> list[dict[str, Any]]:
        return self._rounds("opened > ? ORDER BY opened, rowid", table, ms, count)[::-1]

    def rounds_around(self, table: str, ms: int) -> list[dict[str, Any]]:
        half = PAGE_ROUNDS // 2
        return [*self.rounds_after(table, ms, half), *self.rounds_before(table, ms + 1, half)]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._db as db:
            db.execute("BEGIN")
            yield db

    def _follow_round(self, table: str, round_id: str, heard: int, event: HeardEvent) -> None:
        changes: dict[str, object]
        match data := event.data:
            case events.RoundOpened():
                changes = {"opened": event.time_ms}
            case events.RoundResult():
                changes = {"outcome": "result", "ended": event.time_ms, "json": _json(data)}
            case events.RoundCancelled():
                changes = {"outcome": "cancelled", "ended": event.time_ms}
            case events.RoundVoided():
                changes = {"outcome": "voided"}
            case events.IncidentOpened():
                changes = {"incident": data.kind}
            case _:
                return
        place = _json({"shoe": data.shoe, "round": data.round})
        self._db.execute(
            "INSERT OR IGNORE INTO rounds (table_id, round_id, heard, opened, json) "
            "VALUES (?, ?, ?, ?, ?)",
            (table, round_id, heard, event.time_ms, place),
        )
        self._db.execute(
            f"UPDATE rounds SET {' = ?, '.join(changes)} = ? WHERE table_id = ? AND round_id = ?",
            (*changes.values(), table, round_id),
        )

    def _events(self, which: str, values: tuple[object, ...]) -> list[msgspec.Raw]:
        query = f"SELECT json FROM events WHERE table_id = ? AND {which} LIMIT ?"
        with self._lock:
            return [msgspec.Raw(row[0]) for row in self._db.execute(query, (*values, ROUND_EVENTS))]

    def _rounds(self, which: str, table: str, value: object, count: int) -> list[dict[str, Any]]:
        names, columns = _ROUND_FIELDS.keys(), ", ".join(_ROUND_FIELDS.values())
        query = f"SELECT json, {columns} FROM rounds WHERE table_id = ? AND {which} LIMIT ?"
        with self._lock:
            rows = self._db.execute(query, (table, value, count)).fetchall()
        return [
            msgspec.json.decode(json) | dict(zip(names, row, strict=True)) for json, *row in rows
        ]


_json = msgspec.json.encode
