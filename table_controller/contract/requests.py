"""How the screens and MQTT reach a running table, from any thread."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import NamedTuple, Protocol, Self

from table_controller.words import Args, Phrase


class Request(NamedTuple):
    """A command from someone whose rights have been checked."""

    text: str  # "enter 7H"
    by: str
    manager: bool
    # What the sender saw. The command is refused if the table has moved on since.
    round_id: str | None = None
    incident: str | None = None
    # A request with an id acts once, also across a restart; a repeat gets the first reply.
    id: str | None = None


class Reply(NamedTuple):
    accepted: bool
    # Why not: in English, and as the code and the facts of a `refusal` in the catalogue.
    reason: str | None = None
    code: str | None = None
    args: Args | None = None

    @classmethod
    def refusing(cls, why: Phrase) -> Self:
        return cls(False, str(why), why.code, why.args)


class Update(NamedTuple):
    """What one input changed, as JSON, once it is in the journal."""

    events: Sequence[bytes]
    last_sequence: int  # of the journal, these events included
    state: bytes
    roads: bytes  # the same object for as long as the roads stay the same
    fault: Phrase | None = None  # why the table has stopped dealing, as when its disk is full
    warning: Phrase | None = None  # needs a technician, though play goes on: the clock is off
    is_heartbeat: bool = False  # nothing has changed but `state`'s time


class RunningTable(Protocol):
    def latest(self) -> Update: ...

    def listen(self, listener: Callable[[Update], None]) -> None:
        """Listeners run on the table's thread, so they must only queue the update."""

    def submit(self, request: Request) -> Future[Reply]: ...

    def picture(self) -> bytes | None:
        """A camera's JPEG of an unread card or of a disputed felt, unless it is secret."""
