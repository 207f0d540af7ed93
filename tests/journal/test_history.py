import csv
import json

import pytest

from table_controller.table.inputs import Notice, Report, Scan
from table_controller.table.times import format_time, parse_time
from tests.support.journal import PLAYER_NATURAL, Dealer, command


def history(dealer, *more):
    return command("history", "--data-dir", dealer.folder, *more)


def rounds(dealer, *more):
    return json.loads(history(dealer, "--format", "json", *more).out)


@pytest.fixture
def dealer(tmp_path):
    """Shoe 1 has a disputed round, a cancelled one and a plain one; shoe 2 voids the first."""
    with Dealer(tmp_path) as dealer:
        dealer.command("dealer =anna")
        dealer.deal("9S", "NR", "\x1b[2J", "NR")
        dealer.command("resume")
        dealer.command("enter 2H")
        dealer.scan("KD", "3C")
        dealer.command("confirm", by="=anna")
        dealer.deal("5D")
        dealer.command("cancel")
        dealer.deal("CUT", *PLAYER_NATURAL)
        dealer.wait(3_600_000)
        dealer.deal_shoe(rounds=4)
        dealer.disputed = dealer.of_type("round.result")[0]["data"]["round_id"]
        dealer.command(f"void {dealer.disputed}", by="olga", on_record=True)
        yield dealer


def test_a_disputed_round_shows_each_scan_incident_and_decision_in_order(dealer):
    story = history(dealer, "--round", dealer.disputed).out
    expected = ["VOIDED", "9S", "NR", r"\x1b[2J", "defective_barcode", "resume, by maria"]
    expected += ["enter 2H, by maria", "confirm, by =anna", "PLAYER wins", "by olga"]
    places = [story.index(text) for text in expected]
    assert places == sorted(places)
    assert "\x1b" not in story and "5D" not in story


def test_a_shoe_lists_each_rounds_outcome(dealer):
    assert [r["outcome"] for r in rounds(dealer, "--shoe", 1)] == ["voided", "cancelled", "result"]
    assert {r["shoe"] for r in rounds(dealer)} == {2}
    lines = history(dealer, "--shoe", 1).out.splitlines()
    assert "VOIDED" in lines[2] and "defective_barcode" in lines[2] and "CANCELLED" in lines[3]


def test_every_round_is_found_by_its_id_its_number_and_its_times(dealer):
    for event in dealer.of_type("round.opened"):
        data = event["data"]
        (found,) = rounds(dealer, "--round", data["round_id"])
        assert found["round_id"] == data["round_id"]
        assert rounds(dealer, "--shoe", data["shoe"], "--round", data["round"]) == [found]
        assert rounds(dealer, "--at", event["time"]) == [found]
        assert rounds(dealer, "--at", format_time(parse_time(event["time"]) + 13_000)) == [found]


def test_a_time_is_utc_unless_it_names_a_zone_and_a_gap_is_pointed_out(dealer):
    for moment in ("2026-03-01 12:30", "2026-03-01T14:30+02:00"):
        _, out, err = history(dealer, "--at", moment)
        assert out.startswith("Round 3 of shoe 1") and "No round was in play" in err


def test_csv_has_a_row_for_each_round_and_no_formula(dealer):
    rows = list(csv.DictReader(history(dealer, "--shoe", 1, "--format", "csv").out.splitlines()))
    assert [row["winner"] for row in rows] == ["player", "", "player"]
    assert (rows[0]["player"], rows[0]["banker_total"]) == ("9S KD", "5")
    assert rows[0]["dealer"] == "'=anna" and "enter 2H, by maria" in rows[0]["inputs"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--at", "noon"], "is not a time"),
        (["--at", "2020-01-01"], "It begins at 2026-03-01"),
        (["--at", "0001-01-01T00:00+05:00"], "is not a time"),
        (["--at", "2026-03-01", "--shoe", "1"], "leave out"),
        (["--shoe", "7"], "holds shoes 1 to 2"),
        (["--round", "77"], "shoe 2 has no round 77"),
        (["--round", "table-1.0000.1.1"], "is not a round of this journal"),
        (["--round", "'; DROP TABLE entries"], "is not a round of this journal"),
    ],
)
def test_what_cannot_be_found_is_explained(dealer, arguments, message):
    status, out, err = history(dealer, *arguments)
    assert (status, out) == (2, "") and message in err


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_no_card_shows_while_bets_are_open(tmp_path, form):
    with Dealer(tmp_path, "rounds.early_cards=seal") as dealer:
        dealer.command("round")
        dealer.scan("QH", "QH?")
        dealer.give(Notice("cut off: QH", "scanner"))
        dealer.command("enter QH")
        assert "QH" not in history(dealer, "--round", 1, "--format", form).out
        dealer.close_bets()
        assert "QH?" in history(dealer, "--round", 1, "--format", form).out


def test_cards_burned_face_down_never_show(tmp_path):
    with Dealer(tmp_path, "game.burn=scanned", "game.new_shoe=auto") as dealer:
        for _ in range(2):
            dealer.scan("2C", "QH", "JH")
            dealer.deal("CUT", *PLAYER_NATURAL)
            dealer.wait(5000)
        shown = json.dumps(rounds(dealer, "--shoe", 1) + rounds(dealer, "--shoe", 2))
        assert len(dealer.of_type("shoe.burned")) == shown.count('"outcome": "result"') == 2
        assert "QH" not in shown and "JH" not in shown


def test_a_card_that_an_electronic_shoe_burns_never_shows(tmp_path):
    with Dealer(tmp_path) as dealer:
        dealer.deal(*PLAYER_NATURAL)
        dealer.give(Report("burn", card="QH"), after_ms=100)
        assert "QH" not in history(dealer, "--shoe", 1, "--format", "json").out


def test_an_overdraw_belongs_to_the_hand_that_it_spoils(tmp_path):
    with Dealer(tmp_path) as dealer:
        dealer.deal(*PLAYER_NATURAL)
        dealer.give(Scan("7D", "scanner"), after_ms=1000)
        dealer.command("resume")
        dealer.deal(*PLAYER_NATURAL)
        assert [r["incidents"] for r in rounds(dealer)] == [["overdraw"], []]


def test_a_journal_with_no_round_says_so(tmp_path):
    with Dealer(tmp_path) as dealer:
        assert history(dealer) == (0, "", "No round has been dealt yet.\n")
        assert rounds(dealer) == []
