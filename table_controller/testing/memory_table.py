"""A table behind the real MQTT link, with its events in memory and a clock that only jumps."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from msgspec.json import decode, encode

from table_controller.contract.inputs import Command, Input
from table_controller.contract.requests import Reply, Request, Update
from table_controller.game.roads import roads_document
from table_controller.table.commands.vocabulary import BadCommand, parse_command
from table_controller.table.machine import Table

DELIVERY_SECONDS = 20


class MemoryTable:
    """Implements `RunningTable` and `Outbox`."""

    def __init__(self, table: Table, former: "MemoryTable | None" = None) -> None:
        self.table = table
        self.events: list[bytes] = []
        self._now: int = former._now if former else 0
        self._lead_ms: int = former._lead_ms if former else 0
        self._delivered = 0
        self._changed = threading.Condition()
        self._listeners: list[Callable[[Update], None]] = []
        self._replies: dict[str, tuple[Request, Reply]] = {}
        self._tell([])

    def apply(self, told: Input, later_ms: int = 0) -> Reply:
        """Nothing happens between two inputs, however long a test takes."""
        with self._changed:
            self._now += later_ms
            wall = time.time_ns() // 1_000_000
            # Between rounds it keeps pace, or a consumer would take the next one's news for old.
            if self.table.state.round is None and not self.table.state.showing_result:
                self._now = max(self._now, wall + self._lead_ms)
            self._lead_ms = max(self._lead_ms, self._now - wall)
            self._tell([encode(event) for event in self.table.apply(told, self._now)])
            return Reply.refusing(why) if (why := self.table.refusal) else Reply(True)

    def pass_time(self, ms: int) -> None:
        """While the controller is down."""
        self._now += ms

    def wait_for_broker(self) -> None:
        with self._changed:
            if not self._changed.wait_for(
                lambda: self._delivered >= len(self.events), DELIVERY_SECONDS
            ):
                raise TimeoutError("the broker has not taken the table's events")

    def latest(self) -> Update:
        return self._latest

    def listen(self, listener: Callable[[Update], None]) -> None:
        self._listeners = [listener]  # each new link takes the place of the last

    def submit(self, request: Request) -> Future[Reply]:
        first, reply = self._replies.get(request.id or "", (request, None))
        if first != request:
            reply = Reply(False, "its id has been used for another command")
        try:
            seen = (request.round_id, request.incident)
            command = Command(*parse_command(request.text), request.by, request.manager, *seen)
            if command.name == "void":
                command.payouts = self._standing_payouts(command.argument.partition(" ")[0])
                command.on_record = command.payouts is not None
            reply = reply or self.apply(command)
        except BadCommand as error:
            reply = Reply(False, str(error))
        if request.id:
            self._replies.setdefault(request.id, (request, reply))
        future: Future[Reply] = Future()
        future.set_result(reply)
        return future

    def picture(self) -> bytes | None:
        return None

    def events_after(self, sequence: int, limit: int) -> list[bytes]:
        return self.events[sequence : sequence + limit]

    def delivered(self) -> int:
        return self._delivered

    def mark_delivered(self, sequence: int) -> None:
        with self._changed:
            self._delivered = sequence
            self._changed.notify_all()

    def _standing_payouts(self, round_id: str) -> dict[str, str] | None:
        events = map(decode, self.events)
        own = {e["type"]: e["data"] for e in events if e["data"].get("round_id") == round_id}
        return None if "round.voided" in own else own.get("round.result", {}).get("payouts")

    def _tell(self, events: list[bytes]) -> None:
        self.events += events
        roads = encode(roads_document(*self.table.results))
        self._latest = Update(events, len(self.events), encode(self.table.document()), roads)
        for listener in self._listeners:
            listener(self._latest)
