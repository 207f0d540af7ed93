"""Estimates from which round of a shoe a player who counts every card would beat a bet."""

from collections.abc import Mapping

import numpy as np

from table_controller.game.cards import DECK
from table_controller.game.draws import Counts, draws_by_call
from table_controller.game.ways import Ways, calls_decided

ONE_SHOE_IN = 100  # a bet is beaten once it favours the player this often
SHOES, DEPTHS = 400, 7
LAST_CARDS = 14  # the usual number behind the cutting card
CARDS_PER_ROUND = 4.94


def beaten_from(decks: int, bets: Mapping[str, Ways]) -> dict[str, int | None]:
    """None for a bet that is never beaten. It samples shoes at a few depths, with a fixed seed."""
    cards, chance = len(DECK) * decks, np.random.default_rng(0)
    left = np.geomspace(cards, LAST_CARDS, DEPTHS + 1).round().astype(int)
    shoes = [chance.multivariate_hypergeometric([decks] * len(DECK), n, SHOES) for n in left[1:]]
    draws = draws_by_call(np.vstack([[decks] * len(DECK), *shoes]).T.astype(np.float32, order="C"))
    gains = np.full((len(bets), len(draws)), -1, np.float32)
    for row, ways in zip(gains, bets.values(), strict=True):
        for way, calls in zip(ways, calls_decided(ways), strict=True):
            row[list(calls)] = float(way.pays)
    advantages = gains @ (draws / draws.sum(0))
    # An advantage strays from a fresh shoe's about in proportion to this, so it interpolates well.
    spreads = np.sqrt(cards / left - 1)

    def first_round(fresh: float, sampled: Counts) -> int | None:
        best = [fresh, *np.quantile(sampled.reshape(DEPTHS, SHOES), 1 - 1 / ONE_SHOE_IN, axis=1)]
        if max(best) <= 0:
            return None
        spread = np.interp(0, np.maximum.accumulate(best), spreads)
        return 1 + int((cards - cards / (1 + spread**2)) / CARDS_PER_ROUND)

    return {name: first_round(row[0], row[1:]) for name, row in zip(bets, advantages, strict=True)}
