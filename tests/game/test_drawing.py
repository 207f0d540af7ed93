import itertools

import pytest

from table_controller.game.cards import pair_type, parse_card, total
from table_controller.game.drawing import next_side, outcome_of

# Banker's total down; across, Player stood and then Player's third card. D draws.
BANKER = """
       - 0 1 2 3 4 5 6 7 8 9
    0  D D D D D D D D D D D
    1  D D D D D D D D D D D
    2  D D D D D D D D D D D
    3  D D D D D D D D D . D
    4  D . . D D D D D D . .
    5  D . . . . D D D D . .
    6  . . . . . . . D D . .
    7  . . . . . . . . . . .
"""
HEADER, *ROWS = [line.split() for line in BANKER.strip().splitlines()]
DRAWS = {
    (int(row[0]), third): mark == "D"
    for row in ROWS
    for third, mark in zip(HEADER, row[1:], strict=True)
}
WORTH = dict(zip("A23456789TJQK", [1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0], strict=True))


def test_every_pair_of_totals_and_every_third_card_follows_the_table():
    hands = [[first + "S", second + "H"] for first, second in itertools.combinations(WORTH, 2)]
    totals = set()
    for player, banker in itertools.product(hands, repeat=2):
        p, b = (sum(WORTH[card[0]] for card in hand) % 10 for hand in (player, banker))
        totals.add((p, b))
        if max(p, b) >= 8:
            assert next_side(player, banker) is None
        elif p >= 6:
            assert next_side(player, banker) == ("banker" if DRAWS[b, "-"] else None)
        else:
            assert next_side(player, banker) == "player"
            for rank, worth in WORTH.items():
                drawn = [*player, rank + "D"]
                assert next_side(drawn, banker) == ("banker" if DRAWS[b, str(worth)] else None)
                assert next_side(drawn, [*banker, "2C"]) is None
    assert len(totals) == 100


def test_a_three_card_nine_is_no_natural():
    assert not outcome_of(["2S", "3S", "4S"], ["7H", "KH"]).natural
    assert total(["9S", "9H", "9D"]) == 7


@pytest.mark.parametrize(
    ("cards", "kind"),
    [
        ("7H 7H", "perfect"),
        ("7H 7D", "coloured"),
        ("7S 7C", "coloured"),
        ("7H 7S", "mixed"),
        ("TS KS", None),
    ],
)
def test_pairs_go_by_rank_then_suit_and_colour(cards, kind):
    assert pair_type(*cards.split()) == kind


@pytest.mark.parametrize("text", ["TH", "HT", "10h", "h10", " 10♥ ", "T♡", "♥\ufe0f10"])
def test_a_card_has_many_spellings(text):
    assert parse_card(text) == "TH"
