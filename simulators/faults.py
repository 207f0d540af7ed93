"""Which of the simulated mistakes are made, and when."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from simulators.habits import CAREFUL, Habits
from simulators.hand import Hand
from simulators.mistakes import MISTAKES, Mistake
from simulators.witness import WITNESS_MISTAKES


class Faults(NamedTuple):
    """How often things go wrong."""

    per_hand: float = 0.2
    past_the_last_hand: float = 0.25  # at the end of a shoe
    mistakes: Sequence[Mistake] = MISTAKES
    surely_in_hand: int | None = None  # a hand, from 1, that always has a mistake
    second: float = 0.15  # chance of a second mistake, at another card
    witness: float = 0.05  # per hand, whatever else goes wrong in it
    habits: Habits = CAREFUL

    def plan(self, hand: Hand, number: int, rng: Random) -> dict[int, Mistake]:
        """Returns the dealer's mistakes by card index, and schedules the witness's own."""
        if hand.house.has_witness and rng.random() < self.witness:
            at_read = rng.randint(0, hand.last - hand.kept)
            hand.witness.plan(rng.choice(WITNESS_MISTAKES), at_read, rng)
        planned: dict[int, Mistake] = {}
        if number != self.surely_in_hand and rng.random() >= self.per_hand:
            return planned
        placed = [
            (index, mistake)
            for mistake in self.mistakes
            if mistake.possible(hand.house) and (index := mistake.at_card(hand, rng)) is not None
        ]
        for _ in range(1 + (rng.random() < self.second)):
            if free := [each for each in placed if each[0] not in planned]:
                planned.update(rng.choices(free, [mistake.weight for _, mistake in free]))
        return planned


NO_FAULTS = Faults(0, 0, witness=0)
