"""Under `irregular` only a clean hand goes out by itself."""

from pathlib import Path

import pytest
from msgspec import Struct

from table_controller.contract.inputs import Broker, Link, Notice, Scan, Stall, Start
from table_controller.scanlog.replay import Replay
from table_controller.settings.loading import Layers
from table_controller.table import machine
from table_controller.table.doubts import DOUBTS
from tests.support.dealing import NATURAL, TIE, Dealing

FAULTS = Path(__file__).parent.parent / "faults"
FIRST_CARD = {"rounds.open": "first-card"}
P1, B1, P2, B2 = ALL = ["player-1", "banker-1", "player-2", "banker-2"]


def table(settings=None, codes=None):
    return Dealing({"rounds.confirm": "irregular", **(settings or {})}, codes)


def replayed(name, *sets):
    lines = (FAULTS / f"{name}.log").read_text().splitlines()
    return [event.data for event in Replay(Layers.read(None, sets)).run(lines)]


def of_type(told, kind):
    return [data for data in told if kind == data.TYPE]


@pytest.mark.parametrize(
    ("name", "doubt"),
    [
        ("read-again", "read_again"),
        ("no-read-ignored", "failed_read"),
        ("stray-rescan", "rescanned"),
        ("twins-in-a-burst", "repeat"),
        ("two-readers", "read_again"),
    ],
)
def test_a_slip_that_doubtful_publishes_waits_under_irregular(name, doubt):
    assert of_type(replayed(name, "rounds.confirm=doubtful"), "round.result")
    told = replayed(name, "rounds.confirm=irregular")
    assert of_type(told, "round.result") == []
    assert doubt in of_type(told, "round.doubted")[0].doubts


def test_a_second_reader_that_is_a_witness_gives_the_true_hand():
    told = replayed("two-readers", "rounds.confirm=irregular", "devices.shoe.role=witness")
    [result] = of_type(told, "round.result")
    assert (result.player.cards, result.banker.cards) == (["2S", "2H", "4D"], ["3D", "KC", "5C"])
    assert (result.winner, result.checked_by) == ("tie", ("shoe",))


def test_a_clean_hand_goes_out_at_once_whatever_does_not_bear_on_its_cards():
    t = table().to_dealing().scan("9S CUT 2D").do("dealer Mia", "close", "open")
    t.tell(Broker(False)).tell(Notice("a command with a bad signature")).scan("KH 5C")
    assert t.last("round.result")["checked_by"] == []
    assert "round.doubted" not in t.types


def amid(happening):
    """A natural, with something between its second card and its third."""

    def deal(t):
        happening(t.to_dealing().scan("9S 2D"))
        t.scan("KH 5C")

    return deal


def restart(t):
    t.tell(Start()).tell(Broker(True)).do("resume")


def typed(t):
    t.to_dealing().scan("9S").do("enter 2D").scan("KH 5C")


def held_during_bets(t):
    t.do("round", "pause", "resume").play()


# How it comes about, the start of its question, and the places that it marks.
STAGED = {
    "twin": (lambda t: t.play("9S 9S KH 2D"), "Are there two 9♠?", [P1, B1]),
    "read_again": (lambda t: t.play("4S 2D 4S 5C"), "Are there two 4♠?", [P1, P2]),
    "repeat": (amid(lambda t: t.scan("2D", 0.1)), "2♦ was read twice at once.", [B1]),
    "late_repeat": (
        lambda t: t.to_dealing().scan("9S").scan("2D 9S", 0.1).scan("KH 5C"),
        "A scan was taken for a repeat.",
        [B1, P2, B2],
    ),
    "failed_read": (amid(lambda t: t.scan("NR")), "A read failed.", [B1, P2, B2]),
    "unknown_code": (amid(lambda t: t.scan("004037")), "A strange code", [B1, P2, B2]),
    "split_read": (lambda t: t.to_dealing().scan("9S", split=True).scan("2D KH 5C"), "Two", ALL),
    "noise": (amid(lambda t: t.tell(Notice("?", "scanner"))), "The reader sent", [B1, P2, B2]),
    "typed_card": (typed, "2♦ was typed.", [B1]),
    "taken_back": (amid(lambda t: t.scan("3C").do("undo")), "A card was taken", [B1, P2, B2]),
    "rescanned": (amid(lambda t: t.do("rescan").scan("9S 2D")), "The hand was scanned", ALL),
    "dropped_cards": (amid(lambda t: t.do("dropped 1")), "Cards were dropped.", [B1, P2, B2]),
    "stray_command": (amid(lambda t: t.say("confirm")), "A command came", [B1, P2, B2]),
    "held": (amid(lambda t: t.do("pause", "resume")), "The table was held.", [B1, P2, B2]),
    "held_before": (held_during_bets, "The table was held.", ALL),
    "turned_away": (
        amid(lambda t: t.do("pause").scan("KH").do("resume")),
        "A card was turned away.",
        [B1, P2, B2],
    ),
    "not_listening": (
        amid(lambda t: t.tell(Link("scanner", False)).tell(Link("scanner", True)).do("resume")),
        "A card may have gone unread.",
        [B1, P2, B2],
    ),
    "outage": (amid(restart), "A card may have gone unread.", [B1, P2, B2]),
    "stall": (amid(lambda t: t.tell(Stall(900))), "Scans came late.", [B1, P2, B2]),
}


