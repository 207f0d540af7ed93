from decimal import Decimal

import pytest

from table_controller import StakeError, check_stakes, replay, settle

LIMITS = {"bets.tie.min": 1, "bets.tie.max": 50, "bets.both_sides": False, "game.bonus_until": 0}
STAKES = {"banker": Decimal("10.01"), "tie": 5, "banker_pair": "2"}


def ends(*log):
    return replay(log, LIMITS).events[-1]


RESULT = ends("2S 7C 9S 7H QD")
STATE = replay(["!round"], LIMITS).state


def test_a_result_credits_stake_and_winnings_exactly():
    assert settle(STAKES, RESULT, state=STATE) == {
        "banker": Decimal("19.5195"),
        "tie": 0,
        "banker_pair": 24,
    }
    assert settle({"banker": "1" * 29}, RESULT)["banker"] == Decimal(f"{int('1' * 29) * 195}E-2")


def test_a_cancellation_returns_the_stakes():
    assert settle(STAKES, ends("2S", "!cancel")) == {bet: Decimal(STAKES[bet]) for bet in STAKES}


def test_a_result_and_its_void_together_return_just_the_stakes():
    paid, taken = (
        settle(STAKES, RESULT),
        settle(STAKES, ends("2S 7C 9S 7H QD", "!void 1"), result=RESULT),
    )
    assert {bet: paid[bet] + taken[bet] for bet in STAKES} == {
        bet: Decimal(STAKES[bet]) for bet in STAKES
    }


@pytest.mark.parametrize("result", [None, RESULT])
def test_a_void_is_never_settled_without_its_own_result(result):
    with pytest.raises(StakeError, match="pass the result"):
        settle(STAKES, ends("2S 7C 9S 7H QD", "9S 2D KH 5C", "!void 2"), result=result)


@pytest.mark.parametrize(
    ("stakes", "cause"),
    [
        ({"tie": "0.99"}, "minimum of 1"),
        ({"tie": 51}, "maximum of 50"),
        ({"player": 1, "banker_no_commission": 1}, "forbids"),
        ({"player_bonus": 1}, "not open"),
        ({"Banker": 1}, "Did you mean banker"),
        ({"player": 0.1}, "float"),
        ({"player": "-1"}, "above zero"),
        ({"player": "NaN"}, "above zero"),
        ({"player": "ten"}, "not a number"),
        ({"player": "1e99999"}, "digits"),
    ],
)
def test_stakes_that_the_table_does_not_take_are_refused(stakes, cause):
    with pytest.raises(StakeError, match=cause):
        check_stakes(stakes, STATE)


def test_only_open_bets_and_final_events_settle():
    with pytest.raises(StakeError, match="not open"):
        settle({"player_bonus": 1}, RESULT)
    with pytest.raises(StakeError, match="does not settle"):
        settle(STAKES, ends("2S"))


def test_the_two_banker_bets_share_the_lower_of_their_maximums():
    limits = {"bets.banker.max": 1000, "bets.banker_no_commission.max": 200}
    state = replay(["!round"], limits).state
    check_stakes({"banker": 1000}, state)
    check_stakes({"banker": 150, "banker_no_commission": 50}, state)
    with pytest.raises(StakeError, match=r"^Banker: 200\.01 in all is over the maximum of 200$"):
        check_stakes({"banker": 150, "banker_no_commission": "50.01"}, state)


def test_a_refusal_carries_its_code_and_facts():
    with pytest.raises(StakeError, match=r"^tie: 51 is over the maximum of 50$") as refused:
        check_stakes({"tie": 51}, STATE)
    (why,) = refused.value.args
    assert (why.code, why.args) == ("over_maximum", {"bet": "tie", "amount": "51", "limit": "50"})
