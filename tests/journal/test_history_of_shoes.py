import csv

import pytest

from tests.support.journal import PLAYER_NATURAL, Dealer, command

FACE_DOWN = ("QH", "JH")


def history(folder, *more):
    return command("history", "--data-dir", folder, *more).out


def in_order(text, *expected):
    places = [text.index(words) for words in expected]
    return places == sorted(places)


@pytest.fixture
def folder(tmp_path):
    with Dealer(tmp_path, 'cards.sets=["red", "blue"]', "game.burn=scanned") as dealer:
        for text in ("note camera cleaned", "dealer Mia", "shuffler Ivo", "shoe red new-cards"):
            dealer.command(text)
        dealer.scan("2C", *FACE_DOWN)
        dealer.deal(*PLAYER_NATURAL)
        dealer.command("void 1 misread, ticket 4711", by="ana")
        dealer.command("dealer Wei")
        dealer.deal("CUT", *PLAYER_NATURAL)
        dealer.command("video-lost")
        dealer.command("shoe red new-cards")
        dealer.scan("2C", *FACE_DOWN)
    return tmp_path


def test_a_shoes_list_has_its_dealers_and_what_happened_around_its_rounds(folder):
    assert in_order(
        history(folder),
        *("Mia", "Wei", "Note by maria: camera cleaned", "New cards are in (set red)"),
        "Shoe 1, new cards (set red; shuffled by Ivo)",
        "VOIDED (manager) by ana: do not pay it (misread, ticket 4711)",
        "New cards are due: the video was lost (set red)",
        *("New cards are in (set red; the video was lost)", "Shoe 2, new cards"),
    )
    assert "Shoe 2, new cards" in history(folder, "--shoe", 2)


def test_a_round_has_its_shoes_start_and_its_voids_note(folder):
    assert in_order(history(folder, "--round", 1), "shuffled by Ivo", "Mia", "misread, ticket 4711")
    first, second = csv.DictReader(history(folder, "--format", "csv").splitlines())
    assert (second["set"], second["shuffler"], second["dealer"]) == ("red", "Ivo", "Wei")
    assert "ticket 4711" in first["remarks"] and "New cards are in" in second["remarks"]


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_a_shoes_start_shows_no_card_that_went_face_down(folder, form):
    asked = ([], ["--round", 1], ["--round", 2], ["--shoe", 2])
    text = "".join(history(folder, "--format", form, *more) for more in asked)
    assert "Ivo" in text and not any(card in text for card in (*FACE_DOWN, "Q♥", "J♥"))