@pytest.mark.parametrize("doubt", STAGED)
def test_a_doubt_has_a_name_a_question_and_marked_places(doubt):
    stage, asks, places = STAGED[doubt]
    stage(t := table())
    state = t.reload().state
    assert doubt in t.last("round.doubted")["doubts"]
    assert state["doubts"] == t.last("round.doubted")["doubts"]
    [question] = [each for each in state["questions"] if each["doubt"] == doubt]
    assert question["text"].startswith(asks)
    assert question["places"] == places
    assert "round.result" not in t.types
    assert t.do("confirm").last("round.result")["checked_by"] == ["dealer"]
    assert t.play(TIE).last("round.result")["winner"] == "tie"  # the next hand is clean


@pytest.mark.parametrize("doubt", [d for d in STAGED if "doubtful" not in DOUBTS[d].heeded_by])
def test_doubtful_heeds_none_of_the_newer_doubts(doubt):
    STAGED[doubt][0](t := Dealing())
    assert doubt not in t.state["doubts"]


def test_three_equal_cards_are_asked_about_once():
    [question] = table().play("4S 4S 4S 3C").state["questions"]
    assert (question["text"], question["places"]) == ("Are there three 4♠?", [P1, B1, P2])


def test_every_result_is_its_own_doubt_under_always():
    assert table({"rounds.confirm": "always"}).play().state["doubts"] == ["every_result"]


def test_a_burn_card_that_may_have_been_read_twice_falls_on_the_first_hand():
    t = table({**FIRST_CARD, "game.burn": "scanned"}).scan("2H 7C 7C").scan(NATURAL)
    assert t.state["doubts"] == ["burn_repeat"]


@pytest.mark.parametrize(
    ("happening", "doubt"),
    [
        (lambda t: t.scan("NR"), "failed_read"),
        (lambda t: t.tell(Start()), "restart"),
        (lambda t: t.scan("7C 8C").do("cancel"), "taken_back"),
    ],
)
def test_with_no_betting_clock_what_happens_between_hands_falls_on_the_next(happening, doubt):
    happening(t := table(FIRST_CARD).scan(TIE).wait(3))
    assert t.scan(NATURAL).state["doubts"] == [doubt]


def test_a_betting_clock_clears_what_happened_between_hands():
    t = table().play(TIE).scan("NR").play()
    assert len(t.all("round.result")) == 2


def test_a_kept_card_is_checked_since_nobody_was_shown_which_card_the_table_kept():
    t = table().play(TIE).scan("9S").do("resume keep").play("2D KH 5C")
    assert t.state["doubts"] == ["held_before"]


def test_a_code_for_each_card_keeps_equal_cards_clean():
    codes = {"a": "4S", "b": "2D", "c": "4S", "d": "5C"}
    assert table({"cards.unique_codes": True}, codes).play("a b c d").phase == "result"


def test_a_reader_for_each_place_keeps_equal_cards_clean():
    t = table().to_dealing()
    for card, place in zip(["4S", "4S", "4S", "3C"], ALL, strict=True):
        t.scan(card, position=place)
    assert t.phase == "result"


@pytest.mark.parametrize(("driver", "phase"), [("bee-tek", "result"), ("camera", "confirming")])
def test_a_reader_in_the_shoe_keeps_equal_cards_clean_and_a_camera_does_not(driver, phase):
    t = table({"devices.reader.driver": driver}).to_dealing()
    assert t.scan("4S 4S 4S 3C", device="reader", once=True).phase == phase


def test_an_input_that_nobody_declared_harmless_is_a_doubt(monkeypatch):
    class Earthquake(Struct):
        pass

    monkeypatch.setitem(machine._ON_INPUT, Earthquake, lambda table, told: None)
    amid(lambda t: t.tell(Earthquake()))(t := table())
    assert t.state["doubts"] == ["unexpected"]


