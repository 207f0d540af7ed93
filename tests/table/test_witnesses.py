import pytest

from table_controller.contract.inputs import Broker, Felt, Link, Stall, Start
from tests.support.dealing import NATURAL, TIE, Dealing

SHOE = {"devices.shoe.driver": "bee-tek", "devices.shoe.role": "witness"}
FIRST_CARD = {"rounds.open": "first-card"}
MISREAD = "9S 2D KH 6C"
PLACES = ["player-1", "banker-1", "player-2", "banker-2"]


class Witnessed(Dealing):
    def __init__(self, settings=None):
        super().__init__({"rounds.confirm": "irregular", **SHOE, **(settings or {})})

    def draw(self, cards, every=0.5, **fields):
        return self.scan(cards, every, **{"device": "shoe", "once": True, **fields})

    def ready(self):
        """For a hand's first card."""
        return self.wait(3) if self.setup.rules.open == "first-card" else self.to_dealing()

    def hand(self, scanned=NATURAL, drawn=None):
        return self.ready().draw(scanned if drawn is None else drawn).scan(scanned)

    def sees(self, player="", banker="", **fields):
        return self.tell(Felt("shoe", (*player.split(),), (*banker.split(),), **fields), 0.2)

    @property
    def checked_by(self):
        return self.last("round.result")["checked_by"] if self.phase == "result" else None

    def is_in_step(self):
        incidents = len(self.all("incident.opened"))
        agreed = self.hand(TIE).checked_by == ["shoe"]
        return agreed and len(self.all("incident.opened")) == incidents


@pytest.fixture(params=["timed", "first-card"])
def opening(request):
    return FIRST_CARD if request.param == "first-card" else {}


@pytest.fixture
def t(opening):
    return Witnessed(opening)


def test_agreement_publishes_at_once_whatever_the_doubts(t):
    t.ready().draw("4S 4S 4S 3C").scan("4S NR 4S 4S 3C")
    assert t.checked_by == ["shoe"]
    assert "round.doubted" not in t.types


def test_a_witness_that_is_a_moment_late_is_waited_for(t):
    t.hand(drawn="9S 2D KH")
    assert (t.state["prompt"], t.state["doubts"]) == ("wait_for_witness", [])
    assert t.say("confirm")
    assert t.reload().draw("5C").checked_by == ["shoe"]


def test_a_disagreement_shows_both_readings_and_the_dealer_settles_it_alone(t):
    incident = t.hand(MISREAD, NATURAL).state["incident"]
    assert incident["kind"] == "witness_disagrees"
    assert "Banker 2♦ 5♣; the scans are Player 9♠ K♥, Banker 2♦ 6♣" in incident["message"]
    assert t.say("rescan", manager=False) is None
    assert t.scan(NATURAL).checked_by == ["shoe"]
    assert t.is_in_step()


@pytest.mark.parametrize("scanned", ["2D 9S KH 5C 8C", "9S KH 2D 5C 8C"])
def test_cards_scanned_in_another_order_are_not_published(t, scanned):
    t.hand(scanned, NATURAL).wait(2)
    assert t.incident
    assert "round.result" not in t.types


@pytest.mark.parametrize(
    "settle", [lambda t: t.do("rescan").scan(NATURAL).do("resume"), lambda t: t.do("resume")]
)
def test_a_witness_is_overruled_by_a_manager_alone(t, settle):
    settle(t.hand(NATURAL, MISREAD))
    assert "witness_overruled" in t.state["doubts"]
    assert t.do("confirm").checked_by == ["dealer"]
    assert t.is_in_step()


def test_a_rescan_that_gives_a_third_reading_is_disputed_too(t):
    t.hand(MISREAD, NATURAL).do("rescan").scan("9S 2D KH 4C")
    assert t.incident == "witness_disagrees"


