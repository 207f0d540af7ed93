"""A live table's own broker, its link to that, and the consumers that it waits for."""

import json
import threading
import time
from collections.abc import Callable
from typing import Any

from table_controller.client.consumer import Consumer
from table_controller.client.presence import Presence
from table_controller.contract.inputs import Tick
from table_controller.mqtt.embedded_broker import EmbeddedBroker
from table_controller.mqtt.publisher.link import TableLink
from table_controller.settings.model import Settings
from table_controller.testing.memory_table import DELIVERY_SECONDS, MemoryTable

_LOOK_SECONDS = 0.001
_BEAT_SECONDS = 0.05


class Network:
    def __init__(self, settings: Settings) -> None:
        self.consumers: list[Consumer] = []
        self.last_state: dict[str, Any] = {}  # as the broker has it
        self._settings = settings
        self._broker: EmbeddedBroker | None = EmbeddedBroker(any_port=True)
        self._link: TableLink | None = None
        self.url = self._broker.start()
        self.port = int(self.url.rpartition(":")[2])

    @property
    def has_broker(self) -> bool:
        return self._broker is not None

    def close(self) -> None:
        if self._link:
            self._link.stop()
        if self._broker:
            self._broker.stop()

    def connect(self, table: MemoryTable) -> None:
        if self._link or not self._broker:
            return
        connected = threading.Event()
        self._link = TableLink(
            self._settings,
            self.url,
            table,
            table,
            lambda up, _: connected.set() if up else None,
            lambda _: None,
        )
        self._link.start()
        if not connected.wait(DELIVERY_SECONDS):
            raise TimeoutError("the table could not reach its own broker")

    def drop_link(self) -> None:
        link, self._link = self._link, None
        if link:
            link.drop()
            self._wait(lambda is_hearing, heard: (heard.said or {}).get("status") == "lost")

    def stop_broker(self) -> None:
        broker, self._broker = self._broker, None
        link, self._link, self.last_state = self._link, None, {}
        if broker:
            broker.stop()
        if link:
            link.drop()
        self._wait(lambda is_hearing, heard: not is_hearing)

    def start_broker(self) -> None:
        if not self._broker:
            self._broker = EmbeddedBroker(self.port)
            if self._broker.start() != self.url:
                raise OSError(f"another program has taken port {self.port} meanwhile")
            self._wait(lambda is_hearing, heard: is_hearing)

    def deliver(self, table: MemoryTable) -> None:
        """Returns once the broker, if it is there, and the consumers have heard all there is."""
        if not self._link:
            return

        def knows_clock(heard: Presence) -> bool:
            return bool(heard.state_at and heard.table_time(0) is not None)

        def is_current(is_hearing: bool, heard: Presence) -> bool:
            is_live = (
                is_hearing and knows_clock(heard) and (heard.said or {}).get("status") == "online"
            )
            return bool(is_live and heard.state == json.loads(table.latest().state))

        table.wait_for_broker()
        # A consumer that has just joined trusts no `state` until it has heard the clock move.
        self._wait(is_current, lambda heard: knows_clock(heard) or table.apply(Tick(), 1))
        self.last_state = json.loads(table.latest().state)

    def _wait(
        self, is_done: Callable[[bool, Presence], bool], nudge: Callable[[Presence], object] = bool
    ) -> None:
        for consumer in self.consumers:
            began = nudged_at = time.monotonic()
            while not consumer._closed.is_set():
                with consumer._presence_of(self._settings.table.id) as (presence, is_hearing):
                    heard = presence or Presence()
                    if is_done(is_hearing, heard):
                        break
                if time.monotonic() > began + DELIVERY_SECONDS:
                    raise TimeoutError(
                        "an attached Consumer has not heard the table. Is it in its `with` block, "
                        "with this table's `url`, `prefix` and `table_id`?"
                    )
                if time.monotonic() > nudged_at + _BEAT_SECONDS:
                    nudged_at = time.monotonic()
                    nudge(heard)
                time.sleep(_LOOK_SECONDS)
