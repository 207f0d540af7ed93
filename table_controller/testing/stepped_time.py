"""A clock that a test moves forward, and an MQTT link that goes by it."""

import time
from contextlib import suppress
from typing import Any

from msgspec import json, structs

from table_controller.contract.times import format_time, parse_time
from table_controller.mqtt.keys import Key
from table_controller.mqtt.publisher.gate import Admitted, Gate, TurnedAway
from table_controller.mqtt.publisher.link import TableLink
from table_controller.mqtt.signing import Command, is_signed_with, signature
from table_controller.mqtt.transport.connection import Connection
from table_controller.runtime.clock import Clock
from table_controller.settings.model import Settings

# The clock's speed between calls. It cannot be 0: a `state` is a sign of life only if its time
# differs from the last one's.
CRAWL = 0.01


class SteppedClock(Clock):
    def __init__(self) -> None:
        super().__init__(0, CRAWL)

    @property
    def now_ms(self) -> int:
        return self.time_at(self.instant())

    @property
    def lead_ms(self) -> int:
        """How far it is ahead of this PC's wall clock."""
        return self.now_ms - time.time_ns() // 1_000_000

    def skip(self, ms: int) -> None:
        self._anchor_ms += max(0, ms)


class SteppedLink(TableLink):
    """A `TableLink` reads the wall clock twice: for a command's expiry, and to tell the time."""

    def __init__(self, clock: SteppedClock, settings: Settings, *arguments: Any) -> None:
        super().__init__(settings, *arguments)
        self._clock = clock
        self._gate = _EitherClockGate(clock, settings.table.id, [*self._gate._keys])

    def _serve(self, connection: Connection) -> bool:
        publish = connection.publish

        def restamp(topic: str, payload: bytes, **options: Any) -> None:
            if topic == self._topics.replies and "time" in (reply := json.decode(payload)):
                payload = json.encode(reply | {"time": format_time(self._clock.now_ms)})
            publish(topic, payload, **options)

        connection.publish = restamp  # type: ignore[method-assign]
        return super()._serve(connection)


class _EitherClockGate(Gate):
    """A game server dates its commands by the wall clock, and `send` by the table's."""

    def __init__(self, clock: SteppedClock, table: str, keys: list[Key]) -> None:
        super().__init__(table, keys)
        self._clock = clock

    def _check_signed(self, command: Command) -> Admitted | TurnedAway:
        verdict = super()._check_signed(command)
        key = next((key for key in self._keys if is_signed_with(command, key.secret)), None)
        if key and isinstance(verdict, TurnedAway):
            with suppress(ValueError, OverflowError):
                by_wall = parse_time(command.expires or "") - self._clock.lead_ms
                command = structs.replace(command, expires=format_time(by_wall))
                command.signature = signature(command, key.secret)
                if isinstance(second := super()._check_signed(command), Admitted):
                    return second
        return verdict
