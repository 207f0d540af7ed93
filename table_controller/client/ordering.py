"""Puts one table's events in order, each once, and knows which are missing. No I/O.

Events are numbered from 1 within a stream, which is one journal. An event at or below `sequence`
is a duplicate and is dropped. A later one is buffered until all before it have been delivered.
`newest` is the highest number that any event or `state` has shown, so a lost last event is noticed
too. When the table changes stream, the old stream's gaps are reported and given up, and its last
position is remembered so that its stragglers are still seen as duplicates.
"""

from collections.abc import Callable
from typing import Any

from table_controller.words import Phrase, phrase

Event = dict[str, Any]
Position = tuple[str, int]  # a stream, and the sequence of the last event that was handled

MAX_HELD = 500  # beyond this, events that wait behind a gap are fetched again instead
REPLAY_STREAM = "replay"
PLAYED = "/played"  # after a table's id, among positions
_STREAMS_REMEMBERED = 8
_AT_A_TRIAL = ("device.", "incident.", "scan.", "command.", "dealer.")


def moves_on(kept: Position | None, stream: str, kind: str) -> bool:
    """Whether an event of this type makes it safe to forget the position `kept`.

    A trial run's events do not: when the real journal came back, it would be fetched again from
    its start, and every result would come twice.
    """
    return not kept or kept[0] == stream or kind.startswith("round.")


class EventOrder:
    def __init__(
        self,
        start: Position | None,
        from_start: bool,
        deliver: Callable[[Event], None],
        warn: Callable[[Phrase], None],
        earlier: Position | None = None,
    ) -> None:
        self.stream, self.sequence = start or ("", 0)
        self.newest = self.sequence  # the last event that is known to exist
        self.after_outage = False  # if so, warn of the events that joining mid-stream skips
        self._from_start = from_start
        self._deliver = deliver
        self._warn = warn
        self._held: dict[int, Event] = {}
        self._earlier_streams = dict([earlier] if earlier else ())
        self._last_time = ""

    @property
    def position(self) -> Position:
        return self.stream, self.sequence

    @property
    def has_gap(self) -> bool:
        """Whether a later event has arrived before the next one, which is then probably lost."""
        return bool(self._held)

    def missing(self) -> range:
        """The first run of events that exist and have not come."""
        return range(self.sequence + 1, min(self._held, default=self.newest + 1))

    def add(self, event: Event, *, resent: bool) -> None:
        stream, sequence = event["stream"], int(event["sequence"])
        if resent:  # perhaps for another consumer, so it says nothing of where the table is now
            if stream != self.stream:
                return
        elif stream == REPLAY_STREAM and sequence == 1:  # every replay counts from 1 again
            if self.stream not in ("", stream):
                self._leave(stream)
            self.stream, self.sequence, self.newest, self._held = stream, 0, 0, {}
        elif stream != self.stream and self._held and event["type"].startswith(_AT_A_TRIAL):
            return  # after a trial run the gap can still be filled, and these can be fetched later
        elif not self._follow(stream, sequence, before=sequence - 1):
            return
        if sequence <= self.sequence:
            self._check_repeat(event)
            return
        self.newest = max(self.newest, sequence)
        self._held[sequence] = event
        self._release()
        if len(self._held) > MAX_HELD:
            del self._held[max(self._held)]

    def exists(
        self, stream: str, sequence: int, *, is_event: bool = False, is_playing: bool = False
    ) -> None:
        """Notes that the table has reached `sequence`, known from a `state` or a dropped event."""
        if stream != self.stream and self._held and not is_playing:
            return  # it may be a stale retained `state` or a trial run, so keep waiting for the gap
        if self._follow(stream, sequence, before=sequence - is_event):
            self.newest = max(self.newest, sequence)

    def skip_to(self, sequence: int, why: str) -> None:
        """Gives up on what is missing before `sequence`."""
        while self.sequence + 1 < sequence and (gap := self.missing()):
            last = min(gap.stop, sequence) - 1
            self._warn(
                phrase("problem.missing", first=gap.start, last=last, stream=self.stream, why=why)
            )
            self.sequence = last
            self._release()

    def _follow(self, stream: str, sequence: int, before: int) -> bool:
        """Switches to `stream` if need be. Returns False for a duplicate from an earlier stream.

        `before` is the position to start from when joining the table mid-stream.
        """
        if stream == self.stream:
            return True
        if sequence <= self._earlier_streams.get(stream, -1):
            return False
        if self.stream:
            self._leave(stream)
        joining = not self.stream and not self._from_start
        if joining and before and self.after_outage:
            self._warn(phrase("problem.joined_late", last=before, stream=stream))
        self.sequence = self.newest = before if joining else self._earlier_streams.pop(stream, 0)
        self.stream, self._last_time = stream, ""
        return True

    def _leave(self, new_stream: str) -> None:
        reached, has_gap = self.sequence, self.has_gap
        self.skip_to(self.newest + 1, "replaced")
        facts = {"stream": self.stream, "sequence": self.sequence, "new_stream": new_stream}
        self._warn(Phrase("problem.new_stream", facts))
        # After a trial run the stream comes back, and what it had not sent can still be fetched.
        self._earlier_streams[self.stream] = self.sequence if has_gap else reached
        if len(self._earlier_streams) > _STREAMS_REMEMBERED:
            del self._earlier_streams[next(iter(self._earlier_streams))]

    def _release(self) -> None:
        while event := self._held.pop(self.sequence + 1, None):
            self.sequence += 1
            self._last_time = event.get("time") or ""
            self._deliver(event)

    def _check_repeat(self, event: Event) -> None:
        # Event times never decrease, so a real duplicate is no newer than the last event.
        if self._last_time and (event.get("time") or "") > self._last_time:
            self._warn(phrase("problem.number_used", sequence=int(event["sequence"])))
