"""A live felt, on which a dealer's hand lays the cards. It has no clock or thread of its own."""

from typing import Literal

from numpy.random import default_rng

from drivers.felt.deck import Deck
from drivers.felt.reader import Area
from simulators.camera.artwork import Pixels, pick
from simulators.felt import artwork, painting
from simulators.felt.artwork import ORDINARY, Design
from simulators.felt.painting import SKINS, Pose
from simulators.felt.stills import learned_deck

Hand = Literal["player", "banker"]

LAYING_SECONDS = 0.4  # from the hand's coming into view to its leaving
PLACES = 0.8, 1.95, 3.35  # across an area, in card widths


class Scene:
    """Not thread-safe: the caller must hold a lock."""

    def __init__(
        self,
        size: tuple[int, int] = (960, 540),
        seed: int = 0,
        felt: str = "green",
        design: Design = ORDINARY,
        names: tuple[str, str] = ("", ""),
    ) -> None:
        self._rng, self._design = default_rng(seed), design
        self._width = min(size[0] / 11, size[1] / 4)
        self.player = self._area(size[0] / 2 - 4.7 * self._width, size[1])
        self.banker = self._area(size[0] / 2 + 0.3 * self._width, size[1])
        self._skin = pick(self._rng, SKINS)
        self._bare = painting.felt(size, felt, self._rng)
        for area, name in zip((self.player, self.banker), names, strict=True):
            painting.print_box(self._bare, area, self._width, name)
        self.clear()

    @property
    def is_busy(self) -> bool:
        """Whether a card is still to be laid, or the dealer's hand is still in view."""
        return bool(self._coming) or self._laying is not None

    def learned_deck(self) -> Deck:
        return learned_deck(self._design, self._width)

    def lay(self, hand: Hand, card: str) -> None:
        """Queues a card. The dealer's hand lays it after any earlier ones."""
        x, y, _, _ = self.player if hand == "player" else self.banker
        number = self._counts[hand]
        self._counts[hand] += 1
        # Any card after the third falls on the others.
        across, down = self._rng.uniform(-0.03, 0.03, 2).tolist()
        across += PLACES[number] if number < len(PLACES) else self._rng.uniform(1, 3)
        degrees = (90 if number == 2 else 0) + pick(self._rng, (0, 180)) + self._rng.uniform(-4, 4)
        pose = Pose(x + across * self._width, y + (1 + down) * self._width, self._width, degrees)
        self._coming.append((artwork.printed(artwork.face(card, self._design), self._rng), pose))

    def clear(self) -> None:
        self._picture = self._bare.copy()
        self._counts = {"player": 0, "banker": 0}
        self._coming: list[tuple[Pixels, Pose]] = []
        self._laying: tuple[Pixels, Pose, float] | None = None

    def frame(self, seconds: float) -> Pixels:
        if self._laying and seconds - self._laying[2] >= LAYING_SECONDS:
            painting.lay(self._picture, *self._laying[:2])
            self._laying = None
        if self._coming and not self._laying:
            self._laying = *self._coming.pop(0), seconds
        if not self._laying:
            return painting.sensed(self._picture, self._rng)
        face, pose, began = self._laying
        picture, progress = self._picture.copy(), (seconds - began) / LAYING_SECONDS
        y = pose.y * (1 - abs(2 * progress - 1))
        painting.lay(picture, face, pose._replace(y=y) if progress < 0.5 else pose)
        painting.hand(picture, pose.x, y, self._width, self._skin)
        return painting.sensed(picture, self._rng)

    def _area(self, left: float, frame_height: int) -> Area:
        top = frame_height / 2 - 0.8 * self._width
        return round(left), round(top), round(4.4 * self._width), round(2.4 * self._width)
