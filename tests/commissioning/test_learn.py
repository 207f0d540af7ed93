import re
from contextlib import closing

import pytest

from simulators.actions import Replug, ShowCode, Unplug
from simulators.devices.registry import serve
from table_controller.codes.tables import NAMED, load_codes
from table_controller.commissioning.learn.lesson import DECK_ORDER, Lesson
from table_controller.errors import InputError
from tests.support.controller import cli
from tests.support.setup_commands import invoke, prompting, read_until

OWN = {card: f"Z{number * 7:04}" for number, card in enumerate((*DECK_ORDER, "CUT"))}


def taught(deck, slips=()):
    """A technician scans what is asked for, except that each slip happens once."""
    lesson, slips, scans = Lesson(), dict(slips), 0
    while card := lesson.wanted:
        lesson.scanned(slips.pop(card, None) or deck[card]) if card in deck else lesson.skip()
        scans += 1
        assert scans < 100
    return lesson, scans


def table_of(lesson):
    return {card: code for card, (code,) in lesson.printed().items()}


@pytest.mark.parametrize("name", NAMED)
def test_a_known_table_is_recognised_after_six_cards(name):
    lesson, scans = taught(NAMED[name])
    assert (lesson.known_table, scans, table_of(lesson)) == (name, 6, NAMED[name])


def test_the_standard_table_is_written_as_the_cards_spell_it():
    deck = {card: card.replace("T", "10") for card in DECK_ORDER} | {"CUT": "CUT"}
    assert table_of(taught(deck)[0]) == deck


@pytest.mark.parametrize("card", ["AS", "2S", "3S", "KH", "7C"])
def test_a_known_table_is_recognised_in_spite_of_a_wrong_card(card):
    lesson, scans = taught(NAMED["numbered"], {card: NAMED["numbered"]["9D"]})
    assert (lesson.known_table, table_of(lesson)) == ("numbered", NAMED["numbered"])
    assert scans <= 8


def test_a_table_that_only_starts_like_a_known_one_is_learnt_in_full():
    swap = str.maketrans("HD", "DH")
    deck = {card: NAMED["numbered"][card.translate(swap)] for card in NAMED["numbered"]}
    lesson, scans = taught(deck)
    assert (lesson.known_table, table_of(lesson), scans) == (None, deck, 54)


def test_an_unknown_deck_takes_one_scan_a_card():
    lesson, scans = taught(OWN)
    assert (table_of(lesson), scans) == (OWN, 53)


@pytest.mark.parametrize(
    "slips",
    [
        {"5H": OWN["4H"]},
        {"5H": OWN["6H"]},
        {"5H": OWN["6H"], "6H": OWN["5H"]},
        {"5H": OWN["5D"]},
        {"5H": "NR"},
        {"5H": "CMD-ROUND"},
        {"5H": "4006381333931"},
        {"KC": OWN["CUT"] + "1"},
    ],
    ids=["twice", "skipped", "swapped", "suit", "no read", "command", "foreign", "last"],
)
def test_a_slip_does_not_reach_the_table(slips):
    assert table_of(taught(OWN, slips)[0]) == OWN


def test_undo_takes_back_the_last_card_and_only_the_cutting_card_can_be_skipped():
    lesson = Lesson()
    lesson.scanned("X1")
    assert "Only the cutting card" in lesson.skip()
    assert (lesson.undo(), lesson.wanted) == ("Took back AS.", "AS")


def test_codes_on_standard_input_give_a_table_on_standard_output(tmp_path):
    codes = [OWN[card] for card in DECK_ORDER]
    run = cli("learn", input="\n".join([codes[0], *codes[:9], "oops", "undo", *codes[9:]]))
    assert run.returncode == 0, run.stderr
    (tmp_path / "codes.csv").write_text(run.stdout)
    assert load_codes(tmp_path / "codes.csv") == {OWN[card]: card for card in DECK_ORDER}


def test_an_unfinished_deck_writes_nothing(tmp_path):
    run = cli("learn", tmp_path / "codes.csv", input="X1\nX2\n")
    assert run.returncode == 2
    assert "after 2 cards, so nothing was written" in run.stderr
    assert not (tmp_path / "codes.csv").exists()


def test_a_deck_is_learnt_from_a_scanner_through_an_unplug(tmp_path):
    path = tmp_path / "codes.csv"
    with (
        closing(serve("serial")) as scanner,
        prompting("learn", path, "--port", scanner.port) as run,
    ):
        for number in range(6):
            if number == 2:
                read_until(run.stderr, "Scan the")
                scanner.perform(Unplug())
                read_until(run.stderr, "nothing is lost")
                scanner.perform(Replug())
            card = re.search(r"\((..)\)", read_until(run.stderr, "Scan the"))[1]
            scanner.perform(ShowCode(NAMED["suit-digit"][card]))
        read_until(run.stderr, 'Set cards.codes = "suit-digit"')
        assert run.wait() == 0
    assert load_codes(path) == load_codes("suit-digit")


def test_a_file_that_is_there_is_refused_before_any_card_is_scanned(tmp_path):
    (tmp_path / "codes.csv").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        invoke("learn", tmp_path / "codes.csv")
