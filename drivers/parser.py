"""The interface of every protocol parser: bytes and silence in, readings out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from drivers.readings import Reading

QUIET_SECONDS = 0.1
MAX_PAYLOAD_CHARS = 256


@dataclass(frozen=True, slots=True)
class Send:
    """Bytes for the device, and how long to keep quiet after them."""

    data: bytes
    pause_seconds: float = 0


Output = Reading | Send


class Parser(ABC):
    """Has no I/O and no clock, holds a bounded number of bytes, and ignores how reads are split.

    A `Notice` never quotes bytes that might name a card, since it may be shown while bets are open.
    """

    greeting: tuple[Send, ...] = ()  # sent on each new connection
    wake_up: tuple[Send, ...] = ()  # sent before the rejection sound, as the device may be asleep
    rejection_sound = b""

    @abstractmethod
    def feed(self, data: bytes) -> list[Output]: ...

    @property
    @abstractmethod
    def patience_seconds(self) -> float | None:
        """Seconds of silence after which to call `quiet`, or None for no timeout."""

    @abstractmethod
    def quiet(self) -> list[Output]:
        """The line has been silent for `patience_seconds`."""

    def finish(self) -> list[Output]:
        """Flushes the parser at the end of input."""
        outputs = []
        while self.patience_seconds is not None:
            outputs += self.quiet()
        return outputs

    def cut_off(self) -> list[Output]:
        """The link dropped, perhaps in the middle of a message."""
        return self.finish()
