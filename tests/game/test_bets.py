import pytest

from table_controller.game.bets import BETS, decimal_text, payout
from table_controller.game.drawing import outcome_of


@pytest.mark.parametrize(
    ("player", "banker", "not_lost"),
    [
        (
            "2S 9S QD",
            "7C 7H",
            {
                "banker": "0.95",
                "banker_no_commission": "1",
                "banker_pair": "11",
                "either_pair": "5",
            },
        ),
        ("2S 3S KD", "6C KH", {"banker": "0.95", "banker_no_commission": "0.5"}),
        ("9S KS", "2C 5H", {"player": "1", "player_bonus": "1"}),
        ("2S 3S 4D", "KC QH JH", {"player": "1", "player_bonus": "30"}),
        (
            "KS QS JD",
            "2C 2D KH",
            {
                "banker": "0.95",
                "banker_no_commission": "1",
                "banker_bonus": "1",
                "banker_pair": "11",
                "either_pair": "5",
            },
        ),
        ("6S KS", "6C QH", {"player": "0", "banker": "0", "banker_no_commission": "0", "tie": "8"}),
        (
            "4S 4S",
            "9C 9C",
            {
                "player": "0",
                "banker": "0",
                "banker_no_commission": "0",
                "tie": "8",
                "player_pair": "11",
                "banker_pair": "11",
                "either_pair": "5",
                "perfect_pair": "25",
                "player_bonus": "0",
                "banker_bonus": "0",
            },
        ),
    ],
)
def test_each_bet_pays_exactly(player, banker, not_lost):
    hand = outcome_of(player.split(), banker.split())
    paid = {bet: decimal_text(payout(bet, hand)) for bet in BETS}
    assert paid == dict.fromkeys(BETS, "-1") | not_lost
