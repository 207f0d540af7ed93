"""Exact chances and house edges for the next round, from the cards in a shoe.

Everything is counted over the ordered draws of six cards, whether or not a round uses all six.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import perm
from operator import mul
from typing import NamedTuple

from table_controller.game.bets import BETS, LOSE, PUSH, Pays, payout
from table_controller.game.cards import DECK, RANKS, SUITS, VALUES, Pair, pair_type
from table_controller.game.drawing import Outcome, banker_draws, is_natural, player_draws

LEAST_CARDS = 6

Shoe = Mapping[str, int]  # card -> copies


class BetOdds(NamedTuple):
    win: Fraction
    push: Fraction
    lose: Fraction
    house_edge: Fraction  # the share of a stake that the house keeps, pushes included


def fresh_shoe(decks: int) -> Shoe:
    return dict.fromkeys(DECK, decks)


def bet_odds(shoe: Shoe, pays: Mapping[str, Pays]) -> dict[str, BetOdds]:
    """Returns the odds of each bet in `pays`. The shoe needs at least LEAST_CARDS."""
    by_totals, by_pairs = draws_by_totals(shoe), draws_by_pairs(shoe)
    return {
        name: _odds(name, pays[name], by_pairs if BETS[name].group == "pairs" else by_totals)
        for name in pays
    }


def favouring_player(decks: int, pays: Mapping[str, Pays]) -> dict[str, Fraction]:
    """The bets on which the house loses from a fresh shoe, each with its negative edge."""
    odds = bet_odds(fresh_shoe(decks), pays)
    return {name: bet.house_edge for name, bet in odds.items() if bet.house_edge < 0}


def _odds(name: str, pays: Pays, draws: Counter[Outcome]) -> BetOdds:
    ways: Counter[str] = Counter()
    gains: Counter[Decimal] = Counter()
    for outcome, count in draws.items():
        ways[BETS[name].judge(outcome)] += count
        gains[payout(name, outcome, pays)] += count
    push, lose = (Fraction(ways[way], ways.total()) for way in (PUSH, LOSE))
    gain = sum(Fraction(amount) * count for amount, count in gains.items())
    return BetOdds(1 - push - lose, push, lose, Fraction(-gain, ways.total()))


def draws_by_totals(shoe: Shoe) -> Counter[Outcome]:
    """How many draws end in each pair of totals. Pairs are left out of these outcomes."""
    draws: Counter[tuple[int, int, bool]] = Counter()
    spare = sum(shoe.values()) - 4
    for (player, banker), starts in _first_four(shoe).items():
        ways, *left = zip(*starts, strict=True)
        natural = is_natural(player, banker)
        if natural or not (player_draws(player) or banker_draws(banker, None)):
            draws[player, banker, natural] += sum(ways) * spare * (spare - 1)
            continue
        for fifth in range(10):
            ways_to_fifth = list(map(mul, ways, left[fifth]))
            five_cards = sum(ways_to_fifth)
            if not player_draws(player):
                draws[player, (banker + fifth) % 10, False] += five_cards * (spare - 1)
            elif not banker_draws(banker, fifth):
                draws[(player + fifth) % 10, banker, False] += five_cards * (spare - 1)
            else:
                for sixth in range(10):
                    count = sum(map(mul, ways_to_fifth, left[sixth]))
                    if sixth == fifth:  # Player has just taken one of this value
                        count -= five_cards
                    draws[(player + fifth) % 10, (banker + sixth) % 10, False] += count
    return Counter({Outcome(*end, None, None): count for end, count in draws.items() if count})


def _first_four(shoe: Shoe) -> dict[tuple[int, int], list[tuple[int, ...]]]:
    """Maps the two-card totals to rows of (ways to deal, *cards left of each value 0-9)."""
    by_value = [0] * 10
    for card, copies in shoe.items():
        by_value[VALUES[card]] += copies
    starts = defaultdict(list)
    for player, player_ways, after_player in _two_cards(by_value):
        for banker, banker_ways, left in _two_cards(after_player):
            starts[player, banker].append((player_ways * banker_ways, *left))
    return starts


def _two_cards(by_value: list[int]) -> Iterator[tuple[int, int, list[int]]]:
    for low, high in combinations_with_replacement(range(10), 2):
        ways = by_value[low] * (by_value[low] - 1 if low == high else 2 * by_value[high])
        if ways:
            left = by_value.copy()
            left[low] -= 1
            left[high] -= 1
            yield (low + high) % 10, ways, left


def draws_by_pairs(shoe: Shoe) -> Counter[Outcome]:
    """How many draws give each hand each kind of pair. Totals are left out of these outcomes."""
    size = sum(shoe.values())
    ranks = [Counter({rank + suit: shoe.get(rank + suit, 0) for suit in SUITS}) for rank in RANKS]
    one_hand = sum(map(_pair_counts, ranks), Counter[Pair | None]())
    both: Counter[tuple[Pair | None, Pair | None]] = Counter()
    for rank in ranks:
        other_ranks = one_hand - _pair_counts(rank)
        for first, second, ways in _pairs(rank):
            for kind, count in (
                other_ranks + _pair_counts(rank - Counter([first, second]))
            ).items():
                both[pair_type(first, second), kind] += ways * count
    for kind, count in one_hand.items():
        alone = count * perm(size - 2, 2) - sum(both[kind, other] for other in one_hand)
        both[kind, None] = both[None, kind] = alone
    both[None, None] = perm(size, 4) - both.total()
    return Counter(
        {Outcome(0, 0, False, *kinds): count * perm(size - 4, 2) for kinds, count in both.items()}
    )


def _pairs(rank: Shoe) -> Iterator[tuple[str, str, int]]:
    for first, second in product(rank, repeat=2):
        if ways := rank[first] * (rank[second] - (first == second)):
            yield first, second, ways


def _pair_counts(rank: Shoe) -> Counter[Pair | None]:
    counts: Counter[Pair | None] = Counter()
    for first, second, ways in _pairs(rank):
        counts[pair_type(first, second)] += ways
    return counts
