"""What every part of the procedure works on: the state, and the events it gives rise to."""

from collections.abc import Callable, Mapping

from table_controller.contract.events import Data, Doubt, Event, RejectReason, ScanRejected
from table_controller.contract.times import format_time
from table_controller.game.drawing import Outcome
from table_controller.table import doubts
from table_controller.table.state import Round, State

_DOUBT_OF_REJECTION: dict[RejectReason, Doubt] = {
    "no_read": "failed_read",
    "unknown_code": "unknown_code",
    "repeat": "repeat",
    "paused": "held_before",
}


class TableContext:
    def __init__(
        self,
        table_id: str,
        stream: str,
        origin: str,
        state: State,
        codes: Mapping[str, str],
        closing_commands: Callable[["TableContext"], list[str]],
    ) -> None:
        self.table_id = table_id
        self.stream = stream
        self.origin = origin  # the start of every round's and incident's id
        self.state = state
        self.codes = codes
        # A hold announces the commands that end it, and commands open holds: this breaks the ring.
        self.closing_commands = closing_commands
        self.events: list[Event] = []
        self.refusal: str | None = None
        self.payouts: dict[tuple[Outcome, tuple[str, ...]], dict[str, str]] = {}  # a cache
        self._source = f"/tables/{table_id}"
        self._id_start = f"{table_id}.{stream}."

    def emit(self, data: Data) -> None:
        state = self.state
        state.sequence += 1
        sequence = str(state.sequence).zfill(12)
        self.events.append(
            Event(
                specversion="1.0",
                id=self._id_start + sequence,
                source=self._source,
                type=data.TYPE,
                time=None if state.now is None else format_time(state.now),
                stream=self.stream,
                sequence=sequence,
                data=data,
            )
        )

    def reject(
        self, reason: RejectReason, device: str | None = None, *, harmless: bool = False
    ) -> None:
        """A scan that is not taken may have been a card, so it is a doubt."""
        if not harmless:
            doubts.record(self.state, _DOUBT_OF_REJECTION.get(reason, "unexpected"))
        self.emit(ScanRejected(*self.round_fields(), reason, device))

    def round_fields(self) -> tuple[int, int | None, str | None]:
        state = self.state
        return state.round.key if state.round else (state.shoe.number, None, None)

    def round_in_play(self) -> Round:
        assert self.state.round is not None
        return self.state.round

    def named_round(self, name: str) -> tuple[int, int] | None:
        """The shoe and round that a number or an id names."""
        numbers = name.removeprefix(f"{self.origin}.").split(".")
        if not all(number.isascii() and number.isdecimal() for number in numbers):
            return None
        if len(numbers) == 1 and numbers == [name]:
            return self.state.shoe.number, int(name)
        if len(numbers) == 2 and name == self.round_id(int(numbers[0]), int(numbers[1])):
            return int(numbers[0]), int(numbers[1])
        return None

    def round_id(self, shoe: int, number: int) -> str:
        return f"{self.origin}.{shoe}.{number}"

    def after(self, duration_ms: int) -> int | None:
        """A deadline, or None where the table has no clock."""
        now = self.state.now
        return None if now is None else now + duration_ms

    def note_loose_card(self) -> None:
        """A card was read and not dealt. It may yet be played, so it may have to stay secret."""
        if self.state.loose_since is None:
            self.state.loose_since = self.state.inputs
