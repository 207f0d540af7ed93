import itertools

import pytest

from table_controller.game.cards import DECK
from tests.support.dealing import NATURAL, TIE, Dealing, setup

HOUR = 3600


@pytest.mark.parametrize(
    ("moment", "finish_hand", "one_more"),
    [("betting", 1, 1), ("before the first card", 1, 1), ("mid-hand", 1, 2), ("after", 2, 2)],
)
@pytest.mark.parametrize("rule", ["finish-hand", "one-more"])
def test_the_cutting_card_at_every_moment(moment, finish_hand, one_more, rule):
    table = Dealing({"game.after_cut": rule}).do("round")
    steps = {"betting": 0, "before the first card": 1, "mid-hand": 2, "after": 3}[moment]
    play = [lambda: table.wait(12), lambda: table.scan("9S 2D"), lambda: table.scan("KH 5C")]
    play.insert(steps, lambda: table.scan("CUT"))
    for step in play:
        step()
    last = finish_hand if rule == "finish-hand" else one_more
    if last == 2:
        assert table.to_dealing().state["last_hand"]
        table.scan(TIE)
    assert table.last("shoe.cut_card")["last_round"] == last
    assert [result["last_hand"] for result in table.all("round.result")] == [False, True][-last:]
    assert table.last("shoe.ended") == {"shoe": 1, "reason": "cut_card"}
    assert table.wait(3).phase == "shuffling"


def test_the_roads_clear_once_the_last_result_has_been_shown():
    table = Dealing().do("cut").play()
    assert len(table.table.results[1]) == 1
    assert table.wait(3).table.results == (1, ())


def test_after_the_last_hand_a_card_is_an_incident_until_the_next_shoe():
    table = Dealing().do("cut").play().wait(5)
    assert "shuffle" in table.say("round")
    assert table.scan("6D").incident == "card_after_last_hand"
    assert table.do("resume", "shoe").play().last("round.result")["shoe"] == 2


def test_a_card_starts_the_next_shoe_where_that_is_automatic_unless_new_cards_are_due():
    table = Dealing({"game.new_shoe": "auto", "rounds.open": "first-card"})
    assert table.do("cut").scan(NATURAL).wait(3).scan(TIE).last("round.result")["shoe"] == 2
    assert table.do("video-lost").wait(3).scan("6D").incident == "card_after_last_hand"


def test_a_shoe_command_before_any_card_is_the_first_shoe():
    table = Dealing().do("shoe", "shoe").play().wait(1).do("shoe")
    assert [shoe["shoe"] for shoe in table.all("shoe.started")] == [1, 2]


def test_the_cutting_card_is_heard_during_a_hold_and_only_once():
    table = Dealing().to_dealing().do("pause").scan("CUT CUT")
    assert (len(table.all("shoe.cut_card")), table.last("scan.rejected")["reason"]) == (1, "repeat")
    assert "already out" in table.say("cut")


def test_a_second_cutting_card_holds_the_table_and_moves_nothing():
    table = Dealing({"game.after_cut": "one-more"}).play("9S CUT 2D KH 5C").play("6D CUT")
    assert table.incident == "impossible_card"
    table.do("resume").scan("6H TC JH").do("confirm")
    assert table.last("shoe.ended")["reason"] == "cut_card"


@pytest.mark.parametrize(
    ("burn", "cards"), [("first-card", "KS"), ("scanned", "KS" + " 3H 4H" * 5)]
)
def test_the_burn_shows_one_card_and_keeps_the_rest_secret(burn, cards):
    table = Dealing({"game.burn": burn})
    assert "burn" in table.say("round")
    table.scan(cards)
    assert table.all("shoe.burned") == [{"shoe": 1, "card": "KS", "count": 10}]
    assert "3H" not in table.public_text()
    assert table.table.state.shoe.remaining == 416 - 11
    assert table.play().phase == "result"


