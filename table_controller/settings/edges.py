"""Finds odds that are likely to be a typing error, before a live table pays them."""

from collections.abc import Iterator
from fractions import Fraction

from table_controller.game.odds import fresh_odds
from table_controller.settings.model import Settings

MOST_EDGE = Fraction(35, 100)


def unusual_edges(settings: Settings) -> Iterator[tuple[str, str]]:
    """Yields what is wrong, and its remedy, for each such bet that is not marked `unusual`."""
    for name, bet in settings.bets.offered().items():
        edge = fresh_odds(bet.priced_ways(name), settings.game.decks).house_edge
        if not (0 <= edge <= MOST_EDGE or settings.bets.of(name).unusual):
            fault = "favours the player" if edge < 0 else f"keeps over {float(MOST_EDGE):.0%}"
            yield (
                f"{name} {fault}: the house edge is {float(edge):.2%}",
                f"Check bets.{name}.pays and game.decks. If that is meant, set "
                f"bets.{name}.unusual = true. `odds` shows every edge.",
            )
