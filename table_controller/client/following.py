"""The consumer's logic for any number of tables. It does no I/O, and is told the time.

`take` validates each message and passes it to that table's `EventOrder`, which releases events in
order, and to its `Presence`, which knows whether it is alive. What the reader should see goes to
`deliver`. The consumer also calls these periodically, and publishes the commands they return:

- `requests` asks for missing events, with backoff, and with one budget for all tables.
- `questions` asks tables for their time.
- `look_for_silence` and `flush_problems` report what only a timeout can show.

`now` is this PC's monotonic clock and `wall` its wall clock, both in seconds.
"""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import msgspec

from table_controller.client.endings import Endings
from table_controller.client.messages import TOPICS, Json, decode
from table_controller.client.ordering import PLAYED, EventOrder, Position
from table_controller.client.presence import CLOCK_WARNING_SECONDS, Presence, clock_warning
from table_controller.client.round_trips import QUESTION
from table_controller.mqtt.rates import Notices
from table_controller.mqtt.signing import Command
from table_controller.words import Phrase, phrase

MAX_TABLES = 10_000
RUN_LENGTH = 200
MAX_ASKED = 800  # over all tables: Mosquitto drops what exceeds 1,000 waiting for one client
GRACE_SECONDS = 0.3  # `state` may overtake an event, as they are on different topics
RETRY_SECONDS = 1.0
MAX_RETRY_SECONDS = 8.0
STALE_SECONDS = 3.0  # an online table's `state` trails its last event for far less than this

Topic = Literal["events", "state", "roads", "status", "problem", "broker"]


class Message(NamedTuple):
    """What a table published, or the consumer's own report of a `problem` or the `broker`."""

    table: str
    topic: Topic
    body: dict[str, Any]


DOCUMENTS = ("state", "roads", "status")


@dataclass
class _Table:
    name: str
    order: EventOrder
    problems: Notices[Phrase]
    presence: Presence
    told: Json | None = None  # the `status` that was last delivered
    clock_warning: Phrase | None = None
    online: bool = True
    moved_at: float = 0.0  # when it last delivered an event, fell behind, or was asked
    asked: range = range(0)  # the sequences of the latest `resend`
    asked_id: str | None = None
    tries: int = 0
    stated: int = 0  # the sequence of its latest `state`
    trailing_since: float | None = None  # when that fell below our position; None once reported

    @property
    def awaited(self) -> int:
        """How many of the requested events are still to be delivered."""
        return max(0, self.asked.stop - 1 - self.order.sequence)


