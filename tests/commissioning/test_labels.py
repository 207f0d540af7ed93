import shutil
import subprocess

import pytest
from PIL import Image
from pyzbar import pyzbar

from simulators.camera.artwork import modules
from table_controller.codes.files import code_file_text
from table_controller.commissioning.labels import _command
from table_controller.commissioning.learn.lesson import DECK_ORDER
from table_controller.errors import InputError
from table_controller.table.commands.vocabulary import BARCODES
from tests.support.setup_commands import invoke

DPI = 200
needs_poppler = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler-utils")


def printed_pages(tmp_path, *arguments, last_page=99):
    """As a printer would make them, by a program that is not ours."""
    invoke("labels", tmp_path / "labels.pdf", *arguments)
    command = ["pdftoppm", "-gray", "-r", str(DPI), "-l", str(last_page), "labels.pdf", "page"]
    subprocess.run(command, cwd=tmp_path, check=True)
    return [Image.open(path).convert("L") for path in sorted(tmp_path.glob("page*"))]


def codes_on(page):
    """In reading order."""
    found = sorted(pyzbar.decode(page), key=lambda code: (code.rect.top // 60, code.rect.left))
    return [code.data.decode() for code in found]


@needs_poppler
def test_every_code_reads_back_in_its_place_at_true_size_with_quiet_zones(tmp_path):
    pages = printed_pages(tmp_path, "--badge", "Anna")
    deck = [card[1] + card[0] for card in DECK_ORDER]
    codes = [code for page in pages for code in codes_on(page)]
    commands = [code for code in BARCODES if "CALL" not in code]
    assert codes[:-46] == [*deck, "CUT", *commands, "CMD-DEALER-Anna"]
    assert {*codes[-46:]} == {*BARCODES} - {*commands}
    assert [dots / DPI * 25.4 for dots in pages[0].size] == pytest.approx([210, 297], abs=0.3)
    lefts = sorted({code.rect.left for code in pyzbar.decode(pages[0])})
    assert (lefts[-1] - lefts[0]) / DPI * 25.4 == pytest.approx(2 * 63.5, abs=0.5)
    for page in (pages[0], pages[-1]):
        for code in pyzbar.decode(page):
            assert min(quiet_zones_in_modules(page, code)) >= 10


def quiet_zones_in_modules(page, code):
    left, top, width, height = code.rect
    row = page.crop((0, top + height // 2, page.width, top + height // 2 + 1)).tobytes()
    ink = [x for x, shade in enumerate(row) if shade < 128]
    bars = [x for x in ink if left - 15 <= x <= left + width + 15]  # zbar trims both ends
    module = (bars[-1] - bars[0]) / (11 * len(code.data) + 35)
    before, after = ink[ink.index(bars[0]) - 1], ink[ink.index(bars[-1]) + 1]
    return (bars[0] - before) / module, (after - bars[-1]) / module


@needs_poppler
@pytest.mark.parametrize(
    ("symbology", "kind"), [("code128", "CODE128"), ("code39", "CODE39"), ("itf", "I25")]
)
def test_a_files_own_codes_are_printed_in_the_cameras_symbology(tmp_path, symbology, kind):
    codes = {card: [f"99{number:04}"] for number, card in enumerate(DECK_ORDER)}
    (tmp_path / "own.csv").write_text(code_file_text(codes))
    camera = f"devices.eye={{driver='camera', symbology='{symbology}'}}"
    sets = ["--set", f"cards.codes={tmp_path}/own.csv", "--set", camera]
    (page,) = printed_pages(tmp_path, "--paper", "letter", *sets, last_page=1)
    found = {(code.data.decode(), code.type) for code in pyzbar.decode(page)}
    assert found == {(codes[card][0], kind) for card in DECK_ORDER[:9]}


@pytest.mark.parametrize("code", ["99", "991", "99A", "9999", "99123x4567"])
def test_a_code_that_starts_with_99_is_whole_on_a_simulated_card_too(code):
    row = [255] * 12 + [0 if ink else 255 for ink in modules(code)] + [255] * 12
    picture = Image.frombytes("L", (len(row), 1), bytes(row)).resize(
        (3 * len(row), 40), Image.NEAREST
    )
    assert codes_on(picture) == [code]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "devices.a.driver=camera", "--set", "devices.a.symbology=itf"], "cannot hold"),
        (["--badge", "x" * 60], "too long to print"),
        (["--badge", "Zoë"], "ASCII"),
    ],
)
def test_what_would_not_read_back_is_not_printed(tmp_path, arguments, cause):
    with pytest.raises(InputError, match=cause):
        invoke("labels", tmp_path / "labels.pdf", *arguments)
    assert not (tmp_path / "labels.pdf").exists()


def test_a_commands_note_fits_its_argument():
    codes = ("CMD-DROPPED-1", "CMD-DROPPED-2", "CMD-SHOE", "CMD-SHOE-NEW-CARDS", "CMD-ROUND")
    assert [_command(code).note for code in codes] == [
        "A card fell to the floor",
        "2 more cards fell to the floor",
        "Start a shoe, after a shuffle",
        "Start a shoe, after a card change",
        "Open a round",
    ]
