"""Applies inputs to a table, and commits each with its events and the new state."""

from msgspec import ValidationError, json

from table_controller.contract.events import Event, RoundOpened, ShoeEnded, ShoeStarted
from table_controller.contract.inputs import Configure, Input
from table_controller.errors import InputError
from table_controller.journal.entries import Entry, chain
from table_controller.journal.writer import Answer, Journal
from table_controller.scanlog.spelling import spell, state_lines
from table_controller.table.machine import Table

_encode = json.Encoder().encode


class Recorder:
    def __init__(self, journal: Journal, configure: Configure) -> None:
        self.journal = journal
        self.configure = configure
        try:
            self.reload()
        except ValidationError as error:
            raise InputError(
                f"{journal.path} was last written by a release whose saved state this one cannot "
                f"load ({error}). Upgrade table-controller."
            ) from None

    def reload(self) -> None:
        """Rolls back to the last commit by loading its saved state. No input is replayed."""
        origin = self.journal.origin
        self.table = Table(origin.table_id, origin.stream, self.configure, self.journal.saved)
        self._saved = self.journal.saved or b""
        self._last = self.journal.last
        self._entries: list[Entry] = []
        self._events: list[bytes] = []

    def apply(self, given: Input, now_ms: int) -> list[Event]:
        """The events must not be published until `commit` has returned."""
        table, last = self.table, self._last
        now_ms = max(now_ms, last.time)
        events = table.apply(given, now_ms)
        shoe, round_number, prelude = last.shoe, last.round, ""
        for event in events:
            data = event.data
            if isinstance(data, RoundOpened):
                shoe, round_number = data.shoe, data.round
            elif isinstance(data, ShoeEnded):
                event.chainhead = last.hash.hex()
            elif isinstance(data, ShoeStarted):
                shoe, round_number = data.shoe, 0
                prelude = state_lines(self.configure, self._saved) if self._saved else ""
        lines = [_encode(event) for event in events]
        fields = (
            *(table.inputs, now_ms, table.sequence, shoe, round_number),
            *(spell(given, now_ms).encode(), b"\n".join(lines), prelude.encode()),
        )
        self._last = Entry(*fields, chain(last.hash, Entry(*fields)))
        self._saved = table.save()
        self._entries.append(self._last)
        self._events += lines
        return events

    def commit(self, answer: Answer | None = None) -> list[bytes]:
        """Returns the events as they are to be published. If it raises, call `reload`."""
        self.journal.append(self._entries, self._saved, self.table.withheld_from, answer)
        events, self._entries, self._events = self._events, [], []
        return events
