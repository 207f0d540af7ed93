"""Keeps two controllers from publishing as one table, as after a PC is replaced or restored.

Before each connection, the controller reads its table's retained `state` to learn who published
last. It uses a separate connection, because logging in with the table's own client id would
disconnect a rightful controller. If another may still be running, it also waits for a heartbeat.

`Succession._judge` then decides. If that `state` is from this run or from a PC that we replaced,
we carry on. If it shows that our journal is an old copy, or that another PC has replaced us, we
are `Displaced` for good. If another controller is running now, we are `Displaced` until a restart.
Otherwise a new journal takes the table over from the former PC.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Annotated, NamedTuple, cast, get_args

import msgspec

from table_controller.contract.documents import HEARTBEAT_SECONDS, IN_PLAY
from table_controller.contract.events import ChangeReason
from table_controller.contract.inputs import Takeover
from table_controller.mqtt.topics import Status, Topics
from table_controller.mqtt.transport.connecting import connect
from table_controller.mqtt.transport.connection import Connection, Received
from table_controller.mqtt.transport.endpoint import Endpoint
from table_controller.mqtt.transport.failures import BrokerError, DeniedError
from table_controller.words import Phrase, phrase

LISTEN_SECONDS = HEARTBEAT_SECONDS + 0.3
LONG_AWAY_SECONDS = 10  # a PC cannot be replaced in a shorter outage


class Speaker(msgspec.Struct):
    """What a `state` document says of the controller that made it."""

    stream: str
    sequence: Annotated[str, msgspec.Meta(pattern=r"\A[0-9]{12}\Z")]
    time: datetime | None = None
    phase: str = ""
    round_id: str | None = None
    card_change_due: str | None = None
    card_change_at: datetime | None = None
    earlier_streams: tuple[str, ...] = ()
    heartbeat_seconds: float | None = None
    run: str | None = None

    @property
    def time_ms(self) -> int:
        return round(self.time.timestamp() * 1000) if self.time else 0


class Displaced(Exception):
    """This controller must stop publishing. If `for_good`, its journal may never deal again."""

    def __init__(self, why: Phrase, for_good: bool) -> None:
        super().__init__(why)
        self.why, self.for_good = why, for_good


class JournalAtStart(NamedTuple):
    """How this controller's journal stood when it started."""

    sequence: int
    began_ms: int
    was_heard: bool  # a broker has acknowledged some of its events


def takeover_from(former: Speaker, change_ms: int) -> Takeover:
    too_old_at = round(former.card_change_at.timestamp() * 1000) if former.card_change_at else None
    due = former.card_change_due
    if due and due not in get_args(ChangeReason):
        due = "idle"  # a later release's reason, unknown here: a card change is still due
    return Takeover(
        (*former.earlier_streams, former.stream),
        former.round_id,
        former.phase in IN_PLAY,
        too_old_at - change_ms if too_old_at and change_ms else None,
        cast(ChangeReason | None, due),
    )


class Succession:
    def __init__(
        self,
        journal: JournalAtStart,
        take_over: Callable[[Speaker], None],
        step_down: Callable[[Displaced], None],
    ) -> None:
        self.step_down = step_down
        self._journal, self._take_over = journal, take_over
        self._is_new = not journal.was_heard
        self._spoke_at: float | None = None

    def has_spoken(self, until: float) -> None:
        self._is_new, self._spoke_at = False, until

    def check(
        self,
        endpoint: Endpoint,
        topics: Topics,
        state: bytes,
        *,
        undelivered: bool,
        pushed_out: bool,
    ) -> None:
        """Raises Displaced or BrokerError. Passes if the ACL does not let us read `state`."""
        own = msgspec.json.decode(state, type=Speaker)
        try:
            connection = connect(endpoint, [topics.state, topics.status])
        except DeniedError:
            return
        with connection:
            connection.sync()
            found = [_hear(connection, topics, 0)]
            if self._spoke_at is None:  # a cluster's nodes may each retain a `state` of their own
                others = [each for each in endpoint.brokers if each is not connection.endpoint]
                found += [_retained_at(each, topics) for each in others]
            retained, online = max(found, key=lambda each: each[0].time_ms if each[0] else -1)
            live = None
            may_be_alive = retained and retained.heartbeat_seconds and retained.run != own.run
            # A rival on another node, or on a restarted broker, shows only by its heartbeat.
            at_stake = own.phase in IN_PLAY or undelivered
            may_be_replaced = at_stake and self._was_long_away(retained)
            if (may_be_alive and online) or may_be_replaced or pushed_out:
                live, _ = _hear(connection, topics, LISTEN_SECONDS)
            if other := live or retained:
                self._judge(own, other, is_live=live is not None)

    def _was_long_away(self, retained: Speaker | None) -> bool:
        if self._is_new:
            return False
        if self._spoke_at is not None:
            return time.monotonic() - self._spoke_at > LONG_AWAY_SECONDS
        return retained is None or time.time() - retained.time_ms / 1000 > LONG_AWAY_SECONDS

    def _judge(self, own: Speaker, other: Speaker, is_live: bool) -> None:
        if other.run == own.run or other.stream in own.earlier_streams:
            return
        if other.stream == own.stream and int(other.sequence) > self._journal.sequence:
            facts = {"heard": int(other.sequence), "held": self._journal.sequence}
            raise Displaced(phrase("status.journal_behind", **facts), for_good=True)
        is_later = other.stream != own.stream and other.time_ms > self._journal.began_ms
        if own.stream in other.earlier_streams or (is_later and not (self._is_new or is_live)):
            raise Displaced(phrase("status.taken_over", stream=other.stream), for_good=True)
        if is_live:
            raise Displaced(phrase("status.id_in_use"), for_good=False)
        if self._is_new:
            self._take_over(other)


def _retained_at(broker: Endpoint, topics: Topics) -> tuple[Speaker | None, bool]:
    alone = replace(broker, brokers=[])
    with suppress(BrokerError), connect(alone, [topics.state, topics.status]) as connection:
        connection.sync()
        return _hear(connection, topics, 0)
    return None, False


def _hear(connection: Connection, topics: Topics, seconds: float) -> tuple[Speaker | None, bool]:
    """Waits up to `seconds` for a `state`. Also returns False if `status` is not `online`."""
    speaker, online, deadline = None, True, time.monotonic() + seconds
    while True:
        for arrival in connection.poll(min(seconds, 0.1)):
            with suppress(msgspec.DecodeError, ValueError, RecursionError):
                if isinstance(arrival, Received) and arrival.topic == topics.status:
                    online = msgspec.json.decode(arrival.payload, type=Status).status == "online"
                elif isinstance(arrival, Received) and arrival.topic == topics.state:
                    speaker = msgspec.json.decode(arrival.payload, type=Speaker)
        if speaker or time.monotonic() >= deadline:
            return speaker, online
