import pytest

from table_controller.contract.inputs import Broker, Link, Start
from tests.support.dealing import NATURAL, TIE, Dealing
from tests.support.rulebook import EVERY_COMMAND

DEALER = {"rounds.open": "dealer"}

TROUBLE = {
    "overdraw": lambda table: table.play().scan("4H"),
    "underdraw": lambda table: table.play("9S 2D").do("round"),
    "card_timeout": lambda table: table.play("9S 2D").wait(20),
    "early_card": lambda table: table.do("round").scan("9S"),
    "card_after_last_hand": lambda table: table.do("cut").play().wait(3).scan("4H"),
    "defective_barcode": lambda table: table.play("9S 2D NR ?? NOREAD"),
    "impossible_card": lambda table: table.play("9S CUT 2D CUT"),
    "misplaced_card": lambda table: table.to_dealing().scan("9S", position="banker-1"),
    "device_lost": lambda table: table.play("9S 2D").tell(Link("scanner", False)),
    "restarted": lambda table: table.play("9S 2D").reload().tell(Start(), 3600),
    "manual": lambda table: table.play("9S 2D").do("pause"),
}
MOMENTS = {
    "first waiting": lambda table: table,
    "betting": lambda table: table.do("round"),
    "last_bets": lambda table: table.do("round").wait(8),
    "dealing": lambda table: table.play("9S"),
    "confirming": lambda table: table.play("9S 9S KH QC"),
    "result": lambda table: table.play(),
    "waiting": lambda table: table.play().wait(3),
    "shuffling": lambda table: table.play().do("end-shoe").wait(3),
    "closed": lambda table: table.play().do("close").wait(3),
    **TROUBLE,
}


def remembered(table):
    state = table.reload().table.state
    state.inputs = state.sequence = 0
    if state.round:
        state.round.doubts = []  # a refusal in mid-hand is one
    return table.table.save()


@pytest.mark.parametrize("moment", MOMENTS)
def test_every_command_either_acts_or_is_refused_and_changes_nothing(moment):
    for command in EVERY_COMMAND.values():
        table = MOMENTS[moment](Dealing(DEALER)).wait(0)
        before, told = remembered(table), len(table.events)
        if reason := table.say(command):
            assert table.types[told:] == ["command.refused"]
            assert table.last("command.refused")["reason"] == reason
        assert (remembered(table) == before) == bool(reason or command.startswith("note")), command


@pytest.mark.parametrize("kind", TROUBLE)
def test_an_incident_holds_the_table_and_each_command_it_lists_closes_it(kind):
    table = TROUBLE[kind](Dealing())
    opened, dealt = table.last("incident.opened"), len(table.all("card.dealt"))
    assert opened["kind"] == kind
    assert "`resume`" in opened["message"]
    table.wait(600).scan("3C")
    assert (table.types[-1], table.last("scan.rejected")["reason"]) == ("scan.rejected", "paused")
    assert len(table.all("card.dealt")) == dealt
    assert table.state["notice"]
    for command in opened["commands"]:
        table = TROUBLE[kind](Dealing()).do(EVERY_COMMAND[command])
        closed = table.last("incident.closed")
        assert (closed["resolution"], closed["by"], table.incident) == (command, "ann", None)


def test_a_dealer_cannot_give_a_managers_command():
    table = Dealing().play("9S").scan("CMD-CANCEL")
    assert table.last("command.refused")["reason"] == "only a manager may do that"
    assert table.phase == "dealing"


def test_a_command_meant_for_an_earlier_round_or_incident_changes_nothing():
    table = Dealing().play().scan("4H")
    earlier = table.last("incident.opened")
    table.do("resume").play("6D").do("pause")
    assert "another round" in table.say("cancel", round_id=earlier["round_id"])
    assert "already closed" in table.say("resume", incident=earlier["incident"])


def test_a_pause_stops_the_betting_clock():
    table = Dealing().do("round").wait(4).do("pause").wait(100).do("resume")
    assert table.last("round.paused")["notice"]
    assert table.last("round.resumed")["closes_at"] == "2026-03-01T12:01:52.000Z"
    assert table.wait(8).scan(NATURAL).phase == "result"


