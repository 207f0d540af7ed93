from itertools import product

from simulators import rule
from table_controller.game.drawing import next_side, outcome_of

CARDS = [rank + "S" for rank in "TA23456789"]


def test_the_dealer_and_the_controller_draw_alike_for_every_total_and_third_card():
    for first, second, third, fourth in product(CARDS, CARDS, CARDS, ("KH", "5H")):
        hands = {"player": [first, "QD"], "banker": [second, "JD"]}
        while side := rule.who_draws(*hands.values()):
            assert side == next_side(*hands.values(), "dealt")
            hands[side].append(third if side == "player" else fourth)
        assert next_side(*hands.values(), "dealt") is None
        assert rule.winner(*hands.values()) == outcome_of(*hands.values()).winner