@pytest.mark.parametrize("confirm", ["irregular", "doubtful", "never"])
@pytest.mark.parametrize("drawn", ["", "9S 2D KH", "9S NR KH 5C"])
def test_a_silent_or_unsure_witness_leaves_it_to_the_dealer(opening, confirm, drawn):
    t = Witnessed({**opening, "rounds.confirm": confirm}).hand(drawn=drawn).wait(1.9)
    assert "round.doubted" not in t.types
    assert t.wait(0.1).state["doubts"] == ["witness_unsure"]
    assert t.do("confirm").is_in_step()


def test_a_lost_witness_holds_nothing_and_is_no_card_reader(t):
    t.tell(Link("scanner", True)).ready().scan("9S").tell(Link("shoe", False)).scan("2D KH 5C")
    assert (t.wait(2).incident, t.state["doubts"]) == (None, ["witness_unsure"])
    assert t.do("confirm").tell(Link("shoe", True)).is_in_step()
    assert t.tell(Link("scanner", False)).state["prompt"] == "connect_reader"


@pytest.mark.parametrize(
    ("drawn", "verdict"), [(NATURAL, "agrees"), (MISREAD, "disagrees"), ("", "unsure")]
)
@pytest.mark.parametrize("scanned", [NATURAL, "9S NR 2D KH 5C"])
def test_under_report_a_verdict_is_recorded_and_changes_nothing(opening, scanned, drawn, verdict):
    t = Witnessed({**opening, "rounds.witness": "report"}).hand(scanned, drawn).wait(2)
    alone = Witnessed({**opening, "devices.shoe.role": "dealing"}).hand(scanned, "").wait(2)
    assert [each["verdict"] for each in t.all("witness.reported")] == [verdict]
    assert [kind for kind in t.types if kind != "witness.reported"] == alone.types


def test_under_always_the_dealer_confirms_what_the_witness_agrees_with():
    t = Witnessed({"rounds.confirm": "always"}).hand()
    assert t.do("confirm").checked_by == ["shoe", "dealer"]


def test_every_witness_has_to_agree():
    t = Witnessed({"devices.eye.role": "witness"}).hand()
    assert t.checked_by is None
    assert t.draw(NATURAL, 0.1, device="eye").checked_by == ["shoe", "eye"]


def test_what_it_reads_while_bets_are_open_is_no_incident_and_is_secret():
    t = Witnessed().do("round").draw(NATURAL)
    assert t.incident is None
    assert not any(f'"{card}"' in t.public_text() for card in NATURAL.split())
    assert t.table.withheld_from == 1
    assert t.wait(12).table.withheld_from is None
    assert t.scan(NATURAL).checked_by == ["shoe"]


def test_cards_drawn_before_the_round_opens_are_secret_and_count():
    t = Witnessed().hand(TIE).draw("9S 2D")
    assert t.table.withheld_from is not None
    assert t.hand(drawn="KH 5C").checked_by == ["shoe"]


def test_it_reads_in_the_order_of_the_shoe_while_the_dealer_scans_by_hand():
    t = Witnessed({"game.scan_order": "by-hand"})
    assert t.hand("9S KH 2D 5C", NATURAL).checked_by == ["shoe"]


def test_a_witness_with_positions_may_read_in_any_order_and_again(t):
    t.ready().draw("7H", position="player-1")
    for card, place in reversed([*zip(NATURAL.split(), PLACES, strict=True)]):
        t.draw(card, position=place)
    assert t.scan(NATURAL).checked_by == ["shoe"]


@pytest.mark.parametrize(("drawn", "incident"), [(NATURAL, None), (MISREAD, "witness_disagrees")])
def test_an_angel_eye_that_withholds_its_cards_is_heard_when_it_discloses(opening, drawn, incident):
    t = Witnessed({**opening, "devices.shoe.driver": "angel-eye"}).ready()
    places = [{"hand": place[:-2], "position": int(place[-1])} for place in PLACES]
    for place in places:
        t.report("draw", **place)
    assert t.scan(NATURAL).checked_by is None
    for place, card in zip(places, drawn.split(), strict=True):
        t.report("disclose", card=card, **place)
    assert (t.incident, t.checked_by) == (incident, None if incident else ["shoe"])


