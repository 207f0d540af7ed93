"""What a report needs from a store of one table's events."""

import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import Raw, Struct, json

# What was open when the period began is learned from this many events before it: about 12 shoes.
LEAD_IN = 10_000


class Event(Struct, gc=False):
    """Most events count for nothing here, so their data is left undecoded."""

    type: str
    stream: str
    sequence: str
    data: Raw
    time: str | None = None


_decode_lines = json.Decoder(Event).decode_lines


def read_events(db: sqlite3.Connection, query: str, values: Any) -> list[Event]:
    """From the query's `json` column, in one step: each step has to wait for Python's lock."""
    joined = f"SELECT CAST(group_concat(json, char(10)) AS BLOB) FROM ({query})"
    return _decode_lines(db.execute(joined, values).fetchone()[0] or b"")


class Source(NamedTuple):
    table: str
    voids: Iterable[Event]  # at least those of the period's rounds, whenever they were made
    events: Iterable[Event]  # in order, from LEAD_IN before the period; read only as far as needed
    until: int  # what is still open has lasted until this time
