"""Reads and writes a code table as CSV, in the forms that spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from table_controller.contract.payloads import says_no_read
from table_controller.errors import InputError
from table_controller.game.cards import CUT, DECK, parse_card
from table_controller.text import decode_saved_text, read_limited

MAX_FILE_BYTES = 1024 * 1024
MAX_CODE_CHARS = 256
MAX_TITLE_ROWS = 20

_CODE_HEADINGS = {"code", "codes", "barcode", "payload"}
_CARD_HEADINGS = {"card", "cards"}
_CUT_SPELLINGS = {"CUT", "CUTCARD", "CUTTINGCARD"}
# How a cell is marked as text, so that a spreadsheet leaves its zeros alone.
_MARKED_AS_TEXT = re.compile(r"""="(.*)"|'(\d+)""")
_REFORMATTED_NUMBER = re.compile(r"\d+([.,]\d+)?[Ee]\+\d+|\d+[.,]0+|\d{1,3}([.,' ]\d{3})+")
_AS_TEXT = "Format the code column as Text, enter the codes again and save."


class _Row(NamedTuple):
    line: int
    code: str
    card: str
    marked_as_text: bool


def read_code_file(path: Path) -> dict[str, list[str]]:
    """The codes of each card, in the file's order."""
    rows: dict[str, _Row] = {}
    for row in _rows(path, read_sheet(path, "code table")):
        earlier = rows.setdefault(row.code, row)
        if earlier.card != row.card:
            raise InputError(
                f"{path}:{row.line}: the code {row.code} is {row.card} here and {earlier.card} "
                f"on line {earlier.line}. A code can stand for one card only."
            )
    _check_leading_zeros(path, [row for row in rows.values() if row.card != CUT])
    printed: dict[str, list[str]] = {}
    for row in rows.values():
        printed.setdefault(row.card, []).append(row.code)
    if missing := [card for card in DECK if card not in printed]:
        raise InputError(f"{path}: there is no code for {' '.join(missing)}. Add a row for each.")
    return printed


def code_file_text(printed: Mapping[str, Sequence[str]]) -> str:
    """A file that `read_code_file` reads back as `printed`."""
    uneven = _uneven_numbers([code for card in DECK for code in printed.get(card, ())])
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["code", "card"])
    for card, codes in printed.items():
        for code in codes:
            # Mark it as text if it could be read as a formula or as a reformatted number.
            mark = uneven or code[0] in "=+-@'#" or _REFORMATTED_NUMBER.fullmatch(code)
            writer.writerow(['="{}"'.format(code.replace('"', '""')) if mark else code, card])
    return text.getvalue()


def why_no_card_code(code: str) -> str | None:
    """Why a card cannot have this code, or None if it can."""
    if len(code) > MAX_CODE_CHARS:
        return f"a code has at most {MAX_CODE_CHARS} characters"
    if not (code.isascii() and code.isprintable()):
        return "a code has only ASCII letters, digits and signs"
    if says_no_read(code):
        return f"{code} is how a scanner says that it could not read"
    if code.upper().startswith("CMD-"):
        return "codes that start with CMD- are the dealer's commands"
    return None


def read_sheet(path: Path, what: str) -> str:
    """The text of a CSV file that a spreadsheet may have saved."""
    data = read_limited(path, MAX_FILE_BYTES, f"{path}: cannot read the {what}")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path}: this is a workbook. Save it as CSV.")
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: a {what} is at most {MAX_FILE_BYTES // 1024} KiB")
    return decode_saved_text(data).rstrip("\x1a")


def _rows(path: Path, text: str) -> Iterator[_Row]:
    delimiter, first_line, code_column, card_column = _layout(path, text)
    for line, cells in sheet_rows(path, text, delimiter):
        if line < first_line or not any(cells) or _heading_columns(cells):
            continue
        cells += [""] * (max(code_column, card_column) + 1 - len(cells))
        code, card = cells[code_column], _card(cells[card_column])
        if card is None and cells[0].startswith("#"):
            continue
        if card is None:
            raise InputError(
                f"{path}:{line}: {cells[card_column][:40]!r} in the card column is not a card. "
                "Write the rank and the suit, as in AS or 10H, or CUT for the cutting card."
            )
        if marked := _MARKED_AS_TEXT.fullmatch(code):
            code = (marked[1] or marked[2] or "").replace('""', '"')
        elif _REFORMATTED_NUMBER.fullmatch(code):
            raise InputError(f"{path}:{line}: a spreadsheet made {code[:40]} of a code. {_AS_TEXT}")
        if problem := why_no_card_code(code) if code else f"{card} has no code":
            raise InputError(f"{path}:{line}: {problem}")
        yield _Row(line, code, card, marked is not None)


def _layout(path: Path, text: str) -> tuple[str, int, int, int]:
    """The delimiter, the first line that counts, and the columns of the code and the card."""
    top = "".join(text.splitlines(keepends=True)[: MAX_TITLE_ROWS + 1])
    rows = [(mark, line, cells) for mark in ",;\t|" for line, cells in sheet_rows(path, top, mark)]
    for delimiter, line, cells in rows:
        if columns := _heading_columns(cells):
            return delimiter, line, *columns
    for delimiter, line, cells in rows:
        # With no headings, two columns are unambiguous if only one of them holds cards.
        if len(cells) == 2 and all(cells) and bool(_card(cells[0])) != bool(_card(cells[1])):
            card_column = 1 if _card(cells[1]) else 0
            return delimiter, line, 1 - card_column, card_column
    raise InputError(
        f"{path}: found no columns headed code and card. "
        "A code table starts with the line code,card and has rows such as 001,AD."
    )


def sheet_rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Yields each row's line number and its trimmed cells."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip().strip("\ufeff\u200b") for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}:{reader.line_num}: not a CSV file: {error}") from None


def _heading_columns(cells: list[str]) -> tuple[int, int] | None:
    names = [cell.lower().strip("#*: ") for cell in cells]
    codes = [column for column, name in enumerate(names) if name in _CODE_HEADINGS]
    cards = [column for column, name in enumerate(names) if name in _CARD_HEADINGS]
    return (codes[0], cards[0]) if codes and cards else None


def _card(cell: str) -> str | None:
    text = re.sub(r"[\s_-]", "", cell).upper()
    return CUT if text in _CUT_SPELLINGS else parse_card(text)


def _uneven_numbers(codes: list[str]) -> bool:
    """Whether leading zeros seem lost. A spreadsheet strips them only from all-digit codes."""
    width = max(map(len, codes), default=0)
    others = [code for code in codes if not code.isdigit()]
    padded = all(len(code) == width for code in others) and any(code[0] == "0" for code in others)
    return (padded or not others) and any(len(code) < width for code in codes)


def _check_leading_zeros(path: Path, rows: list[_Row]) -> None:
    if not _uneven_numbers([row.code for row in rows]):
        return
    width = max(len(row.code) for row in rows)
    for row in rows:
        if len(row.code) < width and not row.marked_as_text and not row.code.startswith("0"):
            raise InputError(
                f"{path}:{row.line}: the code {row.code} is shorter than others, so a spreadsheet "
                f"has probably dropped its leading zeros. {_AS_TEXT} "
                f'If the card really says {row.code}, write ="{row.code}".'
            )
