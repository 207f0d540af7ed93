"""`labels`: a test deck and the dealer's barcodes, as a PDF to print at true size."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from barcode.errors import BarcodeError
from PIL import Image, ImageDraw, ImageFont

from drivers.barcodes import bars
from table_controller.codes.tables import PrintedCodes
from table_controller.commissioning.learn.lesson import DECK_ORDER
from table_controller.errors import InputError
from table_controller.game.cards import CUT
from table_controller.table.commands.vocabulary import (
    BARCODE_PREFIX,
    BARCODES,
    COMMANDS,
    parse_barcode,
)
from table_controller.words import say

DOTS_PER_INCH = 300  # bars are whole dots wide, so they stay exact at 600 and 1200
PAPERS_MM = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
CARD_MM = (63.5, 88.9)  # poker size
COMMAND_MM = (95.25, 33.3)
CALL_MM = (95.25, 22.2)  # one side's calls fill a page, with a column for each number of cards
CALL_BARCODES = [code for code in BARCODES if code.startswith(f"{BARCODE_PREFIX}CALL-")]
QUIET_MODULES = 12  # the blank margin beside the bars; the symbologies require ten
_BAR_DOTS = (6, 5, 4, 3)  # 0.51 mm down to 0.25 mm
_SHEET_MM = (190.5, 266.7)  # what both papers can print
_FRAME_DOTS = 2


class Label(NamedTuple):
    title: str
    note: str
    code: str
    symbology: str = "code128"
    suit: str = ""


def sheets_pdf(printed: PrintedCodes, symbology: str, badges: Sequence[str], paper: str) -> bytes:
    cards = [
        Label(card[0].replace("T", "10"), "", printed[card][0], symbology, card[1])
        for card in DECK_ORDER
    ]
    cut = (printed[CUT][0], symbology) if CUT in printed else (f"{BARCODE_PREFIX}CUT", "code128")
    cards.append(Label("CUT", "", *cut))
    codes = [code for code in BARCODES if code not in CALL_BARCODES]
    commands = [_command(code) for code in (*codes, *map(_badge_code, badges))]
    first, *others = (
        *_pages(cards, CARD_MM, _draw_card, paper),
        *_pages(commands, COMMAND_MM, _draw_command, paper),
        *(page for side in "PB" for page in _pages(_calls(side), CALL_MM, _draw_call, paper)),
    )
    file = io.BytesIO()
    first.save(
        file,
        "PDF",
        save_all=True,
        append_images=others,
        resolution=DOTS_PER_INCH,
        title="Test deck and dealer's commands",
    )
    return file.getvalue()


def _badge_code(dealer: str) -> str:
    code = f"{BARCODE_PREFIX}DEALER-{dealer}"
    if not code.isascii() or parse_barcode(code) != ("dealer", dealer):
        raise InputError(f"--badge {dealer}: an id is plain ASCII, as in Zoe-Mueller")
    return code


def _command(code: str) -> Label:
    command = parse_barcode(code)
    assert command is not None
    name, argument = command
    if name == "dropped":
        note = say("barcode_note.dropped", count=int(argument))
    elif name == "shoe":
        note = say("barcode_note.new_cards" if argument else "barcode_note.shuffled")
    else:
        note = COMMANDS[name].meaning
    return Label(f"{name.upper()} {argument.upper()}", note, code)


def _calls(letter: str) -> list[Label]:
    side = {"P": "player", "B": "banker"}[letter]
    titles = {
        f"{letter}-{kind.upper()}": say(f"barcode_note.{kind}", side=side)
        for kind in ("pair", "perfect")
    }
    for total, count in product(range(10), (2, 3)):
        titles[f"{letter}{total}{count}"] = say("pad.key", side=side, total=total, count=count)
    titles["CLEAR"] = say("barcode_note.clear")
    return [Label(title, "", f"{BARCODE_PREFIX}CALL-{code}") for code, title in titles.items()]


def _pages(
    labels: list[Label],
    size_mm: tuple[float, float],
    draw_label: Callable[[ImageDraw.ImageDraw, Label], None],
    paper: str,
) -> Iterator[Image.Image]:
    width, height = map(_dots, size_mm)
    columns, rows = (
        _dots(room) // size for room, size in zip(_SHEET_MM, (width, height), strict=True)
    )
    page_width, page_height = map(_dots, PAPERS_MM[paper])
    left, top = (page_width - columns * width) // 2, (page_height - rows * height) // 2
    for start in range(0, len(labels), columns * rows):
        page = Image.new("1", (page_width, page_height), 1)
        for index, label in enumerate(labels[start : start + columns * rows]):
            tile = Image.new("1", (width, height), 1)
            pen = ImageDraw.Draw(tile)
            pen.rectangle((0, 0, width - 1, height - 1), outline=0, width=_FRAME_DOTS)
            draw_label(pen, label)
            page.paste(tile, (left + index % columns * width, top + index // columns * height))
        yield page


def _draw_card(pen: ImageDraw.ImageDraw, label: Label) -> None:
    middle = CARD_MM[0] / 2
    if label.suit:
        _write(pen, label.title, (middle - 10, 17), 18)
        _draw_suit(pen, label.suit, _dots(middle + 12), _dots(17), _dots(7))
    else:
        _write(pen, label.title, (middle, 17), 18)
    _draw_bars(pen, label, CARD_MM[0], top_mm=34, bottom_mm=64)
    _write(pen, label.code, (middle, 69), 4)
    _write(pen, f"At true size this card is {CARD_MM[0]} mm wide", (middle, 83), 2.6)


def _draw_command(pen: ImageDraw.ImageDraw, label: Label) -> None:
    middle = COMMAND_MM[0] / 2
    _write(pen, label.title, (middle, 6), 5)
    _draw_bars(pen, label, COMMAND_MM[0], top_mm=11, bottom_mm=23)
    _write(pen, label.note, (middle, 27.5), 3)


def _draw_call(pen: ImageDraw.ImageDraw, label: Label) -> None:
    _write(pen, label.title, (CALL_MM[0] / 2, 5), 5)
    _draw_bars(pen, label, CALL_MM[0], top_mm=9.5, bottom_mm=18)


def _draw_bars(
    pen: ImageDraw.ImageDraw, label: Label, width_mm: float, top_mm: float, bottom_mm: float
) -> None:
    modules, width = _modules(label), _dots(width_mm)
    room = (width - 2 * _FRAME_DOTS) // (len(modules) + 2 * QUIET_MODULES)
    dots = next((dots for dots in _BAR_DOTS if dots <= room), None)
    if dots is None:
        raise InputError(f"{label.code} is too long to print as a barcode that can be read")
    left = (width - len(modules) * dots) // 2
    for index, module in enumerate(modules):
        if module == "1":
            x = left + index * dots
            pen.rectangle((x, _dots(top_mm), x + dots - 1, _dots(bottom_mm)), fill=0)


def _modules(label: Label) -> str:
    with suppress(BarcodeError):
        if label.symbology != "code39" or label.code == label.code.upper():
            return bars(label.code, label.symbology)
    raise InputError(
        f"{label.symbology} cannot hold the code {label.code}. Choose another cards.codes, or "
        "another symbology for the camera."
    )


def _draw_suit(pen: ImageDraw.ImageDraw, suit: str, x: int, y: int, size: int) -> None:
    """Drawn, because Pillow's own font has no suits."""

    def polygon(*corners: tuple[float, float]) -> None:
        pen.polygon([(x + dx * size, y + dy * size) for dx, dy in corners], fill=0)

    def disc(dx: float, dy: float, radius: float) -> None:
        left, top, across = x + (dx - radius) * size, y + (dy - radius) * size, 2 * radius * size
        pen.ellipse((left, top, left + across, top + across), fill=0)

    if suit == "D":
        polygon((0, -1), (0.75, 0), (0, 1), (-0.75, 0))
    elif suit == "H":
        disc(-0.45, -0.42, 0.5)
        disc(0.45, -0.42, 0.5)
        polygon((-0.85, -0.12), (0, -0.4), (0.85, -0.12), (0, 1))
    elif suit == "S":
        disc(-0.42, 0.22, 0.42)
        disc(0.42, 0.22, 0.42)
        polygon((-0.74, -0.05), (0, 0.3), (0.74, -0.05), (0, -1))
    else:
        for dx, dy in ((0, -0.55), (-0.48, 0.18), (0.48, 0.18)):
            disc(dx, dy, 0.43)
        disc(0, 0, 0.2)
    if suit in "SC":
        polygon((0, 0), (0.28, 1), (-0.28, 1))


def _write(pen: ImageDraw.ImageDraw, text: str, at_mm: tuple[float, float], size_mm: float) -> None:
    font = ImageFont.load_default(_dots(size_mm))
    pen.text((_dots(at_mm[0]), _dots(at_mm[1])), text, fill=0, font=font, anchor="mm")


def _dots(mm: float) -> int:
    return round(mm / 25.4 * DOTS_PER_INCH)
