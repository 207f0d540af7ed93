"""Says which card a journal's scan was, who read it, and whether that card went face down."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec import json

from table_controller.codes.tables import NAMED, load_codes
from table_controller.contract.inputs import Felt, Input, Notice, Report, Scan
from table_controller.contract.payloads import face_of
from table_controller.game.cards import DECK
from table_controller.journal.entries import Entry
from table_controller.journal.reader import Reader
from table_controller.settings.loading import DEFAULT_DEVICE
from table_controller.table.devices.witnesses import UNNAMED_SHOE

CODES_SETTING = b"!set cards.codes="
CODES_LINE = b"@codes "
NO_BURN = b"!set game.burn=none"
WITNESS_SETTING = re.compile(rb"^!set devices\.(.+)\.role=witness$", re.MULTILINE)


class Setup(NamedTuple):
    """The settings that are needed to interpret an input."""

    codes: Mapping[str, str] = {}
    witnesses: tuple[str, ...] = ()
    burns: bool = False


def with_setups(reader: Reader, start: int, stop: int) -> Iterator[tuple[Entry, Setup]]:
    """Each entry with the settings then in force. A shoe's first row holds them in full."""
    found = reader.db.execute(
        "SELECT number FROM entries WHERE number < ? AND (prelude != '' OR instr(input, char(10))) "
        "ORDER BY number DESC LIMIT 1",
        (start,),
    ).fetchone()
    setup = (found and _set_by(next(reader.entries(found[0], found[0] + 1)))) or Setup()
    for entry in reader.entries(start, stop):
        setup = _set_by(entry) or setup
        yield entry, setup


def card_of(told: Input | None, setup: Setup) -> str | None:
    card = told.card if isinstance(told, Report) and witness_of(told, setup) else None
    if isinstance(told, Scan):
        # A shoe's own reader names its cards, whatever the code table is.
        card = face_of(told.payload, setup.codes) or (witness_of(told, setup) and told.payload)
    return card if card in DECK else None


def witness_of(told: Input | None, setup: Setup) -> str | None:
    """The witness that sent this input, if it could reveal a card. Even line noise could."""
    match told:
        case Report(card=str()):
            device: str | None = told.device or UNNAMED_SHOE
        case Scan():
            device = told.device or DEFAULT_DEVICE  # a log leaves that name out
        case Felt() | Notice():
            device = told.device
        case _:
            return None
    return device if device in setup.witnesses else None


def is_face_down(told: Input | None) -> bool:
    """Whether this reads a face-down burned card. Repeated and rejected reads count too."""
    if isinstance(told, Report):
        return told.kind == "burn"  # an electronic shoe may report one at any moment
    return isinstance(told, Scan) and told.position == "burn"


def _set_by(entry: Entry) -> Setup | None:
    if not (text := entry.input if b"\n" in entry.input else entry.prelude):
        return None
    lines = text.split(b"\n")
    witnesses = tuple(name.decode() for name in WITNESS_SETTING.findall(text))
    return Setup(_codes_in(lines), witnesses, NO_BURN not in lines)


def _codes_in(lines: Iterable[bytes]) -> Mapping[str, str]:
    codes: dict[str, str] = {}
    for line in lines:
        if line.startswith(CODES_LINE):
            codes |= json.decode(line.removeprefix(CODES_LINE))
        elif line.startswith(CODES_SETTING):
            name = line.removeprefix(CODES_SETTING).decode()
            codes = dict(load_codes(name)) if name in NAMED else {}
    return codes
