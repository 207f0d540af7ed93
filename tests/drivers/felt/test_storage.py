import hashlib
import itertools
import json
import shutil
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pytest

from drivers.felt.deck import CARDS, Deck, DeckError
from drivers.felt.storage import MAX_BYTES, load_deck, save_deck

SAMPLE = Path(__file__).parents[2] / "released" / "6b38bad" / "deck"
FACES = (SAMPLE / "faces.png").read_bytes()


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "deck")


def describe(folder, **fields):
    path = folder / "deck.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_a_saved_deck_comes_back_the_same_with_a_contact_sheet(tmp_path):
    deck = load_deck(SAMPLE)
    save_deck(deck, tmp_path / "new")
    again = load_deck(tmp_path / "new")
    assert again.size == deck.size
    assert all(np.array_equal(again.faces[card].flat, deck.faces[card].flat) for card in CARDS)
    assert cv2.imread(str(tmp_path / "new" / "contact-sheet.png")).shape[1] > 13 * 128


@pytest.fixture(scope="module")
def decks():
    """The sample, and three that differ from it."""
    sample = load_deck(SAMPLE)
    return [
        Deck(
            {card: face.flat ^ shade for card, face in sample.faces.items()},
            sample.size._replace(width=sample.size.width + shade),
        )
        for shade in range(4)
    ]


@pytest.mark.parametrize("first", range(5))
@pytest.mark.parametrize("second", range(4))
def test_after_interrupted_saves_the_last_deck_that_was_committed_loads(
    folder, decks, first, second
):
    def save(deck, writes):
        def write(path, data):
            if next(count) == writes:
                raise KeyboardInterrupt
            path.write_bytes(data)

        count = itertools.count()
        with suppress(KeyboardInterrupt):
            save_deck(deck, folder, write)

    expected = decks[0]
    for deck, writes in zip(decks[1:], (first, second, 4), strict=True):
        save(deck, writes)
        expected, found = deck if writes >= 2 else expected, load_deck(folder)
        assert found.size == expected.size
        assert np.array_equal(found.faces["AS"].flat, expected.faces["AS"].flat)
    assert len([*folder.iterdir()]) == 3


def test_a_folder_that_cannot_be_written_is_named(folder):
    with pytest.raises(DeckError, match="cannot write the deck to"):
        save_deck(load_deck(SAMPLE), folder / "deck.json")


@pytest.mark.parametrize("name", ["deck.json", "faces.png"])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_bytes(path.read_bytes()[:40]), "is damaged"),
        (lambda path: path.write_bytes(b"[" * 100_000), "is damaged"),
        (lambda path: path.write_bytes(bytes(MAX_BYTES + 1)), "is over 2 MB"),
    ],
)
def test_a_missing_damaged_or_huge_file_is_named(folder, name, spoil, message):
    spoil(folder / name)
    with pytest.raises(DeckError, match=f"{name} {message}"):
        load_deck(folder)


@pytest.mark.parametrize("size", [None, [84], [0, 0], [float("nan"), 117], [84, 10**400]])
def test_an_impossible_card_size_is_damage(folder, size):
    describe(folder, card_size=size)
    with pytest.raises(DeckError, match="json is damaged"):
        load_deck(folder)


def test_a_later_format_is_named(folder):
    describe(folder, format=2)
    with pytest.raises(DeckError, match="has format 2, and this version reads format 1"):
        load_deck(folder)


@pytest.mark.parametrize("side", [None, 4000])
def test_a_cut_or_vast_picture_is_damage_even_with_the_right_hash(folder, side):
    png = cv2.imencode(".png", np.zeros((side, side), np.uint8))[1] if side else FACES[:5000]
    (folder / "faces.png").write_bytes(png)
    describe(folder, faces_sha256=hashlib.sha256(png).hexdigest())
    with pytest.raises(DeckError, match="png is damaged"):
        load_deck(folder)


def test_an_empty_table_of_format_1_loads_with_a_released_deck(folder):
    shutil.copy(SAMPLE.parents[1] / "2.0.0" / "empty-table-1.png", folder)
    picture = load_deck(folder).empty_table
    assert (picture.shape, picture[0, 0].tolist()) == ((36, 64, 3), [60, 110, 20])
