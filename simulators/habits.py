"""How a dealer meets the table's checks. Her slips with the cards are in `mistakes`."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from simulators import rule


class Habits(NamedTuple):
    confirms_anything: bool = False  # she presses Confirm at once, and never compares
    follows_screen: bool = False  # she draws third cards by the screen's prompts, not by the rule
    miscalls: float = 0  # the share of her calls in which one fact is wrong

    def call(self, player: Sequence[str], banker: Sequence[str], rng: Random) -> tuple[str, bool]:
        """Returns her call of these cards, and whether it is true."""
        sides = [list(rule.facts(player)), list(rule.facts(banker))]
        is_true = not (self.miscalls and rng.random() < self.miscalls)
        if not is_true:
            side, fact = rng.choice(sides), rng.choice((0, 0, 1, 2))
            values = (range(10), (2, 3), range(3))[fact]
            side[fact] = rng.choice([value for value in values if value != side[fact]])
        words = [f"{total}/{cards}{'p' * pair}" for total, cards, pair in sides]
        return f"call {' '.join(words)}", is_true


CAREFUL = Habits()
