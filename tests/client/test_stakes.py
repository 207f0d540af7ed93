import copy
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


def test_any_bet_that_backs_a_side_shares_its_maximum_and_the_ban():
    ways = [{"when": {"winner": "player"}, "pays": 1}, {"when": {"winner": "tie"}, "pays": 0}]
    values = {"bets.punto.ways": ways, "bets.player.max": 10, "bets.banker_ez.offered": True}
    state = replay(["!round"], values | {"bets.both_sides": False}).state
    check_stakes({"punto": 50, "banker_bonus": 5}, state)
    with pytest.raises(StakeError, match="Player: 11 in all"):
        check_stakes({"punto": 6, "player": 5}, state)
    with pytest.raises(StakeError, match="forbids"):
        check_stakes({"punto": 1, "banker_ez": 1}, state)


def altered(path, value):
    event = copy.deepcopy(RESULT)
    *above, last = f"data.{path}".split(".")
    place = event
    for key in above:
        place = place[key]
    place[last] = value
    return event


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        *[
            ("payouts.player", paid, "no decimal string")
            for paid in ("-5", "NaN", "Infinity", "1e3", " 1", "", 1.0, 1, True, None, "9" * 99)
        ],
        ("winner", "player", 'winner as "player", but its cards make "banker"'),
        ("natural", True, "natural"),
        ("player.total", 9, "player.total"),
        ("player.total", True, "cannot be read"),
        ("banker.pair", None, "banker.pair"),
        ("player.cards", ["2S", "9S"], "drawing rule"),
        ("banker.cards", ["7C", "7H", "KD", "KD"], "drawing rule"),
        ("player.cards", ["2S", "9S", "ZZ"], "drawing rule"),
        ("payouts", [], "cannot be read"),
    ],
)
def test_a_result_that_contradicts_itself_is_refused(path, value, cause):
    with pytest.raises(StakeError, match=cause):
        settle(STAKES, altered(path, value))


@pytest.mark.parametrize("fields", [("pays", "min", "max", "ways"), ("pays", "min", "max")])
def test_with_the_state_each_payout_is_worked_out_again(fields):
    limits = {bet: {key: terms[key] for key in fields} for bet, terms in STATE["limits"].items()}
    state = STATE | {"limits": limits}
    assert settle(STAKES, altered("payouts.banker", "0.950"), state=state) == settle(STAKES, RESULT)
    with pytest.raises(StakeError, match=r'"1000000", but its ways give "0\.95"'):
        settle(STAKES, altered("payouts.banker", "1000000"), state=state)
    with pytest.raises(StakeError, match="forbids"):
        check_stakes({"player": 1, "banker": 1}, state)
