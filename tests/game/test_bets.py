import pytest

from table_controller.game.bets import BETS, priced
from table_controller.game.calls import Call
from table_controller.game.ways import payout, side_backed

USUAL = [name for name, bet in BETS.items() if bet.group != "market"]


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
    hand = Call.of(player.split(), banker.split())
    paid = {bet: payout(priced(BETS[bet].ways), hand) for bet in USUAL}
    assert paid == dict.fromkeys(USUAL, "-1") | not_lost


def test_the_side_that_a_bet_backs_follows_from_its_ways():
    sides = {name: side for name, bet in BETS.items() if (side := side_backed(priced(bet.ways)))}
    assert sides == {"player": "player"} | dict.fromkeys(
        ("banker", "banker_no_commission", "banker_ez"), "banker"
    )
