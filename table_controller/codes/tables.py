"""The built-in code tables, and loading a table by its name or its file."""

import os
from pathlib import Path

from table_controller.errors import InputError
from table_controller.game.cards import CUT, DECK, RANKS, SPELLINGS
from table_controller.text import suggestion

PrintedCodes = dict[str, list[str]]  # card or CUT -> the payloads printed on it

_NUMBER = {rank: number for number, rank in enumerate(RANKS, 1)}

NAMED: dict[str, dict[str, str]] = {
    # Suit first: a Code 128 such as "7S" can be misread, checksum and all, from one print flaw.
    "standard": {card: card[1] + card[0] for card in DECK} | {CUT: "CUT"},
    "numbered": {
        card: f"{(_NUMBER[card[0]] - 1) * 4 + 'DCHS'.index(card[1]) + 1:03}" for card in DECK
    }
    | {CUT: "511"},
    "suit-digit": {card: f"{'SHCD'.index(card[1]) + 1}{_NUMBER[card[0]]:02}0" for card in DECK},
    "suit-letter": {card: f"{card[1].replace('S', 'A')}{_NUMBER[card[0]]:02}" for card in DECK},
}


def printed_codes(name_or_path: str | Path) -> PrintedCodes:
    """What is printed on each card."""
    if named := NAMED.get(str(name_or_path).lower()):
        return {card: [code] for card, code in named.items()}
    path = Path(name_or_path)
    if not path.suffix and not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise InputError(
            f"cards.codes: there is no code table {str(name_or_path)!r}."
            f"{suggestion(path.name, NAMED)} Give one of {', '.join(NAMED)}, or a CSV file."
        )
    from table_controller.codes.files import read_code_file

    return read_code_file(path)


def load_codes(name_or_path: str | Path) -> dict[str, str]:
    """Every payload that is accepted, and its card, for `face_of` to look up."""
    if str(name_or_path).lower() == "standard":
        return SPELLINGS | {"CUT": CUT}
    codes = {code: card for card, own in printed_codes(name_or_path).items() for code in own}
    in_upper_case = {code.upper(): card for code, card in codes.items()}
    case_matters = any(in_upper_case[code.upper()] != card for code, card in codes.items())
    return codes if case_matters else in_upper_case | codes
