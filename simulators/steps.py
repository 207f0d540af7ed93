"""What simulated staff can see, and the steps they take.

Staff have no clock and no port. They yield steps, which `VirtualTable` or `LiveStage` carries out.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from simulators.actions import Action, ShowCard

BETS_OPEN = ("betting", "last_bets")
IN_PLAY = (*BETS_OPEN, "dealing", "confirming")


class HandShown(Protocol):
    @property
    def cards(self) -> Sequence[str | None]: ...


class IncidentShown(Protocol):
    @property
    def incident(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def commands(self) -> Sequence[str]: ...


class Screen(Protocol):
    """The part of the `state` document that staff read."""

    @property
    def phase(self) -> str: ...
    @property
    def prompt(self) -> str | None: ...
    @property
    def shoe(self) -> int: ...
    @property
    def round_id(self) -> str | None: ...
    @property
    def player(self) -> HandShown: ...
    @property
    def banker(self) -> HandShown: ...
    @property
    def next(self) -> str | None: ...
    @property
    def winner(self) -> str | None: ...
    @property
    def last_hand(self) -> bool: ...
    @property
    def incident(self) -> IncidentShown | None: ...
    @property
    def card_change_due(self) -> str | None: ...
    @property
    def bets(self) -> Sequence[str]: ...
    @property
    def devices(self) -> Mapping[str, bool]: ...
    @property
    def witnesses(self) -> Sequence[str]: ...


Look = Callable[[], Screen]


class Wait(NamedTuple):
    seconds: float


class Watch(NamedTuple):
    """Wait for something to show on the screen, and give up after `seconds`."""

    until: Callable[[Screen], object]
    seconds: float = 60


class Say(NamedTuple):
    """A command, given at a screen."""

    text: str
    manager: bool = False


class Garble(NamedTuple):
    """The card is read, and one bit of it flips on the way. `where` is from 0 up to 1."""

    shown: ShowCard
    where: float

    def spoil(self, data: bytes) -> bytes:
        byte, bit = divmod(int(self.where * len(data) * 8), 8)
        return data[:byte] + bytes([data[byte] ^ 1 << bit]) + data[byte + 1 :]


class Witnessed(NamedTuple):
    """An action at the witness, not at the dealing reader."""

    action: Action


class ReadElsewhere(NamedTuple):
    """A second dealing reader, not a witness, also reads the card."""

    shown: ShowCard


class Freeze(NamedTuple):
    """Freezes the controller, or resumes it with its readers' input buffered."""

    frozen: bool


# A card that a reader missed, or read in excess.
Error = tuple[Literal["lost", "added"], str]


class Dealt(NamedTuple):
    """The ground truth of a finished hand. The controller never sees it."""

    round_id: str | None
    player: list[str]
    banker: list[str]
    mistakes: tuple[str, ...] = ()  # the witness's comes last
    asked: bool = False  # the dealer was asked to confirm, or to call
    corrected: bool = False  # the dealer compared screen and felt, and they differed
    stray: str | None = None  # a card in it that came from another shoe
    # The witness or a miscall made the same error as the scans, or they led the dealer to misdraw.
    erred_alike: bool = False
    is_old: bool = False  # its cards are those of the hand before, which was not cleared away
    needed_manager: bool = False
    is_off_rule: bool = False  # she drew what the screen asked for, against the rule


Step = Action | Wait | Watch | Say | Garble | Witnessed | ReadElsewhere | Freeze | Dealt
Steps = Iterator[Step]