def test_twins_that_a_stall_ran_together_are_both_dealt():
    t = table().to_dealing().wait(3).scan("9S").tell(Stall(1700)).scan("9S", 0).scan("KH 2D")
    assert t.state["doubts"] == ["stall", "twin"]
    assert t.state["banker"]["cards"] == ["9S", "2D"]


def test_a_card_that_may_have_come_while_bets_were_open_is_for_a_manager():
    t = table().to_dealing().tell(Stall(3000), 1).scan(NATURAL, 0)
    assert (t.incident, t.all("card.dealt")) == ("stalled", [])
    assert t.state["prompt"] == "wait_for_manager"
    t.say("rescan", manager=False)
    assert t.incident == "stalled"


def test_a_delayed_card_that_would_have_been_sealed_is_only_a_doubt():
    t = table({"rounds.early_cards": "seal"}).to_dealing().tell(Stall(3000), 1).scan(NATURAL, 0)
    assert (t.incident, t.state["doubts"]) == (None, ["stall"])


@pytest.mark.parametrize("settings", [{}, FIRST_CARD])
def test_a_card_that_may_belong_to_the_hand_before_opens_no_hand(settings):
    t = table(settings).do("round").wait(12).scan(NATURAL).tell(Stall(4000), 5).scan("7C", 0)
    assert (t.incident, len(t.all("card.dealt"))) == ("stalled", 4)


def test_a_stall_that_delays_nothing_that_matters_raises_no_alarm():
    t = table().play().tell(Stall(500), 1).play(TIE)
    assert "incident.opened" not in t.types
    assert len(t.all("round.result")) == 2


def test_cards_refused_while_the_journal_could_not_be_written_count_as_seen():
    t = table().do("round").tell(Start(missed=2), 3).do("rescan")
    assert t.phase == "dealing"


HOLDS = {
    "overdraw": lambda t: t.scan("KH KH 5C"),
    "underdraw": lambda t: t.do("round"),
    "card_timeout": lambda t: t.wait(20),
    "misplaced_card": lambda t: t.scan("KH", position="banker"),
    "device_lost": lambda t: t.tell(Link("scanner", False)).tell(Link("scanner", True)),
    "restarted": lambda t: t.tell(Start()),
    "manual": lambda t: t.do("pause"),
    "defective_barcode": lambda t: t.do("defective"),
    "stalled": lambda t: t.tell(Stall(9000)),
    "impossible_card": lambda t: t.scan("CUT KH CUT"),
}
FOR_A_MANAGER = ("manual", "defective_barcode", "stalled", "impossible_card")


@pytest.mark.parametrize("kind", HOLDS)
def test_the_dealer_can_rescan_in_any_incident_while_the_result_is_unpublished(kind):
    HOLDS[kind](t := table().to_dealing().scan("9S 2D"))
    assert t.incident == kind
    assert t.say("rescan", manager=False) is None
    assert t.state["player"]["cards"] == []
    assert t.incident == (kind if kind in FOR_A_MANAGER else None)
    if t.incident:
        t.do("resume")
    assert t.scan(NATURAL).do("confirm").last("round.result")["player"]["cards"] == ["9S", "KH"]


def test_an_overdraw_after_the_result_is_not_the_dealers_to_close():
    t = table().play().scan("7C")
    assert t.say("rescan", manager=False)
    assert t.incident == "overdraw"


def test_two_managers_who_take_back_the_same_place_take_back_one_card():
    t = table().to_dealing().scan("9S 2D KH")
    assert t.state["last_place"] == P2
    assert t.say("undo player-2") is None
    assert t.say("undo player-2") == "the last card is banker-1, not player-2"
    assert len(t.all("card.withdrawn")) == 1


def test_a_card_that_is_typed_for_a_place_goes_nowhere_else():
    t = table().to_dealing().scan("9S")
    assert t.state["owed_place"] == B1
    assert (
        t.scan("2D").say("enter 7H banker-1") == "the card that is owed is player-2, not banker-1"
    )
    assert t.do("enter KH P2").state["player"]["cards"] == ["9S", "KH"]


def test_places_count_sealed_cards_in_the_order_of_scanning():
    t = (
        table({"rounds.early_cards": "seal", "game.scan_order": "by-hand"})
        .do("round")
        .scan("9S KH")
    )
    assert t.say("undo banker-1")
    t.do("undo player-2", "enter KH player-2", "enter 2D banker-1").tell(Scan("5C"), 1).wait(12)
    assert t.state["banker"]["cards"] == ["2D", "5C"]
