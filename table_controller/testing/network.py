"""A live table's own broker, and the waiting until it and the consumers have heard the table."""

import json
import time
from collections.abc import Callable
from typing import Any

from table_controller.client.consumer import Consumer
from table_controller.client.presence import Presence
from table_controller.contract.inputs import Tick
from table_controller.mqtt.embedded_broker import EmbeddedBroker
from table_controller.testing.pc import PATIENCE_SECONDS, Pc
from table_controller.testing.stepped_clock import SteppedClock

_POLL_SECONDS = 0.001
_NUDGE_SECONDS = 0.05


class Network:
    def __init__(self, table_id: str, clock: SteppedClock) -> None:
        self.consumers: list[Consumer] = []
        self.last_state: dict[str, Any] = {}  # as the broker has it
        self._table_id, self._clock = table_id, clock
        self._broker: EmbeddedBroker | None = EmbeddedBroker(any_port=True)
        self.url = self._broker.start()
        self.port = int(self.url.rpartition(":")[2])

    def close(self) -> None:
        if self._broker:
            self._broker.stop()

    def stop_broker(self) -> None:
        self.close()
        self._broker, self.last_state = None, {}
        self._wait_for_consumers(lambda is_hearing, heard: not is_hearing)

    def start_broker(self) -> None:
        if not self._broker:
            self._broker = EmbeddedBroker(self.port)
            if self._broker.start() != self.url:
                raise OSError(f"another program has taken port {self.port} meanwhile")
            self._wait_for_consumers(lambda is_hearing, heard: is_hearing)

    def wait_for_last_will(self) -> None:
        if self._broker:
            self._wait_for_consumers(lambda _, heard: (heard.said or {}).get("status") == "lost")

    def deliver(self, pc: Pc) -> None:
        """Returns once the table knows whether the broker is there, and everyone has heard all."""
        is_up = self._broker is not None
        _wait(lambda: pc.recorder.table.state.broker == is_up, "the table has lost its own broker")
        pc.apply()
        if not is_up:
            return
        update = pc.thread.latest()
        if not pc.link.wait_until_delivered(update.last_sequence, PATIENCE_SECONDS):
            raise TimeoutError("the broker has not taken the table's events")
        state = self.last_state = json.loads(update.state)
        nudge_at = time.monotonic() + _NUDGE_SECONDS

        def is_current(is_hearing: bool, heard: Presence) -> bool:
            nonlocal nudge_at
            if not (is_hearing and heard.state and heard.state_at):
                # A new consumer trusts no `state` until the time in it has moved. That is
                # quicker than waiting for the next heartbeat.
                if time.monotonic() > nudge_at:
                    nudge_at = time.monotonic() + _NUDGE_SECONDS
                    self._clock.skip(1)
                    pc.thread.post(Tick())
                return False
            own = json.loads(pc.thread.latest().state)
            is_same = heard.state | {"time": None} == own | {"time": None}
            is_online = (heard.said or {}).get("status") == "online"
            if is_heard := is_same and is_online and heard.state["time"] >= state["time"]:
                self._tell_the_time(heard)
            return bool(is_heard)

        self._wait_for_consumers(is_current)

    def _tell_the_time(self, heard: Presence) -> None:
        """Answers for the table. After a skip, a window would wait seconds for a round trip."""
        now, wall = time.monotonic(), time.time()
        trips, stamp = heard.round_trips, self._clock.now_ms / 1000
        trips.forget_answers()
        trips.on_state(stamp, now, wall)
        trips.on_answer(trips.next_question(now) or "", stamp, now, wall)

    def _wait_for_consumers(self, is_done: Callable[[bool, Presence], bool]) -> None:
        def has_heard(consumer: Consumer) -> bool:
            with consumer._presence_of(self._table_id) as (presence, is_hearing):
                return consumer._closed.is_set() or is_done(is_hearing, presence or Presence())

        _wait(
            lambda: all(map(has_heard, self.consumers)),
            "an attached Consumer has not heard the table. Is it in its `with` block, "
            "with this table's `url`, `prefix` and `table_id`?",
        )


def _wait(is_done: Callable[[], bool], otherwise: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_done():
        if time.monotonic() > deadline:
            raise TimeoutError(otherwise)
        time.sleep(_POLL_SECONDS)
