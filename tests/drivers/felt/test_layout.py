"""Cards on printed and pale cloth, once the empty table is remembered."""

import shutil

import cv2
import numpy as np
import pytest
from numpy.random import default_rng

from benchmarks import felt_layouts
from benchmarks.felt_layouts import CARD_PX, KINDS, photographed
from benchmarks.felt_photos import PHOTOGRAPHED_WIDTH, photos
from drivers.camera.capture import CaptureError
from drivers.felt.deck import DeckError
from drivers.felt.learning import learn
from drivers.felt.reader import read_cards, read_with_backs
from drivers.felt.search import BACK
from drivers.felt.storage import EMPTY_TABLE, load_deck, save_deck
from drivers.felt.watcher import check_view
from simulators.felt import artwork, layouts, painting
from simulators.felt.stills import learned_deck
from table_controller.commissioning.doctor.felt import check_sides
from table_controller.commissioning.faces.empty_table import remember_empty_table
from table_controller.errors import InputError
from tests.support.setup_commands import invoke

HAND = ["2S", "QD", "9C"]


@pytest.fixture(scope="module")
def saved_deck(tmp_path_factory):
    save_deck(learned_deck(width=CARD_PX), folder := tmp_path_factory.mktemp("deck"))
    return folder


@pytest.fixture
def folder(saved_deck, tmp_path):
    return shutil.copytree(saved_deck, tmp_path / "deck")


def write_table(folder, kind):
    rng = default_rng(1)
    cloth = layouts.cloth(kind, CARD_PX, rng)
    cv2.imwrite(str(folder / "empty.png"), photographed(cloth, rng))
    for card, pose in zip(HAND, layouts.poses(3, CARD_PX, rng, kind == "overlapping"), strict=True):
        face = artwork.printed(artwork.face(card, artwork.ORDINARY), rng)
        painting.lay(cloth, face, pose)
    cv2.imwrite(str(folder / "hand.png"), photographed(cloth, rng))
    return cv2.imread(str(folder / "hand.png"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_hand_is_read_whole_on_any_layout(folder, kind):
    hand = write_table(folder, kind)
    assert invoke("faces", "felt", str(folder), str(folder / "empty.png")).exit_code == 0
    deck = load_deck(folder)
    assert [found.card for found in read_cards(hand, deck)] == HAND
    assert [found.card for found in read_cards(hand, deck, (20, 20, 500, 230))] == HAND
    assert read_cards(deck.empty_table, deck) == []


@pytest.mark.parametrize("kind", ["boxes", "lettering", "logo"])
@pytest.mark.parametrize("shift", [(4, 0), (0, -7), (30, 20)])
def test_a_layout_that_has_moved_is_noticed(folder, kind, shift):
    hand, deck = write_table(folder, kind), load_deck(folder)
    deck.empty_table = cv2.imread(str(folder / "empty.png"))
    check_view(deck, (hand * 0.6).astype("uint8"))
    with pytest.raises(CaptureError, match="has moved"):
        check_view(deck, np.roll(hand, shift, axis=(1, 0)))


@pytest.mark.parametrize("seed", range(8))
def test_a_back_is_noticed_with_a_border_or_without(folder, seed):
    rng, deck = default_rng(seed), load_deck(folder)
    cloth = layouts.cloth(KINDS[seed % 4], CARD_PX, rng)
    deck.empty_table = photographed(cloth, rng)
    painting.lay(cloth, artwork.back(rng), layouts.poses(1, CARD_PX, rng)[0])
    found = read_with_backs(photographed(cloth, rng), deck)
    assert [each.card for each in found] == [BACK]


def test_a_table_that_is_not_empty_damaged_or_of_another_size_is_refused(folder):
    hand = write_table(folder, "plain")
    with pytest.raises(InputError, match="take away 2S, QD, 9C"):
        remember_empty_table(folder, folder / "hand.png")
    (folder / EMPTY_TABLE).write_bytes(b"damaged")
    with pytest.raises(DeckError, match="`faces felt` again"):
        load_deck(folder)
    remember_empty_table(folder, folder / "empty.png")
    with pytest.raises(CaptureError, match="another size"):
        check_view(load_deck(folder), hand[:100])


@pytest.mark.parametrize("name", ["boxes", "lettering", "cream", "fanned"])
def test_real_cards_are_named_on_layouts_that_were_drawn_elsewhere(reference_data, real_deck, name):
    files = [reference_data / f"felt-layouts/{name}{part}.jpg" for part in ("-empty", "")]
    empty, hand = (cv2.imread(str(file)) if file.exists() else None for file in files)
    real_deck.empty_table = empty
    check_view(real_deck, hand)
    cards = "6C 2S KC JC" if name == "boxes" else "4H AC 9C 3S QD"
    assert [found.card for found in read_cards(hand, real_deck)] == cards.split()


@pytest.fixture(scope="module")
def real_deck(reference_data):
    taken = photos(reference_data / "felt-photos/learn.csv", PHOTOGRAPHED_WIDTH)
    return learn([sample for _, samples in taken for sample in samples])


def test_doctor_finds_a_mirrored_picture_and_swapped_areas(saved_deck):
    rng, deck, halves = default_rng(2), load_deck(saved_deck), []
    for cards in (["AS", "2H", "5C"], ["3D", "KC", "4H"]):
        halves.append(layouts.cloth("plain", CARD_PX, default_rng(2)))
        for card, pose in zip(cards, layouts.poses(3, CARD_PX, rng), strict=True):
            face = artwork.printed(artwork.face(card, artwork.ORDINARY), rng)
            painting.lay(halves[-1], face, pose)
    frame, left, right = cv2.hconcat(halves), (0, 0, 540, 260), (540, 0, 540, 260)

    def found(picture, player, banker):
        (finding,) = check_sides("felt", picture, deck, {"Player": player, "Banker": banker})
        return f"{finding.level}: {finding.text}"

    assert found(frame, left, right).startswith("ok")
    assert "PROBLEM" in (said := found(frame, right, left)) and "swapped" in said
    assert found(cv2.flip(frame, 1), left, right) == "PROBLEM: its picture is mirrored"


def test_a_covered_club_that_aligns_badly_the_right_way_up_is_no_spade(reference_data):
    rng, folder = np.random.default_rng(), reference_data / "felt-photos"
    place = {"state": 22421179779178962983939583188140725115}
    place |= {"inc": 92933908676661267779181454957559604545}
    rng.bit_generator.state = rng.bit_generator.state | {"state": place}
    faces = [*felt_layouts.real_faces(folder / "read.csv")]
    tally = felt_layouts.measure("overlapping", felt_layouts.real_deck(folder), faces, 1, rng, True)
    assert (tally["wrong"], tally["whole"]) == (0, 1)
