"""Says which card a journal's scan was, and whether that card went face down."""

from collections.abc import Mapping

from msgspec import json

from table_controller.codes.tables import NAMED, load_codes
from table_controller.contract.inputs import Input, Report, Scan
from table_controller.contract.payloads import face_of
from table_controller.game.cards import DECK
from table_controller.journal.entries import Entry
from table_controller.journal.reader import Reader

CODES_SETTING = b"!set cards.codes="
CODES_LINE = b"@codes "


def codes_before(reader: Reader, number: int) -> Mapping[str, str]:
    """The code table in force. Each shoe's first row holds one, so the search is short."""
    found = reader.db.execute(
        "SELECT number FROM entries WHERE number < ? AND (prelude != '' OR instr(input, char(10))) "
        "ORDER BY number DESC LIMIT 1",
        (number,),
    ).fetchone()
    return (found and codes_set_by(next(reader.entries(found[0], found[0] + 1)))) or {}


def codes_set_by(entry: Entry) -> Mapping[str, str]:
    """Empty unless the entry holds settings."""
    codes: dict[str, str] = {}
    for line in (entry.input if b"\n" in entry.input else entry.prelude).split(b"\n"):
        if line.startswith(CODES_LINE):
            codes |= json.decode(line.removeprefix(CODES_LINE))
        elif line.startswith(CODES_SETTING):
            name = line.removeprefix(CODES_SETTING).decode()
            codes = load_codes(name) if name in NAMED else {}
    return codes


def card_of(told: Input | None, codes: Mapping[str, str]) -> str | None:
    card = face_of(told.payload, codes) if isinstance(told, Scan) else None
    return card if card in DECK else None


def is_face_down(told: Input | None) -> bool:
    """Also a second read of a burned card, or one that was turned away, would give it away."""
    if isinstance(told, Report):
        return told.kind == "burn"  # an electronic shoe may report one at any moment
    return isinstance(told, Scan) and told.position == "burn"
