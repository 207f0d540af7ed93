"""The settings that the table goes by, as plain data. Durations are in milliseconds."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from table_controller.game.drawing import ScanOrder

# An export names the edition of the rules that it was played by, and replays by those. Editions
# differ in what they refuse or hold for. An export that names none is of edition 1.
EDITION = 3


class BetRules(Struct, frozen=True):
    pays: dict[str, Decimal]
    min: Decimal | None
    max: Decimal | None


class GameRules(Struct, frozen=True):
    """Fixed for the length of a shoe."""

    decks: int
    scan_order: ScanOrder
    burn: Literal["none", "first-card", "scanned"]
    after_cut: Literal["finish-hand", "one-more"]
    new_shoe: Literal["command", "auto"]
    pairs_until: int
    bonus_until: int
    bets: dict[str, BetRules]  # those offered
    both_sides: bool


class Reader(Struct, frozen=True):
    driver: str
    in_shoe: bool
    camera: bool


class Rules(Struct, frozen=True):
    table_name: str
    game: GameRules
    open: Literal["auto", "dealer", "first-card"]
    betting_ms: int
    last_bets_ms: int
    result_ms: int
    card_timeout_ms: int
    seal: bool
    confirm: Literal["call", "always", "irregular", "doubtful", "never"]
    need_broker: bool
    repeat_ms: int
    read_attempts: int
    unique_codes: bool
    change_ms: int
    idle_ms: int
    confirm_after_outage: bool = False
    edition: int = 1
    readers: dict[str, Reader] = {}  # by device name
    witnesses: tuple[str, ...] = ()
    witness_ms: int = 2000
    witness_holds: bool = True
    sets: tuple[str, ...] = ()
