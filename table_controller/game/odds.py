"""Exact chances and house edges for the next round, from the cards in a shoe."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from table_controller.game.cards import DECK
from table_controller.game.draws import Counts, draws_from
from table_controller.game.ways import Ways, calls_decided

LEAST_CARDS = 6


class BetOdds(NamedTuple):
    win: Fraction
    push: Fraction
    lose: Fraction
    house_edge: Fraction  # the share of a stake that the house keeps, pushes included


def bet_odds(shoe: Mapping[str, int], bets: Mapping[str, Ways]) -> dict[str, BetOdds]:
    """`shoe` gives each card's copies, and needs at least LEAST_CARDS."""
    draws = draws_from(shoe)
    return {name: _odds(ways, draws) for name, ways in bets.items()}


@lru_cache(maxsize=1024)
def fresh_odds(ways: Ways, decks: int) -> BetOdds:
    return _odds(ways, _fresh_draws(decks))


@lru_cache(maxsize=16)
def _fresh_draws(decks: int) -> Counts:
    return draws_from(dict.fromkeys(DECK, decks))


def _odds(ways: Ways, draws: Counts) -> BetOdds:
    win = push = gain = Fraction(0)
    for way, calls in zip(ways, calls_decided(ways), strict=True):
        chance, pays = Fraction(int(draws[list(calls)].sum()), int(draws.sum())), Fraction(way.pays)
        win, push = (win + chance, push) if pays else (win, push + chance)
        gain += chance * pays
    lose = 1 - win - push
    return BetOdds(win, push, lose, lose - gain)
