import json
import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import perm

import pytest

from table_controller.game.bets import BETS, priced
from table_controller.game.calls import Call, possible_calls
from table_controller.game.cards import DECK
from table_controller.game.counting import beaten_from
from table_controller.game.drawing import next_side, outcome_of
from table_controller.game.draws import draws_from
from table_controller.game.odds import bet_odds, fresh_odds
from table_controller.game.ways import FACTS, Way, payout

USUAL = {name: priced(bet.ways) for name, bet in BETS.items()}
FRESH = dict.fromkeys(DECK, 8)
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
    for (player, banker), draws in zip(possible_calls(), draws_from(FRESH).tolist(), strict=True):
        perfect = [side.pair == "perfect" for side in (player, banker)]
        pairs = [side.pair != "none" for side in (player, banker)]
        facts = {
            "pair_one_side": pairs[0],
            "pair_both": all(pairs),
            "either_pair": any(pairs),
            "perfect_pair_one_side": perfect[0],
            "perfect_pair_both": all(perfect),
            "perfect_pair_any": any(perfect),
        }
        counts.update({name: draws for name, true in facts.items() if true})
    assert dict(counts) == reference["counts"]


def test_the_quick_count_equals_the_enumeration(eight_decks):
    expected, counted = Counter(), Counter()
    for (hand, player_cards, banker_cards), draws in eight_decks.items():
        expected[hand.player_total, player_cards, hand.banker_total, banker_cards] += draws
    for (player, banker), draws in zip(possible_calls(), draws_from(FRESH).tolist(), strict=True):
        counted[*player[:2], *banker[:2]] += draws
    assert counted == expected


@pytest.mark.parametrize(
    ("name", "pays", "edge"),
    [
        *[("lucky_six", {}, "16.684"), ("super_six", {}, "29.977"), ("big", {}, "4.346")],
        *[("small", {}, "5.283"), ("banker_ez", {}, "1.018"), ("dragon_seven", {}, "7.611")],
        *[("panda_eight", {}, "10.188"), ("perfect_pair", {"both": Decimal(200)}, "8.05")],
    ],
)
def test_the_markets_bets_have_their_known_edges(name, pays, edge):
    exact = fresh_odds(priced(BETS[name].ways, pays), 8).house_edge
    assert round(100 * exact, len(edge.partition(".")[2])) == Fraction(edge)


def test_the_largest_shoe_overflows_nothing():
    assert draws_from(dict.fromkeys(DECK, 16)).sum() == perm(16 * 52, 6)


def test_a_fresh_shoe_has_the_reference_odds(reference):
    odds, counts = bet_odds(FRESH, USUAL), reference["counts"]
    for name, key in REFERENCE_EDGES.items():
        assert round(float(100 * odds[name].house_edge), 4) == reference["house_edge_percent"][key]
    for name in ("player", "banker", "tie", "either_pair"):
        assert odds[name].win == Fraction(counts[name], counts["total"])


def random_bet(chance):
    def condition(values):
        return chance.choice([chance.choice(values), chance.sample(values, (len(values) + 1) // 2)])

    return tuple(
        Way(
            str(number),
            {
                fact: condition(FACTS[fact])
                for fact in chance.sample([*FACTS], chance.randint(1, 3))
            },
            chance.choice(["0", "0.54", "1", "200"]),
        )
        for number in range(chance.randint(1, 5))
    )


@pytest.mark.parametrize("seed", range(10))
def test_any_bet_on_a_small_shoe_equals_brute_force(seed):
    chance = random.Random(seed)
    # Few ranks, so that pairs are common. Tens and kings are worth the same, and are no pair.
    ranks = "TK" * (seed % 2) + "".join(chance.sample("A23456789", 1 + seed // 3))
    shoe = Counter(chance.choices([card for card in DECK if card[0] in ranks], k=6 + seed % 4))
    calls = Counter()
    for player, banker, draws in deal_out(shoe.copy()):
        calls[Call.of(player, banker)] += draws
    assert calls == Counter(dict(zip(possible_calls(), draws_from(shoe).tolist(), strict=True)))
    bets = USUAL | {f"own {number}": random_bet(chance) for number in range(20)}
    for name, odds in bet_odds(shoe, bets).items():
        chances = [
            (Fraction(payout(bets[name], call)), Fraction(draws, calls.total()))
            for call, draws in calls.items()
        ]
        assert odds == (
            sum(share for gain, share in chances if gain > 0),
            sum(share for gain, share in chances if gain == 0),
            sum(share for gain, share in chances if gain < 0),
            -sum(gain * share for gain, share in chances),
        ), name


def test_counting_beats_a_pair_about_when_whole_shoes_say_so():
    hopeless = (Way("win", {"winner": "tie", "player_total": 9}, "0.01"),)
    generous = priced(BETS["tie"].ways, {"win": Decimal(10)})
    bets = {"pair": USUAL["player_pair"], "hopeless": hopeless, "generous": generous}
    beaten = beaten_from(8, bets)
    assert (beaten["hopeless"], beaten["generous"]) == (None, 1)

    def share_beaten(number, chance=random.Random(1)):  # noqa: B008
        left, ranks = 416 - round(4.94 * (number - 1)), [card[0] for card in DECK] * 8
        shoes = (Counter(chance.sample(ranks, left)).values() for _ in range(2000))
        return sum(12 * sum(perm(n, 2) for n in shoe) > perm(left, 2) for shoe in shoes) / 2000

    assert share_beaten(beaten["pair"] - 5) < 0.01 < share_beaten(beaten["pair"] + 5)