def test_a_ninth_ace_of_spades_is_impossible():
    table = Dealing()
    for other in "SHDC" * 2:
        table.play(f"AS 9{other} 7{other} K{other}")
    table.play("AS")
    assert (table.incident, table.state["card_change_due"]) == (
        "impossible_card",
        "impossible_card",
    )
    assert "every copy" in table.say("enter AS")
    assert table.do("cancel").state["instruction"] == "Change the cards"


def test_a_shoe_whose_cutting_card_was_missed_ends_before_a_hand_can_run_dry():
    table = Dealing({"game.decks": 1, "rounds.open": "first-card", "rounds.result_seconds": 0})
    for card in DECK:
        table.scan(card)
    assert table.last("shoe.ended")["reason"] == "out_of_cards"
    assert table.last("round.result")["last_hand"]
    assert len(table.all("round.opened")) == len(table.all("round.result"))


def test_old_cards_are_played_out_and_then_must_be_changed():
    table = Dealing({"rounds.open": "dealer", "cards.idle_hours": 0}).play().wait(24 * HOUR)
    assert table.all("cards.change_due") == [{"reason": "age"}]
    assert table.play().phase == "result"
    assert "new cards" in table.say("shoe")
    assert table.do("shoe new-cards").state["card_change_due"] is None


def test_new_cards_are_due_when_the_table_opens_after_standing_idle():
    table = Dealing().play().do("close").wait(2 * HOUR).do("open")
    assert table.types[-3:] == ["table.opened", "cards.change_due", "shoe.ended"]
    assert table.last("cards.change_due") == {"reason": "idle"}


@pytest.mark.parametrize(
    ("commands", "reason"),
    [(["video-lost"], "video_lost"), (["dropped 3", "dropped 1"], "dropped_cards")],
)
def test_after_a_fault_the_round_is_finished_and_the_shoe_ends(commands, reason):
    table = Dealing().play("9S 2D").do(*commands).scan("KH 5C")
    assert table.all("cards.change_due") == [{"reason": reason}]
    assert table.types[-2:] == ["round.result", "shoe.ended"]
    assert "new cards" in table.say("shoe")


def test_dropped_cards_count_by_the_round():
    table = Dealing().to_dealing().do("dropped 3").scan(NATURAL).to_dealing().do("dropped 3")
    assert not table.all("cards.change_due")


def test_settings_that_change_the_game_wait_for_the_next_shoe():
    table = Dealing({"rounds.open": "dealer"}).play(TIE)
    table.tell(setup({"rounds.open": "dealer", "bets.tie.pays": 9})).play(TIE).wait(3)
    table.do("shoe").play(TIE)
    assert [result["payouts"]["tie"] for result in table.all("round.result")] == ["8", "8", "9"]


def test_where_each_card_has_its_own_code_repeats_and_strangers_are_certain():
    codes = {f"{card}{deck}": card for card, deck in itertools.product(DECK, range(8))}
    table = Dealing({"cards.codes": "maker.csv"}, codes).play("9S0 9S1 9S0 KH0 QC0")
    assert (table.phase, table.last("scan.rejected")["reason"]) == ("result", "repeat")
    assert table.play("9S1").incident == "impossible_card"


def test_a_round_that_lay_on_the_felt_for_hours_is_the_shoes_last():
    table = Dealing().play("9S 2D").do("pause").wait(2 * HOUR).do("resume")
    assert table.state["last_hand"]
    assert table.all("cards.change_due") == [{"reason": "idle"}]


def test_a_shuffle_does_not_make_up_for_standing_idle():
    table = Dealing().play().do("close").wait(10 * HOUR).do("shoe", "open")
    assert table.state["card_change_due"] == "idle"


def test_cards_dropped_before_the_first_card_count_for_its_round_and_not_for_new_cards():
    table = Dealing({"rounds.open": "first-card"}).do("shoe", "dropped 2").scan("9S")
    assert table.do("dropped 2").state["card_change_due"] == "dropped_cards"
    assert not table.do("cancel", "shoe new-cards", "dropped 1").state["card_change_due"]


def test_a_readers_own_burn_is_told_of_without_its_card():
    table = Dealing().scan("7H", position="burn")
    assert table.all("shoe.burned") == [{"shoe": 1, "card": None, "count": 1}]
