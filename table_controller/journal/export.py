"""Writes a journal out as a scan log that replays to the same events."""

from typing import BinaryIO

from table_controller.journal.reader import Reader
from table_controller.scanlog.spelling import origin_line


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
        out.write(entry.input + b"\n")
    return stop == end
