"""What a report needs from a store of one table's events."""

from collections.abc import Iterable
from typing import NamedTuple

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


decode_events = json.Decoder(Event).decode_lines


class Source(NamedTuple):
    table: str
    voids: Iterable[Event]  # at least those of the period's rounds, whenever they were made
    events: Iterable[Event]  # in order, from LEAD_IN before the period; read only as far as needed
    until: int  # what is still open has lasted until this time
