"""The ten bets: when each wins, and what it pays."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from typing import Literal, NamedTuple

from table_controller.game.drawing import Outcome, Side

PUSH, LOSE = "push", "lose"

# The ways a bet can win -> the net gain on a stake of 1. Most bets have one way, "win".
Pays = Mapping[str, Decimal]


class Bet(NamedTuple):
    title: str
    group: Literal["main", "pairs", "bonus"]  # side bets close by group, late in the shoe
    pays: Pays
    judge: Callable[[Outcome], str]  # a key of `pays`, PUSH or LOSE


def _side(side: Side, hand: Outcome) -> str:
    return {side: "win", "tie": PUSH}.get(hand.winner, LOSE)


def _no_commission(hand: Outcome) -> str:
    return "six" if hand.winner == "banker" and hand.banker_total == 6 else _side("banker", hand)


def _bonus(side: Side, hand: Outcome) -> str:
    if hand.natural:
        return {side: "natural", "tie": PUSH}.get(hand.winner, LOSE)
    margin = abs(hand.player_total - hand.banker_total)
    return str(margin) if hand.winner == side and margin >= 4 else LOSE


def _when(wins: Callable[[Outcome], object]) -> Callable[[Outcome], str]:
    return lambda hand: "win" if wins(hand) else LOSE


def _pays(odds: str, **other_ways: str) -> Pays:
    return {way: Decimal(gain) for way, gain in {"win": odds, **other_ways}.items()}


_BONUS_PAYS = {
    way: Decimal(gain)
    for way, gain in {"natural": 1, "4": 1, "5": 2, "6": 4, "7": 6, "8": 10, "9": 30}.items()
}

BETS = {
    "player": Bet("Player", "main", _pays("1"), partial(_side, "player")),
    "banker": Bet("Banker", "main", _pays("0.95"), partial(_side, "banker")),
    "banker_no_commission": Bet(
        "Banker, no commission", "main", _pays("1", six="0.5"), _no_commission
    ),
    "tie": Bet("Tie", "main", _pays("8"), _when(lambda hand: hand.winner == "tie")),
    "player_pair": Bet("Player Pair", "pairs", _pays("11"), _when(lambda hand: hand.player_pair)),
    "banker_pair": Bet("Banker Pair", "pairs", _pays("11"), _when(lambda hand: hand.banker_pair)),
    "either_pair": Bet(
        "Either Pair", "pairs", _pays("5"), _when(lambda hand: hand.player_pair or hand.banker_pair)
    ),
    "perfect_pair": Bet(
        "Perfect Pair",
        "pairs",
        _pays("25"),
        _when(lambda hand: "perfect" in (hand.player_pair, hand.banker_pair)),
    ),
    "player_bonus": Bet("Player Bonus", "bonus", _BONUS_PAYS, partial(_bonus, "player")),
    "banker_bonus": Bet("Banker Bonus", "bonus", _BONUS_PAYS, partial(_bonus, "banker")),
}


def payout(bet: str, hand: Outcome, pays: Pays | None = None) -> Decimal:
    """The net gain on a stake of 1, at the usual odds unless `pays` gives others."""
    way = BETS[bet].judge(hand)
    if way == LOSE:
        return Decimal(-1)
    return Decimal(0) if way == PUSH else (pays or BETS[bet].pays)[way]


def decimal_text(amount: Decimal) -> str:
    """Exact, with no exponent and no trailing zeros."""
    text = f"{amount:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
