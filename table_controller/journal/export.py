"""Writes a journal out as a scan log that replays to the same events."""

import re
from typing import BinaryIO

from msgspec import json

from table_controller.journal.reader import Reader
from table_controller.scanlog.spelling import origin_line
from table_controller.table.state import State

# The table only counts an electronic shoe's face-down burn, so a replay needs no card for it.
SHOES_OWN_BURN = re.compile(rb'^(\S+ @shoe \{"kind": "burn".*?), "card": "\w\w"')


def export_log(reader: Reader, out: BinaryIO, shoe: int | None = None) -> bool:
    """The whole journal, or one shoe. False if it stopped short to keep a card secret."""
    origin, state = reader.origin(), reader.state()
    start, end = origin.first, state.entry + 1
    if shoe is not None:
        start = reader.require_shoe(shoe)
        end = min(end, reader.start_of_shoe(shoe + 1))
        last = reader.entry(end)
        # The input that starts the next shoe may be the one that ends this one.
        if last and end <= state.entry and b'"type":"shoe.ended"' in last.events:
            end += 1
    stop = min(end, state.withheld_from or end)
    out.write(f"{origin_line(origin.table_id, origin.stream)}\n".encode())
    for entry in reader.entries(start, stop):
        if entry.number == start and entry.prelude:
            out.write(entry.prelude + b"\n")
        line = entry.input
        out.write((SHOES_OWN_BURN.sub(rb"\1", line) if b'"burn"' in line else line) + b"\n")
    return stop == end


def shows_live_burn(reader: Reader, shoe: int | None = None) -> bool:
    """Whether that export holds face-down cards which a scanner read from the shoe in play."""
    stored = reader.state()
    state = json.decode(stored.saved, type=State) if stored.saved else None
    if state is None or not state.shoe.in_play or shoe not in (None, state.shoe.number):
        return False
    entries = reader.entries(reader.start_of_shoe(state.shoe.number), stored.entry + 1)
    in_burn_mode = any(b'"position": "burn"' in entry.input for entry in entries)
    return in_burn_mode or (state.shoe.game.burn == "scanned" and state.shoe.drawn > 1)