def test_it_keeps_step_through_a_burn_that_only_it_sees(opening):
    t = Witnessed({**opening, "game.burn": "first-card"}).draw("3H").scan("3H").draw("7C 8C 9C")
    assert t.is_in_step()


def test_it_keeps_step_through_a_scanned_burn(opening):
    assert Witnessed({**opening, "game.burn": "scanned"}).draw("AH 7C").scan("AH 7C").is_in_step()


def test_it_keeps_step_through_the_cutting_card_and_into_the_next_shoe(t):
    assert t.hand("9S CUT 2D KH 5C").checked_by == ["shoe"]
    while t.wait(3).phase != "shuffling":
        t.hand()
    assert t.draw("7C").wait(20).do("shoe").is_in_step()


@pytest.mark.parametrize("scanned", [False, True])
def test_it_keeps_step_through_an_overdrawn_card(t, scanned):
    t.hand().draw("7C")
    if scanned:
        t.scan("7C").do("resume")
    assert t.is_in_step()


def test_a_kept_card_is_counted_in(t):
    t.hand(TIE).draw("9S").scan("9S").do("resume keep")
    assert t.hand("2D KH 5C").checked_by == ["shoe"]


def test_a_kept_card_that_it_did_not_see_makes_it_unsure(t):
    t.hand(TIE).draw("9S").scan("8S").do("resume keep")
    assert "witness_unsure" in t.hand("2D KH 5C").wait(2).state["doubts"]


def test_it_keeps_step_through_a_cancelled_round(t):
    assert t.ready().draw("9S 2D KH").scan("9S 2D").do("cancel").is_in_step()


def test_the_rest_of_a_cancelled_hand_is_not_taken_for_a_new_one():
    t = Witnessed(FIRST_CARD).draw("7C").scan("7C").do("cancel").draw(NATURAL).scan(NATURAL)
    assert "witness_unsure" in t.wait(2).state["doubts"]


@pytest.mark.parametrize("command", ["round", "shoe"])
def test_a_command_in_place_of_the_first_scan_does_not_make_it_forget_that_card(command):
    t = Witnessed(FIRST_CARD).hand(TIE).ready().draw("7C").do(command).draw(NATURAL).scan(NATURAL)
    assert t.incident == "witness_disagrees"


def test_a_first_card_that_was_drawn_just_before_open_is_counted():
    def drawn_while_closed(card):
        return Witnessed(FIRST_CARD).hand(TIE).ready().do("close").draw(card, 0.5).do("open")

    assert drawn_while_closed("7C").draw(NATURAL).scan(NATURAL).incident == "witness_disagrees"
    assert drawn_while_closed("9S").draw("2D KH 5C").scan(NATURAL).checked_by == ["shoe"]


def test_a_first_card_that_a_pause_turned_away_is_missed():
    t = Witnessed(FIRST_CARD).hand(TIE).ready().do("pause").draw("7C").scan("7C").do("resume")
    assert t.draw(NATURAL).scan(NATURAL).incident == "witness_disagrees"


@pytest.mark.parametrize("drawn", ["9S KH 5C", "9S 9S 2D KH 5C", "9S 2D KH 5C 5C", MISREAD])
def test_its_own_slip_spoils_no_later_hand(t, drawn):
    if t.hand(drawn=drawn).wait(2).incident:
        t.do("rescan").scan(NATURAL).do("resume")
    if t.phase == "confirming":
        t.do("confirm")
    assert t.is_in_step()


def test_a_scanner_as_witness_drops_repeats_unless_it_was_stalled(t):
    t.ready().draw("9S 9S", 0.1, once=False).draw("2D KH 5C", once=False).scan(NATURAL)
    assert t.checked_by == ["shoe"]
    t.ready().draw("9S", once=False).tell(Stall(900, "shoe")).draw("9S KH 2D", 0, once=False)
    assert t.scan("9S 9S KH 2D").checked_by == ["shoe"]


