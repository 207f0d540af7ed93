"""A second reader in the shoe: what it reads as each card is drawn, and its own mistakes."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from simulators.actions import Action, Replug, ShowCard, Unplug
from simulators.house import House
from simulators.steps import Error, Steps, Watch, Witnessed

MISSED, DOUBLED, MISREAD, FAILED, LOST = WITNESS_MISTAKES = (
    "the witness misses a card",
    "the witness reads a card twice",
    "the witness misreads a card",
    "the witness fails to read a card",
    "the witness loses its link",
)


class Witness:
    """Lasts one hand. Yields no steps if the table has no witness."""

    def __init__(self, house: House) -> None:
        self._house = house
        self.mistake: str | None = None
        self.errors: set[Error] = set()
        self._reads = self._cards_unplugged = 0
        self._unplugged = False
        self._slips: dict[int, Callable[[ShowCard], Steps]] = {}

    def plan(self, mistake: str, at_read: int, rng: Random) -> None:
        self._slips[at_read] = lambda shown: self._slip(mistake, shown, rng)

    def see(self, action: Action) -> Steps:
        if self._house.has_witness:
            yield Witnessed(action)

    def read(self, shown: ShowCard) -> Steps:
        slip = self._slips.get(self._reads)
        self._reads += 1
        if slip:
            yield from slip(shown)
        elif self._cards_unplugged:
            self._cards_unplugged -= 1
            self.errors.add(("lost", shown.card))
        else:
            yield from self.plug_in()
            yield from self.see(shown)

    def plug_in(self) -> Steps:
        if self._unplugged:
            self._unplugged = False
            yield Witnessed(Replug())
            yield Watch(lambda screen: all(screen.devices[name] for name in screen.witnesses))

    def _slip(self, mistake: str, shown: ShowCard, rng: Random) -> Steps:
        self.mistake = mistake
        if mistake in (MISSED, MISREAD, LOST):
            self.errors.add(("lost", shown.card))
        if mistake == DOUBLED:
            self.errors.add(("added", shown.card))
            yield from (Witnessed(shown), Witnessed(shown))
        elif mistake == MISREAD:
            face = rng.choice(sorted(self._house.codes.keys() - {shown.card, "CUT"}))
            self.errors.add(("added", face))
            yield Witnessed(replace(shown, code=self._house.codes[face][0], card=face))
        elif mistake == FAILED:
            yield Witnessed(replace(shown, worn=True))
        elif mistake == LOST:
            self._unplugged, self._cards_unplugged = True, rng.randint(0, 2)
            yield Witnessed(Unplug())
