"""Serves `resend` from the journal, rate-limited so that live events are not delayed."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial

from table_controller.contract.times import format_time
from table_controller.mqtt.publisher.gate import Resend
from table_controller.mqtt.publisher.outbox import Outbox, sequence_of
from table_controller.mqtt.publisher.shortening import fitted
from table_controller.mqtt.rates import Allowance
from table_controller.mqtt.topics import CONTENT_TYPE, CommandReply
from table_controller.mqtt.transport.connection import Connection
from table_controller.words import refusal

MAX_RUN = 1000
MAX_WAITING_RUNS = 16
RESENT_PER_SECOND = 1000


class Resender:
    def __init__(
        self,
        connection: Connection,
        topic: str,
        outbox: Outbox,
        per_second: int,
        lead_ms: Callable[[], int],
    ) -> None:
        self._connection, self._lead_ms = connection, lead_ms
        self._topic = topic
        self._outbox = outbox
        self._runs: deque[range] = deque()
        self._pace = Allowance(min(RESENT_PER_SECOND, per_second), burst=min(100, per_second))

    @property
    def busy(self) -> bool:
        return bool(self._runs)

    def ask(self, resend: Resend, stream: str, last_sequence: int) -> CommandReply:
        refuse = partial(CommandReply.refusing, resend.id)
        if resend.stream not in (None, stream):
            return refuse(refusal("resend_other_stream", stream=stream))
        if resend.first > last_sequence:
            now = format_time(time.time_ns() // 10**6 + self._lead_ms())
            return refuse(refusal("resend_ahead", last=last_sequence), time=now)
        run = range(resend.first, min(resend.last, last_sequence) + 1)
        if len(run) > MAX_RUN:
            return refuse(refusal("resend_too_long", most=MAX_RUN))
        kept = self._outbox.events_after(run.start - 1, 1)
        oldest = sequence_of(kept[0]) if kept else last_sequence + 1
        if oldest > run.start:
            return refuse(refusal("resend_archived", oldest=oldest), oldest=oldest)
        # After an outage every consumer asks for the same events, and one resend serves all.
        if not any(run.start in other and run[-1] in other for other in self._runs):
            if len(self._runs) >= MAX_WAITING_RUNS:
                return refuse(refusal("resend_queue_full"))
            self._runs.append(run)
        return CommandReply(resend.id, True, None)

    def send_more(self) -> None:
        if not self._runs:
            return
        run = self._runs[0]
        if count := self._pace.take(min(self._connection.room, len(run))):
            for event in self._outbox.events_after(run.start - 1, count):
                payload = fitted(self._connection, self._topic, event)
                self._connection.publish(self._topic, payload, content_type=CONTENT_TYPE)
            self._runs.popleft()
            if rest := run[count:]:
                self._runs.append(rest)  # round-robin, so a long run cannot starve a short one