@pytest.mark.parametrize("confirm", ["irregular", "doubtful"])
def test_after_a_restart_both_may_have_missed_a_card_so_the_dealer_is_asked(opening, confirm):
    t = Witnessed({**opening, "rounds.confirm": confirm}).ready().draw("9S").scan("9S")
    t.reload().tell(Start()).tell(Broker(True)).do("resume").draw("2D KH 5C").scan("2D KH 5C")
    assert t.phase == "confirming"
    assert t.do("rescan").scan(NATURAL).checked_by == ["shoe"]
    assert t.is_in_step()


def test_when_both_links_were_down_the_dealer_is_asked(t):
    t.ready().draw("9S").scan("9S")
    for connected in (False, True):
        t.tell(Link("scanner", connected)).tell(Link("shoe", connected))
    t.do("resume").draw("2D KH 5C").scan("2D KH 5C")
    assert "witness_unsure" in t.wait(2).state["doubts"]


def test_a_card_that_a_stall_left_between_two_hands_makes_it_unsure_of_the_next():
    t = Witnessed(FIRST_CARD).hand(TIE).wait(5).draw("7C", 0).tell(Stall(4000)).scan("7C", 0)
    assert "witness_unsure" in t.do("resume").hand().wait(2).state["doubts"]
    assert t.do("confirm").is_in_step()


def test_a_camera_over_the_felt_is_waited_for_until_the_last_card_has_landed(t):
    assert t.ready().scan(NATURAL).sees("KH 9S", "2D").checked_by is None
    assert t.sees("KH 9S", "2D", unsure=True).incident is None
    assert t.sees("KH 9S", "5C 2D").checked_by == ["shoe"]


@pytest.mark.parametrize("felt", [("9S KH", "2D 6C"), ("9S 2D", "KH 5C"), ("9S KH 7C", "2D 5C")])
def test_a_camera_that_sees_another_card_or_another_side_disagrees(t, felt):
    assert t.ready().sees(*felt).scan(NATURAL).incident == "witness_disagrees"
    assert t.do("rescan").sees("9S KH", "2D 5C").scan(NATURAL).checked_by == ["shoe"]


def test_a_card_that_a_camera_cannot_name_leaves_it_to_the_dealer(t):
    t.ready().sees("9S KH", "2D 5C", unsure=True).scan(NATURAL).wait(2)
    assert t.state["doubts"] == ["witness_unsure"]


@pytest.mark.parametrize("scanned", ["9D 2H KS 5D", TIE])
def test_the_hand_before_that_still_lies_there_says_nothing_of_this_one(t, scanned):
    t.ready().sees("9S KH", "2D 5C").scan(NATURAL)
    assert t.ready().scan(scanned).wait(2).state["doubts"][-1] == "witness_unsure"
    assert t.incident is None


def test_a_felt_that_was_cleared_may_show_the_same_hand_again(t):
    t.ready().sees("9S KH", "2D 5C").scan(NATURAL).sees()
    assert t.ready().sees("9S KH", "2D 5C").scan(NATURAL).do("resume").checked_by == ["shoe"]


def test_a_camera_vouches_for_a_hand_after_a_restart_but_not_with_what_it_saw_before(t):
    t.ready().sees("9S KH", "2D 5C").scan("9S").tell(Start()).do("resume").scan("2D KH 5C")
    assert t.checked_by is None
    assert t.sees("9S KH", "2D 5C").checked_by == ["shoe"]


@pytest.mark.parametrize("opens", ["dealer", "first-card"])
def test_burn_cards_that_a_witness_reads_late_are_never_named(opens):
    burn = {"game.burn": "first-card", "rounds.open": opens, "devices.shoe.role": "witness"}
    table = Dealing(burn).scan("4C", device="shoe").scan("4C")
    table = table.to_dealing() if opens == "dealer" else table
    table.scan("8H 3H 7H 6H 9S 2D KH 4D", device="shoe").scan("9S 2D KH 5C").wait(2)
    assert (table.incident, table.state["doubts"]) == (None, ["witness_unsure"])
