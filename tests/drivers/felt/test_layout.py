"""Cards on printed and pale cloth, once the empty table is remembered."""

import cv2
import pytest
from numpy.random import default_rng

from benchmarks.felt_layouts import CARD_PX, KINDS, PLACES, layout, photographed
from benchmarks.felt_photos import PHOTOGRAPHED_WIDTH, photos
from drivers.camera.capture import CaptureError
from drivers.felt.deck import DeckError
from drivers.felt.driver import check_view
from drivers.felt.learning import learn
from drivers.felt.reader import read_cards
from drivers.felt.storage import EMPTY_TABLE, load_deck, save_deck
from simulators.felt import artwork, painting
from simulators.felt.stills import learned_deck
from table_controller.commissioning.doctor.felt import check_sides
from table_controller.commissioning.faces.empty_table import remember_empty_table
from table_controller.errors import InputError
from tests.support.setup_commands import invoke

HAND = ["2S", "QD", "9C"]


@pytest.fixture
def folder(tmp_path):
    save_deck(learned_deck(width=CARD_PX), tmp_path)
    return tmp_path


def write_table(folder, kind):
    rng = default_rng(1)
    cloth = layout(kind, rng)
    cv2.imwrite(str(folder / "empty.png"), photographed(cloth, rng))
    for card, (x, y, degrees) in zip(HAND, PLACES, strict=True):
        face = artwork.printed(artwork.face(card, artwork.ORDINARY), rng)
        painting.lay(cloth, face, painting.Pose(x + 5, y - 4, CARD_PX, degrees + 3))
    cv2.imwrite(str(folder / "hand.png"), photographed(cloth, rng))
    return cv2.imread(str(folder / "hand.png"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_hand_is_read_whole_on_any_layout(folder, kind):
    hand = write_table(folder, kind)
    assert invoke("faces", "felt", str(folder), str(folder / "empty.png")).exit_code == 0
    deck = load_deck(folder)
    assert [found.card for found in read_cards(hand, deck)] == HAND
    assert [found.card for found in read_cards(hand, deck, (20, 40, 500, 240))] == HAND
    assert read_cards(deck.empty_table, deck) == []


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


@pytest.mark.parametrize("name", ["boxes", "lettering", "cream"])
def test_real_cards_are_named_on_layouts_that_were_drawn_elsewhere(reference_data, real_deck, name):
    empty, hand = (
        cv2.imread(str(reference_data / f"felt-layouts/{name}{part}.jpg"))
        for part in ("-empty", "")
    )
    real_deck.empty_table = empty
    cards = "6C 2S KC JC" if name == "boxes" else "4H AC 9C 3S QD"
    assert [found.card for found in read_cards(hand, real_deck)] == cards.split()


@pytest.fixture(scope="module")
def real_deck(reference_data):
    taken = photos(reference_data / "felt-photos/learn.csv", PHOTOGRAPHED_WIDTH)
    return learn([sample for _, samples in taken for sample in samples])


def test_doctor_finds_a_mirrored_picture_and_swapped_areas():
    rng, deck, halves = default_rng(2), learned_deck(width=CARD_PX), []
    for cards in (["AS", "2H", "5C"], ["3D", "KC", "4H"]):
        halves.append(layout("plain", default_rng(2)))
        for card, (x, y, degrees) in zip(cards, PLACES, strict=True):
            face = artwork.printed(artwork.face(card, artwork.ORDINARY), rng)
            painting.lay(halves[-1], face, painting.Pose(x, y, CARD_PX, degrees))
    frame, left, right = cv2.hconcat(halves), (0, 0, 640, 320), (640, 0, 640, 320)

    def found(picture, player, banker):
        (finding,) = check_sides("felt", picture, deck, {"Player": player, "Banker": banker})
        return f"{finding.level}: {finding.text}"

    assert found(frame, left, right).startswith("ok")
    assert "PROBLEM" in (said := found(frame, right, left)) and "swapped" in said
    assert found(cv2.flip(frame, 1), left, right) == "PROBLEM: its picture is mirrored"