class Follower:
    def __init__(
        self,
        positions: Mapping[str, Position],
        from_start: bool,
        deliver: Callable[[Message, Position | None], None],
    ) -> None:
        self._starts = dict(positions)
        self._from_start = from_start
        self._deliver = deliver
        self._tables: dict[str, _Table] = {}
        self._behind: dict[str, _Table] = {}  # events are missing
        self._troubled: dict[str, _Table] = {}  # problems may be waiting for the rate limit
        self._trailing: dict[str, _Table] = {}  # `state` is behind our position
        self._connections = 0
        self.betting_at: set[str] = set()  # these tables are asked for their time every second

    @property
    def is_behind(self) -> bool:
        return bool(self._behind)

    def take(
        self, name: str, topic: str, payload: bytes, now: float, wall: float, *, full: bool = False
    ) -> None:
        """While the reader's queue is `full`, events are dropped here and fetched again later."""
        if topic not in TOPICS or not payload or not (table := self._table(name, now)):
            return
        try:
            body = decode(name, topic, payload)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            self.warn(name, phrase("problem.malformed", topic=topic, detail=str(error)))
            return
        before = table.order.position
        table.order.after_outage = self._connections > 1
        match topic:
            case "events":
                self._take_event(table, body, now, full)
            case "resent" if not full:
                table.order.add(body, resent=True)
            case "state":
                self._take_state(table, body, now, wall)
            case "roads":
                self._deliver(Message(name, "roads", body), None)
            case "status":
                self._take_status(table, body, now)
            case "replies":
                self._take_reply(table, body, now, wall)
        self._note_progress(table, before, now)

    def _take_event(self, table: _Table, event: Json, now: float, full: bool) -> None:
        table.presence.on_event(event, now)
        if table.told is None:
            self._tell_status(table, now, now)
        table.online = True  # even if a delayed last will has said otherwise
        if full:
            table.order.exists(event["stream"], int(event["sequence"]), is_event=True)
        else:
            table.order.add(event, resent=False)

    def _take_state(self, table: _Table, state: Json, now: float, wall: float) -> None:
        presence, order = table.presence, table.order
        if presence.withholds(state, order.position):
            return
        was_rewound, is_joining = presence.is_rewound, not order.stream
        is_news = presence.on_state(state, now, wall)
        if presence.is_rewound and not was_rewound:
            self.warn(table.name, phrase("problem.rewound"))
        is_live = presence.state_at == now
        is_playing = is_live and state.get("has_played") is True
        order.exists(state["stream"], int(state["sequence"]), is_playing=is_playing)
        if is_live:
            self._compare_clocks(table)
        self._tell_status(table, now, now)
        if is_news:
            joined_at = order.position if is_joining else None
            self._deliver(Message(table.name, "state", state), joined_at)
        if state["stream"] == order.stream:
            self._compare_state(table, int(state["sequence"]), now)

    def _take_status(self, table: _Table, status: Json, now: float) -> None:
        table.presence.on_status(status, now)
        table.online, table.asked, table.tries = status["status"] == "online", range(0), 0
        self._tell_status(table, now, now)
        if table.trailing_since is not None:
            table.trailing_since = now  # a table that has just returned gets time to catch up

    def _take_reply(self, table: _Table, reply: Json, now: float, wall: float) -> None:
        if reply.get("oldest") and reply["id"] == table.asked_id:
            table.order.skip_to(reply["oldest"], "archived")
            table.asked = range(0)
        else:
            table.presence.on_reply(reply, now, wall)

    def _note_progress(self, table: _Table, before: Position, now: float) -> None:
        """Resets the retry timer if the position has moved, and notes whether a gap remains."""
        name, order = table.name, table.order
        if order.position != before:
            self._trailing.pop(name, None)
        if order.stream != before[0]:
            table.asked, table.asked_id = range(0), None
        if order.position != before or name not in self._behind:
            table.moved_at, table.tries = now, 0
        if order.newest > order.sequence:
            self._behind[name] = table
        else:
            self._behind.pop(name, None)

    def presence_of(self, name: str) -> Presence | None:
        return self._tables[name].presence if name in self._tables else None

    def clock_offsets(self) -> dict[str, float]:
        offsets = {name: table.presence.round_trips.offset for name, table in self._tables.items()}
        return {name: offset for name, offset in offsets.items() if offset is not None}

    def look_for_silence(self, now: float, broker_heard_at: float) -> None:
        for table in self._tables.values():
            self._tell_status(table, now, broker_heard_at)

    def _tell_status(self, table: _Table, now: float, broker_heard_at: float) -> None:
        if (status := table.presence.status(now, broker_heard_at)) is None:
            return
        if table.clock_warning and status["status"] == "online":
            status = {"warning": str(table.clock_warning), **table.clock_warning.as_fact, **status}
        if status != table.told:
            table.told, table.online = status, status["status"] == "online"
            self._deliver(Message(table.name, "status", status), None)

    def _compare_clocks(self, table: _Table) -> None:
        """The warning clears only at half its threshold, so that it does not flap."""
        offset = table.presence.round_trips.offset or 0
        if abs(offset) < CLOCK_WARNING_SECONDS / 2:
            table.clock_warning = None
        elif abs(offset) > CLOCK_WARNING_SECONDS and not table.clock_warning:
            table.clock_warning = clock_warning(offset)
            self.warn(table.name, table.clock_warning)

    def requests(self, now: float) -> list[Command]:
        """The `resend` commands that are due now."""
        due, budget = [], MAX_ASKED
        for name, table in self._behind.items():
            waited = now - table.moved_at
            if not table.online:
                if waited >= RETRY_SECONDS and not table.tries:
                    table.tries = 1
                    self.warn(name, phrase("problem.table_away", sequence=table.order.sequence + 1))
            elif not table.awaited:
                if table.order.has_gap or table.asked or waited >= GRACE_SECONDS:
                    due.append(table)
            elif waited < RETRY_SECONDS:
                budget -= table.awaited
            elif waited >= min(MAX_RETRY_SECONDS, RETRY_SECONDS * table.tries):
                due.append(table)
        commands = []
        for table in due:
            run = table.order.missing()[:RUN_LENGTH]
            if (budget := budget - len(run)) < 0:
                break
            commands.append(self._ask(table, run, now))
        return commands

    def questions(self, now: float) -> list[Command]:
        """The time requests that are due now."""
        return [
            Command(id=key, table=name, command=QUESTION)
            for name, table in self._tables.items()
            if table.presence.heartbeat_seconds
            and (name in self.betting_at or table.presence.round_trips.is_in_doubt)
            and (key := table.presence.round_trips.next_question(now))
        ]

    def reconnected(self, now: float) -> None:
        self._connections += 1
        self._trailing.clear()
        for table in self._tables.values():
            table.asked, table.tries, table.told = range(0), 0, None
            table.presence.joined(now, after_outage=self._connections > 1)

    def warn(self, name: str, problem: Phrase) -> None:
        table = self._troubled[name] = self._tables[name]
        table.problems.add(problem)

    def flush_problems(self, now: float) -> None:
        for name, table in self._trailing.items():
            since = table.trailing_since
            if table.online and since is not None and now - since >= STALE_SECONDS:
                table.trailing_since, (stream, sequence) = None, table.order.position
                facts = {"stated": table.stated, "stream": stream, "sequence": sequence}
                self.warn(name, Phrase("problem.trailing", facts))
        for table in self._troubled.values():
            table.problems.flush()

    def _compare_state(self, table: _Table, sequence: int, now: float) -> None:
        table.stated = sequence
        if sequence >= table.order.sequence:
            self._trailing.pop(table.name, None)
        elif table.name not in self._trailing:
            self._trailing[table.name], table.trailing_since = table, now

    def _ask(self, table: _Table, run: range, now: float) -> Command:
        name = table.name
        table.asked, table.asked_id, table.moved_at = run, secrets.token_hex(8), now
        table.tries += 1
        if table.tries == 5:
            self.warn(name, phrase("problem.no_resend", sequence=run.start))
        self._behind[name] = self._behind.pop(name)  # move it last, so that tables take turns
        text = f"resend {run.start} {run[-1]}"
        return Command(id=table.asked_id, table=name, command=text, stream=table.order.stream)

    def _table(self, name: str, now: float) -> _Table | None:
        if name not in self._tables and len(self._tables) < MAX_TABLES:
            endings = Endings()

            def deliver(event: Json) -> None:
                position = (event["stream"], int(event["sequence"]))
                if reason := endings.why_not(event):
                    self._deliver(_problem(name, reason), position)
                else:
                    self._deliver(Message(name, "events", event), position)

            def tell(why: Phrase, held_back: int) -> None:
                self._deliver(_problem(name, why, held_back), None)

            start = self._starts.get(name)
            order = EventOrder(
                start,
                self._from_start,
                deliver,
                partial(self.warn, name),
                self._starts.get(name + PLAYED),
            )
            table = self._tables[name] = _Table(name, order, Notices(tell), Presence(start))
            table.presence.joined(now, after_outage=False)
        return self._tables.get(name)


def _problem(name: str, why: Phrase, held_back: int = 0) -> Message:
    left_out = {"left_out": why.args["topic"]} if why.code == "malformed" else {}
    if held_back:
        why = phrase("problem.flood", count=held_back, last=why.as_fact)
    return Message(name, "problem", {"reason": str(why), **why.as_fact, **left_out})
