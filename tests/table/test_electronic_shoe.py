import pytest

from table_controller.contract.inputs import Link
from tests.support.dealing import Dealing

PLACES = [("player", 1), ("banker", 1), ("player", 2), ("banker", 2), ("player", 3), ("banker", 3)]
CARDS = ["2S", "7C", "9S", "7H", "QD"]  # Banker wins, with a pair
VERDICT = {"winner": "banker", "banker_pair": True}


def report(table, kind, cards=CARDS, places=PLACES):
    for card, (hand, position) in zip(cards, places, strict=False):
        table.report(kind, hand=hand, position=position, card=card)
    return table


def test_a_result_waits_for_the_shoes_own():
    table = report(Dealing(), "draw")
    assert (len(table.all("card.dealt")), table.all("round.result")) == (5, [])
    assert table.report("result", **VERDICT).last("round.result")["winner"] == "banker"


def test_withheld_cards_lie_face_down_until_they_are_disclosed():
    table = report(Dealing(), "draw", [None] * 5)
    assert (table.state["player"]["cards"], table.all("card.dealt")) == ([None] * 3, [])
    assert report(table, "disclose").report("result", **VERDICT).phase == "result"


def test_draws_while_bets_are_open_are_sealed():
    table = report(Dealing().do("round"), "draw", CARDS[:4])
    assert "2S" not in table.public_text()
    assert len(table.wait(12).all("card.dealt")) == 4


@pytest.mark.parametrize(
    "verdict", [{"winner": "player", "banker_pair": True}, {"winner": "banker"}]
)
def test_a_disagreement_waits_for_a_manager(verdict):
    table = report(Dealing(), "draw").report("result", **verdict)
    assert (table.incident, table.all("round.result")) == ("device_disagrees", [])
    assert table.do("resume").phase == "confirming"


def test_a_result_with_a_card_still_owed_is_a_disagreement():
    table = report(Dealing(), "draw", CARDS[:4]).report("result", **VERDICT)
    assert "Player's card 3 is still owed" in table.state["incident"]["message"]


@pytest.mark.parametrize(
    "places", [PLACES[1:], [*PLACES[:4], ("banker", 3)], PLACES], ids=["first", "third", "extra"]
)
def test_a_position_that_the_rule_does_not_call_for_is_misplaced(places):
    table = report(Dealing(), "draw", [*CARDS, "3C"], places).report("result", **VERDICT)
    assert (table.incident, table.all("round.result")) == ("misplaced_card", [])


def test_errors_join_one_incident_that_the_shoe_closes():
    table = report(Dealing(), "draw", CARDS[:2]).report("error", code=1).report("error", code=7)
    report(table, "draw", CARDS[2:], PLACES[2:]).report("cleared", code=1)
    assert (table.incident, len(table.all("card.dealt"))) == ("device_error", 5)
    table.report("result", **VERDICT)
    assert (table.phase, len(table.all("incident.opened"))) == ("result", 1)


def test_a_slow_hand_goes_on_by_itself():
    table = report(Dealing(), "draw", CARDS[:4]).wait(20)
    assert table.incident == "card_timeout"
    assert (
        report(table, "draw", CARDS[4:], PLACES[4:]).report("result", **VERDICT).phase == "result"
    )


def test_a_lost_frame_waits_for_a_manager_and_a_disclosure_makes_it_good():
    table = report(Dealing(), "draw", [None] * 4).report("lost_frame")
    report(table, "disclose").report("result", **VERDICT)
    assert (table.incident, table.all("round.result")) == ("device_error", [])
    assert table.do("resume").last("round.result")["winner"] == "banker"


def test_the_next_hand_never_runs_into_a_round_that_lost_its_result():
    table = report(Dealing(), "draw").report("lost_frame")
    report(table, "draw", ["9D", "KD"]).do("resume", "confirm")
    report(table, "draw", ["KC", "KS"], PLACES[2:]).report("result", winner="player")
    assert [result["player"]["cards"] for result in table.all("round.result")] == [
        ["2S", "9S", "QD"]
    ]
    assert len(table.all("scan.rejected")) == 5


def test_the_rest_of_a_cancelled_hand_is_turned_away():
    table = report(Dealing(), "draw", CARDS[:2]).do("cancel")
    report(table, "draw", CARDS[2:], PLACES[2:]).report("result", **VERDICT)
    assert report(table, "draw").report("result", **VERDICT).last("round.result")["round"] == 2


def test_a_restart_in_mid_hand_cancels_the_round_and_a_burn_starts_a_shoe():
    table = report(Dealing(), "draw", CARDS[:2]).report("started").report("burn_shown", card="3C")
    assert table.types[-4:] == ["round.cancelled", "shoe.ended", "shoe.started", "shoe.burned"]


def test_a_burn_does_not_stand_for_new_cards():
    table = Dealing().do("shoe", "video-lost").report("burn_shown", card="3C")
    assert table.incident == "card_after_last_hand"


def test_a_burn_cancels_a_round_that_opened_by_itself():
    table = report(Dealing(), "draw").report("result", **VERDICT).wait(3)
    table.report("burn_shown", card="3C")
    assert (table.last("round.cancelled")["round"], table.state["shoe"]) == (2, 2)


def test_a_hand_that_the_shoe_began_is_finished_in_deal_order():
    table = report(Dealing({"game.scan_order": "by-hand"}), "draw", CARDS[:1])
    table.report("result", **VERDICT).do("resume").scan("7C 9S 7H QD").do("confirm")
    assert table.last("round.result")["banker"]["cards"] == ["7C", "7H"]


def test_rescan_goes_on_with_the_same_hand_and_never_with_another():
    table = report(Dealing(), "draw").tell(Link("shoe", False))
    table.tell(Link("shoe", True)).do("rescan")
    assert table.report("result", **VERDICT).last("round.result")["player"]["cards"][0] == "2S"
    report(table, "draw").do("rescan")
    assert report(table, "draw", ["9D"]).incident == "device_disagrees"


def test_a_lost_frame_is_not_hidden_by_a_pause():
    assert report(Dealing(), "draw").do("pause").report("lost_frame").incident == "device_error"
