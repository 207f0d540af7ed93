"""The dealer's actions that a simulated device can observe."""

from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True, slots=True)
class ShowCard:
    """A card passes the reader. `code` is printed on it; `card` is what it is, or "CUT"."""

    code: str
    card: str
    place: Literal["player", "banker", "burn_shown", "burn", "extra"] | None = None
    position: int = 0  # its number in the hand; for a burn card, how many are left
    worn: bool = False  # the barcode cannot be read


@dataclass(frozen=True, slots=True)
class ShowCode:
    """A barcode that is not on one of our cards: a command, a badge, a foreign card."""

    code: str


@dataclass(frozen=True, slots=True)
class EndHand:
    """The hand is complete. Only an electronic shoe says so."""

    winner: Literal["player", "banker", "tie"]
    player_pair: bool
    banker_pair: bool


@dataclass(frozen=True, slots=True)
class LineNoise:
    data: bytes


@dataclass(frozen=True, slots=True)
class Unplug:
    pass


@dataclass(frozen=True, slots=True)
class Replug:
    pass


Action = ShowCard | ShowCode | EndHand | LineNoise | Unplug | Replug


class SimulatedDevice(Protocol):
    """Speaks a real device's format on a real port."""

    @property
    def port(self) -> str:
        """What to give the driver. It stays the same after `Unplug` and `Replug`."""

    def perform(self, action: Action) -> None:
        """Returns once the action is sent. Ignores one that the device cannot observe."""

    def close(self) -> None: ...