def test_bets_do_not_reopen_once_a_card_has_been_seen():
    for trouble in (lambda table: table.scan("9S"), lambda table: table.do("pause").scan("9S")):
        table = trouble(Dealing().do("round")).wait(30)
        assert "9S" not in table.public_text()
        assert table.do("resume").phase == "dealing"
        assert table.scan(NATURAL).do("confirm").last("round.result")["winner"] == "player"


@pytest.mark.parametrize("mode", ["auto", "dealer", "first-card"])
def test_a_card_soon_after_a_result_is_an_overdraw_of_that_hand_in_every_mode(mode):
    table = Dealing({"rounds.open": mode}).do("round").wait(12).scan(NATURAL).scan("4H", every=2.9)
    assert table.last("incident.opened")["round_id"] == table.last("round.result")["round_id"]
    assert table.incident == "overdraw"


def test_a_kept_card_opens_the_next_round_which_takes_no_bets():
    table = Dealing().play().scan("6D").do("resume keep").play("6H TC JH")
    assert table.last("round.opened")["bets"] == []
    result = table.last("round.result")
    assert (result["player"]["cards"], result["payouts"]) == (["6D", "TC"], {})


def test_a_card_cannot_be_kept_after_the_last_hand():
    assert "no further round" in Dealing().do("cut").play().scan("6D").say("resume keep")


def test_cancel_and_void_cannot_stand_in_for_each_other():
    table = Dealing(DEALER).play("9S")
    assert "`cancel`" in table.say("void 1")
    assert "no result" in table.do("cancel").say("void 1")
    assert "`void`" in table.play().say("cancel")
    table.scan("4H").do("cancel")
    assert len(table.all("round.cancelled")) == 1
    table.do("void " + table.last("round.result")["round_id"])
    assert "already voided" in table.say("void 2")
    assert (len(table.all("round.voided")), table.table.results) == (1, (1, ()))


def test_an_earlier_shoes_result_is_voided_only_on_the_journals_word():
    table = Dealing().play().do("shoe")
    void = "void " + table.last("round.result")["round_id"]
    assert "earlier shoe" in table.say(void)
    assert table.say(void, on_record=True) is None
    assert table.last("round.voided")["shoe"] == 1


def test_a_defective_barcode_from_start_to_finish():
    table = Dealing().play("9S NR NR 2D NR NR")
    assert (table.incident, table.state["instruction"]) == (None, "Scan again")
    table.scan("NR").do("enter KH").scan("5C")
    assert table.all("card.dealt")[2]["entered_by"] == "ann"
    assert table.do("confirm").last("round.result")["winner"] == "player"
    assert table.all("cards.change_due") == [{"reason": "defective_barcode"}]
    assert "new cards" in table.wait(3).say("shoe")
    assert table.do("shoe new-cards").play().phase == "result"


def test_a_false_alarm_costs_no_cards():
    assert not Dealing().play("9S CMD-DEFECTIVE").do("resume").all("cards.change_due")


def test_a_silent_scanners_timeout_gives_way_to_defective():
    table = Dealing().play("9S").wait(20).scan("CMD-DEFECTIVE").do("enter 2D")
    assert table.types.count("round.paused") == table.types.count("round.resumed") == 1
    assert table.state["card_change_due"] == "defective_barcode"


def test_a_hold_in_mid_hand_is_doubtful_until_the_hand_is_rescanned():
    assert TROUBLE["card_timeout"](Dealing()).do("resume").scan("KH 5C").phase == "confirming"
    assert TROUBLE["card_timeout"](Dealing()).scan("CMD-RESCAN " + NATURAL).phase == "result"


def test_undo_takes_back_the_last_card():
    table = Dealing().play("9S 3C").do("undo").scan("2D KH 5C")
    assert table.last("card.withdrawn") | {"hand": "banker", "position": 1} == table.last(
        "card.withdrawn"
    )
    assert table.last("round.result")["banker"]["cards"] == ["2D", "5C"]


def test_cards_in_their_places_need_no_confirming_even_as_twins():
    table = Dealing().to_dealing()
    for card, place in zip(
        ["9S", "9S", "KH", "QC"], ["player-1", "banker-1", "player", "banker"], strict=True
    ):
        table.scan(card, every=0.1, position=place)
    assert table.phase == "result"


