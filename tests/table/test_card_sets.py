import pytest

from table_controller.contract.inputs import Link
from table_controller.game.cards import DECK
from tests.support.dealing import NATURAL, Dealing

SETS = {"cards.sets": ["red", "Blue"], "rounds.open": "first-card", "cards.idle_hours": 0}
HOUR = 3600
# Three sets of one deck: r9S is the nine of spades in the first.
CODES = {f"{mark}{card}": card for mark in "rbn" for card in DECK}


def marked(mark):
    return " ".join(mark + card for card in NATURAL.split())


def coded():
    table = Dealing(SETS | {"game.decks": 1, "cards.unique_codes": True}, CODES)
    return table.do("shoe red").scan(marked("r")).wait(3).do("shoe blue")


def test_a_shoe_records_its_set_and_its_shuffler_once():
    table = (
        Dealing(SETS).do("shuffler Tom").scan("CMD-SHOE-BLUE-NEW-CARDS").scan(NATURAL).do("shoe")
    )
    assert [(shoe["set"], shoe["shuffler"]) for shoe in table.all("shoe.started")] == [
        ("blue", "Tom"),
        ("blue", None),
    ]
    assert "red, blue" in table.say("shoe green")
    assert "none" in Dealing().say("shoe red")


def test_each_set_has_its_own_age_and_ages_while_it_rests():
    table = Dealing(SETS).do("shoe red").wait(10 * HOUR).do("shoe blue").wait(13.8 * HOUR)
    assert [each["cards_expire_soon"] for each in table.state["sets"]] == [True, False]
    assert table.wait(HOUR).all("cards.change_due") == [{"reason": "age", "set": "red"}]
    assert "`shoe red new-cards`" in table.reload().say("shoe red")
    table.do("shoe blue", "shoe red new-cards")
    assert table.last("cards.changed") == {"set": "red", "reasons": ["age"]}
    assert table.wait(10 * HOUR).last("cards.change_due") == {"reason": "age", "set": "blue"}


@pytest.mark.parametrize(
    ("command", "sets"), [("video-lost", ["blue", "red"]), ("dropped 4", ["blue"])]
)
def test_lost_video_spoils_every_set_and_dropped_cards_only_their_own(command, sets):
    table = Dealing(SETS).do("shoe red", "shoe blue", command)
    assert [due["set"] for due in table.all("cards.change_due")] == sets


def test_a_table_with_no_sets_is_warned_before_a_shoe_that_would_outlast_its_cards():
    table = Dealing({"cards.idle_hours": 0}).play().do("end-shoe")
    assert not table.wait(23 * HOUR).state["cards_expire_soon"]
    assert table.wait(0.7 * HOUR).state["cards_expire_soon"]


def test_new_cards_before_the_first_card_leave_an_event():
    assert Dealing().do("shoe", "shoe new-cards").types[-1] == "cards.changed"


def test_a_card_from_the_other_set_is_impossible():
    table = coded().scan("b9S r2D")
    assert "belongs to set red" in table.last("incident.opened")["message"]
    assert table.last("cards.change_due") == {"reason": "impossible_card", "set": "blue"}


def test_naming_the_wrong_set_costs_no_cards():
    table = coded().scan("r9S")
    assert (table.incident, table.all("cards.change_due")) == ("impossible_card", [])
    assert table.do("cancel", "shoe red").scan(marked("r")).phase == "result"


def test_new_cards_that_are_the_old_ones_are_noticed_each_time():
    table = coded()
    for _ in range(2):
        table.do("shoe red new-cards").scan("r9S")
        assert "old cards of set red" in table.state["incident"]["message"]
        table.do("cancel")
    assert table.do("shoe red new-cards").scan(marked("n")).phase == "result"


def test_a_rescan_does_not_lift_the_hold_while_the_scanner_is_away():
    table = Dealing().play("9S 2D").tell(Link("scanner", False)).do("rescan")
    assert table.incident == "device_lost"
    assert table.tell(Link("scanner", True)).do("rescan").incident is None
