"""Answers what arrives on a table's `commands` topic, for as long as one connection lasts."""

from collections.abc import Callable
from concurrent.futures import Future

import msgspec

from table_controller.contract.requests import Reply, RunningTable, Update
from table_controller.mqtt.publisher.gate import TRY_AGAIN, Admitted, Gate, Resend, TurnedAway
from table_controller.mqtt.publisher.outbox import MAX_UNANSWERED
from table_controller.mqtt.publisher.resending import Resender
from table_controller.mqtt.rates import Allowance
from table_controller.mqtt.topics import CommandReply, Topics
from table_controller.mqtt.transport.connection import Connection, Received

# Anyone can cause these, so each kind has its own limit, beyond which it gets no answer.
RESENDS_PER_SECOND = 50
REFUSALS_PER_SECOND = 20
MAX_PENDING = 256


class _OfStream(msgspec.Struct):
    stream: str


class CommandInbox:
    def __init__(
        self,
        connection: Connection,
        topics: Topics,
        gate: Gate,
        table: RunningTable,
        resender: Resender,
        notice: Callable[[str], None],
        wake: Callable[[], None],
    ) -> None:
        self.resender = resender
        self._connection = connection
        self._topics = topics
        self._gate = gate
        self._table = table
        self._notice = notice
        self._wake = wake
        self._pending: list[tuple[str, Future[Reply]]] = []
        self._resends = Allowance(RESENDS_PER_SECOND, burst=50)
        self._refusals = Allowance(REFUSALS_PER_SECOND, burst=50)

    def take(self, message: Received, update: Update) -> None:
        # amqtt also hands over topics that we did not ask for; an empty one clears a retained one.
        if message.topic != self._topics.commands or not message.payload:
            return
        match self._gate.check(message.payload, message.retained):
            case Admitted(command_id, request) if len(self._pending) < MAX_PENDING:
                future = self._table.submit(request)
                self._pending.append((command_id, future))
                future.add_done_callback(lambda _: self._wake())
            case Admitted(command_id, request):
                reason = f"the table is busy. {TRY_AGAIN}"
                self._turn_away(TurnedAway(command_id, reason, request.by))
            case Resend() as resend if self._may_answer(self._resends):
                stream = msgspec.json.decode(update.state, type=_OfStream).stream
                self._reply(self.resender.ask(resend, stream, update.last_sequence))
            case Resend():
                self._turn_away(TurnedAway(None, "too many requests to resend"))
            case TurnedAway() as refusal:
                self._turn_away(refusal)

    def finished(self) -> list[CommandReply]:
        """The table's answers so far. What they changed is in its latest update."""
        done = [(command_id, future) for command_id, future in self._pending if future.done()]
        for entry in done:
            self._pending.remove(entry)
        return [
            CommandReply(command_id, False, "the table could not take the command")
            if future.cancelled() or future.exception()
            else CommandReply(command_id, future.result().accepted, future.result().reason)
            for command_id, future in done
        ]

    def _turn_away(self, refusal: TurnedAway) -> None:
        sender = f" from {refusal.by}" if refusal.by else ""
        self._notice(f"a command{sender} over MQTT was turned away: {refusal.reason}")
        if refusal.id and self._may_answer(self._refusals):
            self._reply(CommandReply(refusal.id, False, refusal.reason))

    def _may_answer(self, allowance: Allowance) -> bool:
        return self._connection.unanswered < 2 * MAX_UNANSWERED and bool(allowance.take())

    def _reply(self, reply: CommandReply) -> None:
        self._connection.publish(self._topics.replies, msgspec.json.encode(reply))
