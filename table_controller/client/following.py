"""What a consumer does with each message from any number of tables, and what it asks for."""

import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from table_controller.client.endings import Endings
from table_controller.client.ordering import EventOrder, Position
from table_controller.client.presence import CLOCK_WARNING_SECONDS, Presence, clock_warning
from table_controller.client.round_trips import QUESTION
from table_controller.mqtt.rates import Notices
from table_controller.mqtt.signing import Command
from table_controller.mqtt.topics import CommandReply

MAX_MESSAGE_BYTES = 256 * 1024
MAX_TABLES = 10_000
RUN_LENGTH = 200
MAX_ASKED = 800  # over all tables: Mosquitto drops what exceeds 1,000 waiting for one client
GRACE_SECONDS = 0.3  # `state` may overtake an event, as they are on different topics
RETRY_SECONDS = 1.0
MAX_RETRY_SECONDS = 8.0
STALE_SECONDS = 3.0  # an online table's `state` trails its last event for far less than this
_REWOUND = (
    "the table has started again from an earlier event, so its journal has been put back from a "
    "copy. No bet is safe. Stop its controller, and start it with a new --data-dir"
)

Topic = Literal["events", "state", "roads", "status", "problem", "broker"]


class Message(NamedTuple):
    """What a table published, or the consumer's own word on a `problem` or the `broker`."""

    table: str
    topic: Topic
    body: dict[str, Any]


class _Placed(Struct):
    stream: Annotated[str, Meta(min_length=1, max_length=128)]
    sequence: Annotated[str, Meta(pattern=r"\A[0-9]{12}\Z")]


class _Envelope(_Placed):
    id: str
    source: str
    type: str
    data: dict[str, Any]
    time: str | None = None


class _Status(Struct):
    status: str


_SHAPES: dict[str, Any] = {
    "events": _Envelope,
    "resent": _Envelope,
    "state": _Placed,
    "roads": dict,
    "status": _Status,
    "replies": CommandReply,
}
TOPICS = tuple(_SHAPES)
DOCUMENTS: dict[str, Topic] = {"state": "state", "roads": "roads", "status": "status"}


