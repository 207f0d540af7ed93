import pytest

from table_controller.contract.inputs import Broker, Link
from tests.support.dealing import NATURAL, TIE, Dealing


def test_a_round_runs_through_its_phases_on_time():
    table = Dealing().do("round").wait(60 - 45).scan("2S 7C 9S 7H QD").wait(3)
    assert [(event["type"], event["time"][17:19]) for event in table.events] == [
        ("shoe.started", "00"),
        ("round.opened", "00"),
        ("round.last_bets", "07"),
        ("round.bets_closed", "12"),
        *[("card.dealt", str(second)) for second in range(16, 21)],
        ("round.result", "20"),
        ("round.opened", "23"),
    ]
    assert [event["sequence"] for event in table.events] == [f"{n:012}" for n in range(1, 12)]
    assert table.all("round.opened")[0]["closes_at"] == "2026-03-01T12:00:12.000Z"
    assert [(card["hand"], card["position"], card["next"]) for card in table.all("card.dealt")] == [
        ("player", 1, "banker"),
        ("banker", 1, "player"),
        ("player", 2, "banker"),
        ("banker", 2, "player"),
        ("player", 3, None),
    ]
    result = table.last("round.result")
    assert result["player"] == {"cards": ["2S", "9S", "QD"], "total": 1, "pair": None}
    assert result["banker"] == {"cards": ["7C", "7H"], "total": 4, "pair": "mixed"}
    assert (result["winner"], result["payouts"]["banker"]) == ("banker", "0.95")


def test_a_dealer_table_waits_for_each_command():
    table = Dealing({"rounds.open": "dealer"}).play().wait(600)
    assert (table.phase, table.state["instruction"]) == ("waiting", "Open a round")


def test_a_card_opens_the_round_of_a_first_card_table():
    table = Dealing({"rounds.open": "first-card"}).scan(NATURAL).wait(3).scan(TIE)
    assert [result["winner"] for result in table.all("round.result")] == ["player", "tie"]
    assert table.last("round.opened")["closes_at"] is None


def test_by_hand_order_gives_player_the_first_two_cards():
    result = Dealing({"game.scan_order": "by-hand"}).play("9S KH 2D 5C").last("round.result")
    assert result["player"]["cards"] == ["9S", "KH"]


def test_side_bets_close_after_rounds_44_and_60_with_cancelled_rounds_counted():
    table = Dealing({"rounds.open": "dealer"})
    for _ in range(60):
        table.do("round", "cancel")
    table.play()
    opened = table.all("round.opened")
    assert [len(opened[number - 1]["bets"]) for number in (44, 45, 60, 61)] == [10, 8, 8, 4]
    assert list(table.last("round.result")["payouts"]) == opened[60]["bets"]


def test_a_table_pays_its_own_odds_and_only_the_bets_it_offers():
    table = Dealing({"bets.tie.pays": "9.50", "bets.player.offered": False}).play(TIE)
    payouts = table.last("round.result")["payouts"]
    assert payouts["tie"] == "9.5"
    assert "player" not in payouts


def test_the_same_code_within_the_window_is_one_card_however_long_it_is_held():
    table = Dealing().to_dealing().scan("9S").scan("9S S9 9s 9S", every=0.39).scan("2D KH 5C")
    assert [scan["reason"] for scan in table.all("scan.rejected")] == ["repeat"] * 4
    assert table.last("round.result")["player"]["cards"] == ["9S", "KH"]


def test_twins_wait_for_the_dealer_to_confirm():
    table = Dealing().to_dealing().scan("9S 9S KH QC", every=0.4).wait(600)
    assert (table.phase, table.all("round.result")) == ("confirming", [])
    assert table.scan("CMD-CONFIRM").last("round.result")["winner"] == "tie"


def test_a_repeat_after_another_card_may_be_a_twin_so_the_result_waits():
    burst = Dealing().to_dealing().scan("2S 3H 2S 4D 5C", every=0)
    assert (burst.phase, burst.last("scan.rejected")["reason"]) == ("confirming", "repeat")
    assert Dealing().to_dealing().scan("2S 2S 3H 4D 5C", every=0).phase == "result"


