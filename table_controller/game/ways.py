"""A bet is a list of ways over the facts that a dealer calls. The first that holds decides."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from typing import get_args

from msgspec import Struct

from table_controller.game.calls import PAIR_KINDS, Call, possible_calls
from table_controller.game.drawing import Outcome, Side, Winner, is_natural

LOSS = "-1"
MAX_BETS = 64  # at one table
MAX_WAYS = 16  # of one bet

Value = bool | int | str
Condition = Value | list[Value]

FACTS: dict[str, Sequence[Value]] = {
    "winner": get_args(Winner),
    "natural": (True, False),
    **dict.fromkeys(("margin", "player_total", "banker_total"), range(10)),
    **dict.fromkeys(("player_cards", "banker_cards"), (2, 3)),
    "cards": (4, 5, 6),
    **dict.fromkeys(("player_pair", "banker_pair"), PAIR_KINDS),
}


class Way(Struct, frozen=True):
    """`pays` is the net gain on a stake of 1 when all of `when` holds. 0 is a push."""

    name: str
    when: dict[str, Condition]
    pays: str

    def __hash__(self) -> int:
        return hash((self.name, self.pays))


Ways = tuple[Way, ...]


def values_of(condition: Condition) -> list[Value]:
    return condition if isinstance(condition, list) else [condition]


@cache
def facts_of(call: Call) -> Mapping[str, Value]:
    player, banker = call
    cards = player.cards + banker.cards
    natural = cards == 4 and is_natural(player.total, banker.total)
    return {
        "winner": Outcome(player.total, banker.total, natural, None, None).winner,
        "natural": natural,
        "margin": abs(player.total - banker.total),
        "player_total": player.total,
        "banker_total": banker.total,
        "player_cards": player.cards,
        "banker_cards": banker.cards,
        "cards": cards,
        "player_pair": player.pair,
        "banker_pair": banker.pair,
    }


def payout(ways: Ways, call: Call) -> str:
    """The net gain on a stake of 1."""
    facts = facts_of(call)
    for way in ways:
        if all(facts[fact] in values_of(condition) for fact, condition in way.when.items()):
            return way.pays
    return LOSS


@cache
def _calls_by_fact() -> Mapping[tuple[str, Value], set[int]]:
    calls = defaultdict(set)
    for index, call in enumerate(possible_calls()):
        for fact in facts_of(call).items():
            calls[fact].add(index)
    return calls


def calls_with(when: Mapping[str, Condition]) -> set[int]:
    """The calls of which all these conditions hold, as indexes into `possible_calls`."""
    by_fact, calls = _calls_by_fact(), set(range(len(possible_calls())))
    for fact, condition in when.items():
        calls &= set().union(*(by_fact.get((fact, value), ()) for value in values_of(condition)))
    return calls


def calls_decided(ways: Ways) -> list[set[int]]:
    """For each way, the calls of which it holds and no earlier way does."""
    decided: list[set[int]] = []
    for way in ways:
        decided.append(calls_with(way.when).difference(*decided))
    return decided


@lru_cache(maxsize=256)
def side_backed(ways: Ways) -> Side | None:
    """A bet backs a side if it never loses when that side wins, and always when the other does."""
    not_lost = set().union(*calls_decided(ways))
    side: Side
    for side, other in (("player", "banker"), ("banker", "player")):
        wins, loses = calls_with({"winner": side}), calls_with({"winner": other})
        if wins <= not_lost and loses.isdisjoint(not_lost):
            return side
    return None


def decimal_text(amount: Decimal) -> str:
    """Exact, with no exponent and no trailing zeros."""
    text = f"{amount:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
