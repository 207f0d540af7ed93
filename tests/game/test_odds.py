import json
import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import perm

import pytest

from table_controller.game.bets import BETS, payout
from table_controller.game.cards import DECK
from table_controller.game.drawing import next_side, outcome_of
from table_controller.game.odds import (
    bet_odds,
    draws_by_pairs,
    draws_by_totals,
    favouring_player,
    fresh_shoe,
)

USUAL = {name: bet.pays for name, bet in BETS.items()}
REFERENCE_EDGES = {
    "player": "player",
    "banker": "banker",
    "banker_no_commission": "banker_no_commission_6_pays_half",
    "tie": "tie_8",
    "player_pair": "pair_11",
    "banker_pair": "pair_11",
    "either_pair": "either_pair_5",
    "perfect_pair": "perfect_pair_25",
    "player_bonus": "player_bonus",
    "banker_bonus": "banker_bonus",
}


@pytest.fixture(scope="module")
def reference(reference_data):
    return json.loads((reference_data / "eight-deck-odds.json").read_text())


def deal_out(shoe, player=(), banker=(), ways=1):
    """Brute force: each way to finish the hands, card by card, and its six-card draws."""
    side = next_side(player, banker)
    if side is None:
        yield player, banker, ways * perm(shoe.total(), 6 - len(player) - len(banker))
        return
    for card, copies in list(shoe.items()):
        if copies:
            shoe[card] -= 1
            hands = ((*player, card), banker) if side == "player" else (player, (*banker, card))
            yield from deal_out(shoe, *hands, ways * copies)
            shoe[card] += 1


@pytest.fixture(scope="module")
def eight_decks():
    """(outcome, Player's cards, Banker's cards) -> draws. One card stands for each value."""
    shoe = Counter({rank + "S": 32 for rank in "A23456789"} | {"TS": 128})
    draws = Counter()
    for player, banker in product(combinations_with_replacement(shoe, 2), repeat=2):
        left, ways = shoe.copy(), len(set(player)) * len(set(banker))  # either order of two
        for card in player + banker:
            ways *= left[card]
            left[card] -= 1
        for *hands, count in deal_out(left, player, banker, ways):
            draws[outcome_of(*hands), *map(len, hands)] += count
    return draws


def test_enumerating_eight_decks_through_the_rule_gives_the_reference_counts(
    reference, eight_decks
):
    counts = Counter()
    for (hand, player_cards, banker_cards), draws in eight_decks.items():
        cards, winner = player_cards + banker_cards, hand.winner
        margin = abs(hand.player_total - hand.banker_total)
        six = winner == "banker" and hand.banker_total == 6
        facts = {
            "total": True,
            winner: True,
            f"cards_{cards}": True,
            "cards_5_player_drew": (player_cards, banker_cards) == (3, 2),
            "cards_5_banker_drew": (player_cards, banker_cards) == (2, 3),
            "banker_wins_on_6": six,
            "banker_wins_on_6_two_cards": six and banker_cards == 2,
            "dragon7": (winner, hand.banker_total, banker_cards) == ("banker", 7, 3),
            "panda8": (winner, hand.player_total, player_cards) == ("player", 8, 3),
            "natural": hand.natural,
            "natural_tie" if winner == "tie" else f"{winner}_natural_win": hand.natural,
            f"{winner}_nonnatural_by_{margin}": not hand.natural and margin >= 4,
        }
        counts.update({name: draws for name, true in facts.items() if true})
    for hand, draws in draws_by_pairs(fresh_shoe(8)).items():
        perfect = [kind == "perfect" for kind in (hand.player_pair, hand.banker_pair)]
        facts = {
            "pair_one_side": hand.player_pair,
            "pair_both": hand.player_pair and hand.banker_pair,
            "either_pair": hand.player_pair or hand.banker_pair,
            "perfect_pair_one_side": perfect[0],
            "perfect_pair_both": all(perfect),
            "perfect_pair_any": any(perfect),
        }
        counts.update({name: draws for name, true in facts.items() if true})
    assert dict(counts) == reference["counts"]


def test_enumerating_eight_decks_through_the_payouts_gives_the_reference_edges(
    reference, eight_decks
):
    by_totals = [(hand, draws) for (hand, _, _), draws in eight_decks.items()]
    by_pairs = draws_by_pairs(fresh_shoe(8)).items()
    for name, key in REFERENCE_EDGES.items():
        outcomes = by_pairs if BETS[name].group == "pairs" else by_totals
        gain = sum(payout(name, hand) * draws for hand, draws in outcomes)
        edge = float(-100 * gain / reference["counts"]["total"])
        assert round(edge, 4) == reference["house_edge_percent"][key], name


def test_the_quick_count_equals_the_enumeration(eight_decks):
    expected = Counter()
    for (hand, _, _), draws in eight_decks.items():
        expected[hand._replace(player_pair=None, banker_pair=None)] += draws
    assert draws_by_totals(fresh_shoe(8)) == expected


def test_a_fresh_shoe_has_the_reference_odds(reference):
    odds, counts = bet_odds(fresh_shoe(8), USUAL), reference["counts"]
    for name, key in REFERENCE_EDGES.items():
        assert round(float(100 * odds[name].house_edge), 4) == reference["house_edge_percent"][key]
    for name in ("player", "banker", "tie", "either_pair"):
        assert odds[name].win == Fraction(counts[name], counts["total"])


@pytest.mark.parametrize("seed", range(6))
def test_a_small_shoe_equals_brute_force(seed):
    chance = random.Random(seed)
    ranks = chance.sample("A23456789TJQK", 2 + seed // 2)  # few, so that pairs are common
    shoe = Counter(chance.choices([card for card in DECK if card[0] in ranks], k=6 + seed % 4))
    outcomes = Counter()
    for player, banker, draws in deal_out(shoe.copy()):
        outcomes[outcome_of(player, banker)] += draws
    for name, odds in bet_odds(shoe, USUAL).items():
        chances = [
            (Fraction(payout(name, hand)), Fraction(draws, outcomes.total()))
            for hand, draws in outcomes.items()
        ]
        assert odds == (
            sum(share for gain, share in chances if gain > 0),
            sum(share for gain, share in chances if gain == 0),
            sum(share for gain, share in chances if gain < 0),
            -sum(gain * share for gain, share in chances),
        ), name


def test_only_a_payout_that_loses_money_favours_the_player():
    assert favouring_player(8, USUAL) == {}
    generous = USUAL | {"banker": {"win": Decimal(1)}, "tie": {"win": Decimal(9)}}
    assert list(favouring_player(8, generous)) == ["banker"]