def test_a_card_that_lies_on_the_scanner_of_its_own_place_raises_no_doubt():
    table = Dealing().to_dealing()
    places = {"9S": "player-1", "2D": "banker-1", "KH": "player-2", "5C": "banker-2"}
    for card in ("9S", "2D", "9S", "KH", "5C"):
        table.scan(card, every=0.1, position=places[card])
    assert table.phase == "result"


@pytest.mark.parametrize("positions", [("player", None), (None, "banker-1")])
def test_a_card_that_a_spare_scanner_reads_too_is_a_repeat_or_doubtful(positions):
    def table_after(seconds):
        table = Dealing().to_dealing().scan("9S", position=positions[0])
        return table.scan("9S", every=seconds, position=positions[1])

    assert table_after(0.1).last("scan.rejected")["reason"] == "repeat"
    assert table_after(2).scan("KH QC").phase == "confirming"


def test_a_repeat_after_another_burned_card_makes_the_first_hand_doubtful():
    table = Dealing({"game.burn": "scanned", "rounds.open": "first-card"}).scan("3S")
    assert table.scan("7D 4H 7D", every=0.001).scan(f"2S {NATURAL}").phase == "confirming"


def test_after_an_outage_nobody_is_told_to_scan_while_bets_are_open():
    betting, dealing = Dealing().do("round"), Dealing().to_dealing()
    for table in (betting, dealing):
        table.tell(Link("scanner", False))
    assert "once bets have closed" in betting.state["incident"]["message"]
    assert "once bets have closed" not in dealing.state["incident"]["message"]


def test_rescan_withdraws_a_doubtful_hand():
    table = Dealing().play("9S 9S 2D KH").do("rescan").scan(NATURAL)
    assert len(table.all("card.withdrawn")) == 4
    assert table.last("round.result")["winner"] == "player"
    assert table.table.cards_left()["9S"] == 7


def test_a_card_left_on_the_scanner_through_a_rescan_is_doubtful():
    table = Dealing().play("2D 9S").do("rescan").scan("9S 2D 9H KH")
    assert table.phase == "confirming"


@pytest.mark.parametrize(
    ("confirm", "cards", "once", "phase"),
    [
        ("always", NATURAL, False, "confirming"),
        ("never", "9S 9S KH QC", False, "result"),
        ("doubtful", "9S 9S KH QC", True, "result"),
    ],
)
def test_which_results_wait(confirm, cards, once, phase):
    assert Dealing({"rounds.confirm": confirm}).to_dealing().scan(cards, once=once).phase == phase


def test_a_twin_of_the_last_rounds_card_is_doubtful_only_with_no_betting_between():
    assert Dealing().play().play("5C 9D KH KC 2D").all("round.result")[1]["winner"] == "banker"
    table = Dealing({"rounds.open": "first-card"}).scan(NATURAL).wait(3).scan("5C 9D KH KC")
    assert table.phase == "confirming"


def test_no_round_opens_for_bets_while_the_broker_is_away():
    table = Dealing().to_dealing().tell(Broker(False)).scan(NATURAL).wait(30)
    assert (table.phase, table.state["instruction"]) == ("waiting", "Wait for the broker")
    assert "broker" in table.say("round")
    assert table.tell(Broker(True)).last("round.opened")["closes_at"][14:19] == "00:58"


def test_other_tables_deal_on_without_a_broker():
    assert Dealing({"rounds.need_broker": False}).tell(Broker(False)).play().phase == "result"
    assert (
        Dealing({"rounds.open": "first-card"}).tell(Broker(False)).scan(NATURAL).phase == "result"
    )


def test_no_round_opens_for_bets_with_no_reader():
    table = Dealing().tell(Link("main", False)).tell(Link("spare", False))
    assert "reader" in table.say("round")
    assert table.tell(Link("spare", True)).say("round") is None


def test_a_break_and_a_new_dealer_need_no_manager_and_cost_no_cards():
    table = Dealing().to_dealing().scan("CMD-CLOSE").scan(NATURAL).wait(900)
    assert (table.phase, table.types[-1]) == ("closed", "table.closed")
    table.scan("BADGE-7 BADGE-7 BADGE-7 CMD-DEALER-Mia CMD-OPEN")
    assert table.types[-2:] == ["table.opened", "round.opened"]
    assert table.last("round.opened") | {"dealer": "Mia", "shoe": 1} == table.last("round.opened")
    assert not table.all("incident.opened")
