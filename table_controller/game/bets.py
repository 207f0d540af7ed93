"""The bets that ship. Their titles are in the catalogue."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Literal, NamedTuple

from table_controller.game.ways import Condition, Way, Ways, decimal_text

WIN, PUSH = "win", "push"  # the usual names of ways. No setting changes what a push pays.
UNTIL_SET = ""  # as `pays`: the way counts only at a table that gives it odds


class ShippedBet(NamedTuple):
    # Pairs and bonus bets close by group, late in the shoe. The market's are off until offered.
    group: Literal["main", "pairs", "bonus", "market"]
    ways: Ways


def _way(pays: str, name: str = WIN, **when: Condition) -> Way:
    return Way(name, when, pays)


def _push(**when: Condition) -> Way:
    return Way(PUSH, when, "0")


def _bonus(side: str) -> Ways:
    by_margin = {4: "1", 5: "2", 6: "4", 7: "6", 8: "10", 9: "30"}
    return (
        _way("1", "natural", winner=side, natural=True),
        _push(winner="tie", natural=True),
        *(_way(pays, str(by), winner=side, margin=by) for by, pays in by_margin.items()),
    )


_PUSH_ON_A_TIE = _push(winner="tie")
_ANY_PAIR: Condition = ["pair", "perfect"]
_BANKER_SIX: dict[str, Condition] = {"winner": "banker", "banker_total": 6}
_DRAGON_SEVEN: dict[str, Condition] = {"winner": "banker", "banker_total": 7, "banker_cards": 3}

BETS = {
    "player": ShippedBet("main", (_way("1", winner="player"), _PUSH_ON_A_TIE)),
    "banker": ShippedBet("main", (_way("0.95", winner="banker"), _PUSH_ON_A_TIE)),
    "banker_no_commission": ShippedBet(
        "main", (Way("six", _BANKER_SIX, "0.5"), _way("1", winner="banker"), _PUSH_ON_A_TIE)
    ),
    "tie": ShippedBet("main", (_way("8", winner="tie"),)),
    "player_pair": ShippedBet("pairs", (_way("11", player_pair=_ANY_PAIR),)),
    "banker_pair": ShippedBet("pairs", (_way("11", banker_pair=_ANY_PAIR),)),
    "either_pair": ShippedBet(
        "pairs", (_way("5", player_pair=_ANY_PAIR), _way("5", banker_pair=_ANY_PAIR))
    ),
    "perfect_pair": ShippedBet(
        "pairs",
        (
            _way(UNTIL_SET, "both", player_pair="perfect", banker_pair="perfect"),
            _way("25", player_pair="perfect"),
            _way("25", banker_pair="perfect"),
        ),
    ),
    "player_bonus": ShippedBet("bonus", _bonus("player")),
    "banker_bonus": ShippedBet("bonus", _bonus("banker")),
    "lucky_six": ShippedBet(
        "market",
        (
            Way("two_cards", _BANKER_SIX | {"banker_cards": 2}, "12"),
            Way("three_cards", _BANKER_SIX | {"banker_cards": 3}, "20"),
        ),
    ),
    "super_six": ShippedBet("market", (Way(WIN, _BANKER_SIX, "12"),)),
    "big": ShippedBet("market", (_way("0.54", cards=[5, 6]),)),
    "small": ShippedBet("market", (_way("1.5", cards=4),)),
    "banker_ez": ShippedBet(
        "market", (Way(PUSH, _DRAGON_SEVEN, "0"), _way("1", winner="banker"), _PUSH_ON_A_TIE)
    ),
    "dragon_seven": ShippedBet("market", (Way(WIN, _DRAGON_SEVEN, "40"),)),
    "panda_eight": ShippedBet(
        "market", (_way("25", winner="player", player_total=8, player_cards=3),)
    ),
}


def priced(ways: Ways, pays: Mapping[str, Decimal | str] | None = None) -> Ways:
    """The ways that count, once `pays` has set the odds of some by name."""
    odds = {
        name: gain if isinstance(gain, str) else decimal_text(gain)
        for name, gain in (pays or {}).items()
    }
    changed = (Way(way.name, way.when, odds.get(way.name, way.pays)) for way in ways)
    return tuple(way for way in changed if way.pays != UNTIL_SET)
