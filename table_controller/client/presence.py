"""Whether one table is there, and how its clock stands to ours. Times are monotonic seconds."""

import time
from contextlib import suppress
from typing import Any

from table_controller.client.endings import MAX_ID_LENGTH, remember
from table_controller.client.round_trips import RoundTrips
from table_controller.client.table_clock import KNOWN_AFTER, TableClock
from table_controller.contract.times import parse_time

Json = dict[str, Any]

MISSED_BEATS = 3.5  # a table that has been silent for this many heartbeats is lost
WILL_SECONDS = 0.5  # a broker that is stopping sends every table's will just before it goes
RETURN_SECONDS = 5.0  # after that, each table needs a moment to find it again
CLOCK_WARNING_SECONDS = 2.0
STEP_SECONDS = 0.05
STOPS_BETTING = {"round.bets_closed", "round.paused", "round.cancelled", "round.opened"}


class Presence:
    def __init__(self, start: tuple[str, int] | None = None) -> None:
        """`start` is where the consumer went on from. A round before that would never end."""
        self.state: Json | None = None
        self.state_at: float | None = None  # None while it may be a broker's old copy
        self.heartbeat_seconds: float | None = None
        self.said: Json | None = None  # its own `status`, or its will
        self.open_at: dict[str, float] = {}  # by its clock, when each round was last shown open
        self._stopped_at = start or ("", 0)  # the place of the last event that ended betting
        self._furthest: Json | None = None  # the stream's `state` with the highest sequence
        self._rewound_run: object = None
        self._heard_at = self._lost_at = 0.0
        self._joined_at = 0.0
        self._has_state = self._after_outage = False
        self._clock = TableClock()
        self.round_trips = RoundTrips()
        self._first_read_at = 0.0
        self._lead_of_state = float("inf")

    @property
    def is_outdated(self) -> bool:
        """Whether an event that ended betting has overtaken `state`."""
        state, (stream, sequence) = self.state, self._stopped_at
        return bool(state and stream == state["stream"] and sequence > int(state["sequence"]))

    @property
    def is_rewound(self) -> bool:
        """Whether this controller started from behind another. It will use round ids again."""
        return bool(self._rewound_run and self.state and self.state.get("run") == self._rewound_run)

    def joined(self, now: float, after_outage: bool) -> None:
        self._heard_at = self._joined_at = now
        self._after_outage, self._has_state, self.state_at = after_outage, False, None
        self.said = None

    def on_event(self, event: Json, now: float) -> None:
        self._heard_at = now
        if event["type"] in STOPS_BETTING:
            place = event["stream"], int(event["sequence"])
            is_repeat = place[0] == self._stopped_at[0] and place < self._stopped_at
            self._stopped_at = self._stopped_at if is_repeat else place

    def on_status(self, status: Json, now: float) -> None:
        self.said = status
        if status["status"] == "lost":
            just_back = self._after_outage and now < self._joined_at + RETURN_SECONDS
            self._lost_at = self._joined_at + RETURN_SECONDS if just_back else now + WILL_SECONDS

    def on_state(self, state: Json, now: float, waited: bool) -> bool:
        """Returns whether it says anything new, and is no mere heartbeat."""
        earlier, self.state, promised = self.state, state, state.get("heartbeat_seconds")
        is_promise = isinstance(promised, int | float) and promised > 0
        self.heartbeat_seconds = promised if is_promise else None
        is_live, self._has_state = self._has_state, True  # the first may be a retained one
        self._note_progress(state, is_live)
        if earlier and earlier.get("run") != state.get("run"):
            self._clock.doubt()
            self.round_trips = RoundTrips()
        if is_live and earlier and state.get("time") != earlier.get("time"):
            beat = self.heartbeat_seconds
            is_steady = beat and self.state_at and now - self.state_at < 2 * beat
            if not is_steady:
                self._clock.doubt()  # a step may hide in a silence
            self._heard_at = self.state_at = now
            self._read_clock(state, now, waited)
            if self.heartbeat_seconds and (self.said or {}).get("status") != "online":
                self.said = {"status": "online"}  # whatever a stale or missing `status` has said
        is_beat = is_live and earlier and self.heartbeat_seconds
        return not (is_beat and earlier and {**earlier, "time": None} == {**state, "time": None})

    def table_time(self, now: float) -> float | None:
        """Its clock, in seconds since 1970."""
        is_known = self._clock.readings >= (KNOWN_AFTER if self.heartbeat_seconds else 1)
        return self._clock.time(now) if is_known else None

    def latest_time(self, now: float) -> float | None:
        """The latest that its clock can say. A table with no heartbeat gives no answers."""
        if not self.heartbeat_seconds:
            return self.table_time(now)
        by_answers = self.round_trips.latest_time(now)
        # No `state` can be ahead of the answers, unless the clock has stepped between them.
        is_sure = by_answers is not None and now + self._lead_of_state < by_answers + STEP_SECONDS
        return by_answers if is_sure else None

    def on_reply(self, reply: Json) -> None:
        with suppress(ValueError, OverflowError):
            self.round_trips.answered(reply["id"], parse_time(reply.get("time") or "") / 1000)

    def status(self, now: float, broker_heard_at: float) -> Json | None:
        """None while that is not known yet."""
        said, beat = self.said, self.heartbeat_seconds
        if said and said["status"] != "online":
            return None if said["status"] == "lost" and now < self._lost_at else said
        # If the broker has been silent too, it is our own link that is lost.
        is_overdue = beat and now > self._heard_at + MISSED_BEATS * beat
        if is_overdue and beat and broker_heard_at > self._heard_at + 1.25 * beat:
            return {"status": "lost"}
        return said

    def clock_offset(self, now: float) -> float | None:
        """How far its clock is ahead of this PC's, once two readings bear each other out."""
        table_time = self.table_time(now)
        if table_time is None or (self.state_at or now) - self._first_read_at < 1:
            return None
        return table_time - now + time.monotonic() - time.time()

    def _note_progress(self, state: Json, is_live: bool) -> None:
        best = self._furthest
        if not best or best["stream"] != state["stream"] or best["sequence"] <= state["sequence"]:
            self._furthest = state
        elif is_live and best.get("run") != state.get("run"):
            self._rewound_run = state.get("run")

    def _read_clock(self, state: Json, now: float, waited: bool) -> None:
        try:
            stamp = parse_time(str(state.get("time"))) / 1000
        except (ValueError, OverflowError):
            return
        if shows_betting(state):
            remember(self.open_at, str(state.get("round_id"))[:MAX_ID_LENGTH], stamp)
        self._first_read_at, self._lead_of_state = self._first_read_at or now, stamp - now
        self._clock.read(stamp, now, waited=waited)


def shows_betting(state: Json) -> bool:
    return state.get("phase") in ("betting", "last_bets") and not state.get("incident")


def clock_warning(offset: float) -> str:
    return (
        f"the table's clock is {abs(offset):.0f} seconds {'ahead of' if offset > 0 else 'behind'} "
        "this PC's, so its `closes_at` is as far out. Set both clocks by NTP"
    )