def test_a_restart_plays_no_rounds_for_the_time_that_it_was_down():
    table = Dealing().play().reload().tell(Start(), 600)
    assert len(table.all("round.opened")) == 1
    assert table.tell(Broker(True)).last("round.opened")["closes_at"][14:19] == "10:28"


def test_bets_that_ran_out_during_a_restart_stay_closed():
    table = Dealing().do("round").reload().tell(Start(), 60).wait(5).do("resume")
    assert table.phase == "dealing"


def test_sealed_cards_stay_secret_until_bets_close():
    table = Dealing({"rounds.early_cards": "seal"}).do("round").scan(TIE)
    assert table.state["player"] == {"cards": [None, None], "total": None}
    assert not [card for card in TIE.split() if card in table.public_text()]
    assert table.table.withheld_from == 1
    assert table.wait(8).types[-6:] == ["round.bets_closed", *["card.dealt"] * 4, "round.result"]
    assert table.table.withheld_from is None


def test_a_fifth_sealed_card_is_early():
    table = Dealing({"rounds.early_cards": "seal"}).do("round").scan("2S 7C 9S 7H QD")
    assert table.incident == "early_card"
    assert table.do("resume").scan("QD").do("confirm").last("round.result")["winner"] == "banker"


def test_an_unseen_kept_card_stays_secret_and_its_round_takes_bets():
    table = Dealing({"rounds.early_cards": "seal"}).play().scan("6D")
    overdrawn_at = table.table.inputs
    table.do("resume keep").wait(3)
    assert len(table.last("round.opened")["bets"]) == 10
    assert table.table.withheld_from == overdrawn_at
    assert "6D" not in table.public_text()


def test_a_kept_card_that_is_scanned_again_is_doubtful():
    assert Dealing().play().scan("9D").do("resume keep").play("9D KH QC").phase == "confirming"


@pytest.mark.parametrize("remedy", ["resume", "cancel"])
def test_an_overdrawn_card_left_on_the_scanner_never_slips_into_the_next_round(remedy):
    table = Dealing({"rounds.open": "first-card"}).scan(NATURAL).scan("8H", every=2.9).do(remedy)
    assert table.scan("8H", every=0.3).types[-1] == "scan.rejected"
    assert table.scan("8H KC QD 7S").phase == "confirming"


@pytest.mark.parametrize("remedy", ["resume", "resume keep"])
def test_a_card_that_only_seemed_overdrawn_is_used_once(remedy):
    table = Dealing().play("9S 9S 2D KH 5C").do(remedy, "rescan").scan(NATURAL).to_dealing()
    assert (table.table.cards_left()["5C"], table.state["player"]["cards"]) == (7, [])


def test_a_kept_card_that_was_once_published_takes_no_bets_even_when_sealing():
    table = Dealing({"rounds.early_cards": "seal"}).play("2S 2S 9D KH KC 7H").do("rescan")
    table.scan("2S 9D KH KC 7H").do("resume keep").wait(3)
    assert (table.state["bets"], table.state["instruction"]) == ([], "No bets on this round")


@pytest.mark.parametrize("commands", [["shoe"], ["round", "cancel"]])
def test_nothing_shortens_the_time_in_which_a_card_is_an_overdraw(commands):
    opened = Dealing().play().do(*commands).scan("7H").last("incident.opened")
    assert (opened["kind"], opened["shoe"], opened["round"]) == ("overdraw", 1, 1)


@pytest.mark.parametrize("outage", [Start(), Link("scanner", False)])
@pytest.mark.parametrize(("wanted", "phase"), [(True, "confirming"), (False, "result")])
def test_a_first_card_table_can_doubt_the_hand_after_an_outage(outage, wanted, phase):
    table = Dealing({"rounds.open": "first-card", "rounds.confirm_after_outage": wanted})
    assert table.scan(NATURAL).wait(3).tell(outage).scan(TIE).phase == phase


def test_a_burn_does_not_end_the_secrecy_of_a_kept_card():
    table = Dealing({"rounds.early_cards": "seal"}).play().scan("6D")
    overdrawn_at = table.table.inputs
    table.do("resume keep").tell(Broker(False)).wait(3).scan("7H", position="burn")
    assert table.tell(Broker(True)).table.withheld_from == overdrawn_at