@dataclass
class _Table:
    order: EventOrder
    problems: Notices
    presence: Presence
    told: dict[str, Any] | None = None  # the `status` that was last handed on
    clock_warning: str | None = None
    online: bool = True
    moved_at: float = 0.0  # when it last delivered an event, fell behind, or was asked
    asked: range = range(0)
    asked_id: str | None = None
    tries: int = 0
    stated: int = 0  # the sequence of its latest `state`
    trailing_since: float | None = None  # when that fell below our position; None once reported

    @property
    def awaited(self) -> int:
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
        self._behind: dict[str, _Table] = {}
        self._troubled: dict[str, _Table] = {}
        self._trailing: dict[str, _Table] = {}
        self._connections = 0
        self.betting_at: set[str] = set()  # these tables are asked for their time

    @property
    def is_behind(self) -> bool:
        return bool(self._behind)

    def take(
        self, name: str, topic: str, payload: bytes, *, full: bool = False, waited: bool = False
    ) -> None:
        """While the reader is `full`, events are only counted, to be fetched later.

        `waited`: it may have been long on its way from the broker.
        """
        if topic not in _SHAPES or not payload or not (table := self._table(name)):
            return
        try:
            body = _decode(payload, _SHAPES[topic])
            # The broker's ACL vouches for the topic alone.
            if _SHAPES[topic] is _Envelope and body["source"] != f"/tables/{name}":
                raise ValueError("its source is another table")
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            self.warn(name, f"a message on {topic} was left out: {error}", left_out=topic)
            return
        order, now = table.order, time.monotonic()
        was_rewound = table.presence.is_rewound
        is_news = topic != "state" or table.presence.on_state(body, now, waited)
        if table.presence.is_rewound and not was_rewound:
            self.warn(name, _REWOUND)
        if topic == "events":
            table.presence.on_event(body, now)
        order.after_outage = self._connections > 1
        before = (order.stream, order.sequence)
        table.online |= topic == "events"  # whatever a will that came late has said
        if topic == "events" and full:
            order.exists(body["stream"], int(body["sequence"]), is_event=True)
        elif topic in ("events", "resent") and not full:
            order.add(body, resent=topic == "resent")
        elif topic == "state":
            order.exists(body["stream"], int(body["sequence"]))
        elif topic == "status":
            table.presence.on_status(body, now)
            table.online, table.asked, table.tries = body["status"] == "online", range(0), 0
        elif topic == "replies" and body.get("oldest") and body["id"] == table.asked_id:
            order.skip_to(body["oldest"], "the table has archived them")
            table.asked = range(0)
        elif topic == "replies":
            table.presence.on_reply(body)
        if topic == "status" or (topic == "state" and table.presence.state_at == now):
            self._tell_status(name, table, now, now)
        if topic != "status" and is_news and (document := DOCUMENTS.get(topic)):
            joined = (order.stream, order.sequence) if topic == "state" and not before[0] else None
            self._deliver(Message(name, document, body), joined)
        if (order.stream, order.sequence) != before:
            self._trailing.pop(name, None)
        elif topic == "state" and body["stream"] == order.stream:
            self._compare_state(name, table, int(body["sequence"]))
        elif topic == "status" and table.trailing_since is not None:
            table.trailing_since = time.monotonic()
        if order.stream != before[0]:
            table.asked, table.asked_id = range(0), None
        if (order.stream, order.sequence) != before or name not in self._behind:
            table.moved_at, table.tries = time.monotonic(), 0
        if order.newest > order.sequence:
            self._behind[name] = table
        else:
            self._behind.pop(name, None)

    def presence_of(self, name: str) -> Presence | None:
        return self._tables[name].presence if name in self._tables else None

    def clock_offsets(self) -> dict[str, float]:
        now = time.monotonic()
        offsets = {name: table.presence.clock_offset(now) for name, table in self._tables.items()}
        return {name: offset for name, offset in offsets.items() if offset is not None}

    def look_for_silence(self, broker_heard_at: float) -> None:
        now = time.monotonic()
        for name, table in self._tables.items():
            self._tell_status(name, table, now, broker_heard_at)

    def _tell_status(self, name: str, table: _Table, now: float, broker_heard_at: float) -> None:
        presence = table.presence
        if (status := presence.status(now, broker_heard_at)) is None:
            return
        if presence.state_at == now and presence.heartbeat_seconds:
            self._compare_clocks(name, table, presence.clock_offset(now))
        if table.clock_warning and status["status"] == "online":
            status = {"warning": table.clock_warning, **status}
        if status != table.told:
            table.told, table.online = status, status["status"] == "online"
            self._deliver(Message(name, "status", status), None)

    def _compare_clocks(self, name: str, table: _Table, offset: float | None) -> None:
        if offset is not None and abs(offset) < CLOCK_WARNING_SECONDS / 2:
            table.clock_warning = None
        elif offset and abs(offset) > CLOCK_WARNING_SECONDS and not table.clock_warning:
            table.clock_warning = clock_warning(offset)
            self.warn(name, table.clock_warning)

    def requests(self) -> list[Command]:
        """The `resend` commands that are due now."""
        now, due, budget = time.monotonic(), [], MAX_ASKED
        for name, table in self._behind.items():
            waited = now - table.moved_at
            if not table.online:
                if waited >= RETRY_SECONDS and not table.tries:
                    table.tries = 1
                    self.warn(
                        name, f"event {table.order.sequence + 1} waits for the table's return"
                    )
            elif not table.awaited:
                if table.order.has_gap or table.asked or waited >= GRACE_SECONDS:
                    due.append((name, table))
            elif waited < RETRY_SECONDS:
                budget -= table.awaited
            elif waited >= min(MAX_RETRY_SECONDS, RETRY_SECONDS * table.tries):
                due.append((name, table))
        commands = []
        for name, table in due:
            run = table.order.missing()[:RUN_LENGTH]
            if (budget := budget - len(run)) < 0:
                break
            commands.append(self._ask(name, table, run))
        return commands

    def questions(self) -> list[Command]:
        now = time.monotonic()
        return [
            Command(id=key, table=name, command=QUESTION)
            for name in self.betting_at
            if (presence := self.presence_of(name))
            and presence.heartbeat_seconds
            and (key := presence.round_trips.next_question(now))
        ]

    def reconnected(self) -> None:
        self._connections += 1
        self._trailing.clear()
        for table in self._tables.values():
            table.asked, table.tries, table.told = range(0), 0, None
            table.presence.joined(time.monotonic(), after_outage=self._connections > 1)

    def warn(self, name: str, reason: str, **fields: str) -> None:
        table = self._troubled[name] = self._tables[name]
        table.problems.add(reason, **fields)

    def flush_problems(self) -> None:
        for name, table in self._trailing.items():
            since = table.trailing_since
            if table.online and since is not None and time.monotonic() - since >= STALE_SECONDS:
                table.trailing_since, position = None, table.order.sequence
                self.warn(
                    name,
                    f"the table is at event {table.stated}, but stream {table.order.stream} was "
                    f"followed up to {position}, so its new events up to that number are left "
                    "out. Has the table's journal been put back from a copy?",
                )
        for table in self._troubled.values():
            table.problems.flush()

    def _compare_state(self, name: str, table: _Table, sequence: int) -> None:
        table.stated = sequence
        if sequence >= table.order.sequence:
            self._trailing.pop(name, None)
        elif name not in self._trailing:
            self._trailing[name], table.trailing_since = table, time.monotonic()

    def _ask(self, name: str, table: _Table, run: range) -> Command:
        table.asked, table.asked_id = run, secrets.token_hex(8)
        table.moved_at = time.monotonic()
        table.tries += 1
        if table.tries == 5:
            self.warn(name, f"waiting for event {run.start}: the table does not answer `resend`")
        self._behind[name] = self._behind.pop(name)  # to the back of the line
        text = f"resend {run.start} {run[-1]}"
        return Command(id=table.asked_id, table=name, command=text, stream=table.order.stream)

    def _table(self, name: str) -> _Table | None:
        if name not in self._tables and len(self._tables) < MAX_TABLES:
            endings = Endings()

            def deliver(event: dict[str, Any]) -> None:
                position = (event["stream"], int(event["sequence"]))
                if reason := endings.why_not(event):
                    self._deliver(Message(name, "problem", {"reason": reason}), position)
                else:
                    self._deliver(Message(name, "events", event), position)

            def tell(reason: str, **fields: str) -> None:
                self._deliver(Message(name, "problem", {"reason": reason, **fields}), None)

            start = self._starts.get(name)
            order = EventOrder(start, self._from_start, deliver, lambda why: self.warn(name, why))
            table = self._tables[name] = _Table(order, Notices(tell), Presence(start))
            table.presence.joined(time.monotonic(), after_outage=False)
        return self._tables.get(name)


def _decode(payload: bytes, shape: Any) -> dict[str, Any]:
    if len(payload) > MAX_MESSAGE_BYTES:
        raise ValueError(f"it is larger than {MAX_MESSAGE_BYTES // 1024} KiB")
    body: dict[str, Any] = msgspec.json.decode(payload)
    msgspec.convert(body, shape)
    return body
