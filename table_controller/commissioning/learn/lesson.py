"""Learns a deck's codes one card at a time, and notices slips. It has no I/O."""

from collections import Counter

from table_controller.codes.files import why_no_card_code
from table_controller.codes.tables import NAMED, PrintedCodes, load_codes
from table_controller.contract.payloads import face_of
from table_controller.game.cards import CUT, RANKS, SUITS

DECK_ORDER = tuple(rank + suit for suit in SUITS for rank in RANKS)
CARDS_TO_SUSPECT = 3
# Makers' tables may agree on spades and differ elsewhere, so each other suit is checked too.
PROBES = ("KH", "TD", "7C")


class Lesson:
    def __init__(self) -> None:
        self.codes: dict[str, str] = {}  # card -> code, in the order they were learnt
        self._tables = {name: load_codes(name) for name in NAMED}
        self._no_cut_code = False
        self._contested: str | None = None  # the code just refused because another card has it
        self._doubted: dict[str, str] = {}  # a card asked for again, and its code the first time

    @property
    def wanted(self) -> str | None:
        """The card to scan next, or None when the table is complete."""
        if self.known_table:
            return None
        order = (*PROBES, *DECK_ORDER) if self._suspected() else DECK_ORDER
        missing = [card for card in (*self._doubted, *order) if card not in self.codes]
        if missing:
            return missing[0]
        return None if CUT in self.codes or self._no_cut_code else CUT

    @property
    def known_table(self) -> str | None:
        name = self._suspected()
        asked = (*PROBES, *self._doubted)
        if name is None or any(card not in self.codes for card in asked):
            return None
        return None if self._misfits(name) else name

    def printed(self) -> PrintedCodes:
        name = self.known_table
        codes = (
            self._standard_as_spelt() if name == "standard" else NAMED.get(name or "", self.codes)
        )
        return {card: [codes[card]] for card in (*DECK_ORDER, CUT) if card in codes}

    def scanned(self, code: str) -> str:
        """Takes the code as that of the wanted card, or says why not."""
        card, contested, self._contested = self.wanted, self._contested, None
        assert card is not None
        if problem := why_no_card_code(code):
            return f"That is no card: {problem}."
        owner = next((other for other, own in self.codes.items() if own == code), None)
        if owner and card == CUT:
            return self.skip()
        if owner and code != contested:
            self._contested = code
            return f"That was scanned as {owner}. If it is really {card}, scan it once more."
        if owner:
            del self.codes[owner]
        self.codes[card] = code
        if owner:
            return f"So {owner} was a slip, and is asked for again."
        return self._doubt(self._odd_ones())

    def undo(self) -> str:
        self._contested = None
        return f"Took back {self.codes.popitem()[0]}." if self.codes else "Nothing to take back."

    def skip(self) -> str:
        if self.wanted != CUT:
            return "Only the cutting card can be skipped: a table needs all 52 cards."
        self._no_cut_code = True
        return "The cutting card has no code, so the dealer says `cut` when it comes out."

    def _standard_as_spelt(self) -> dict[str, str]:
        """The standard table, in the spelling that the scanned cards use, such as KH or HK."""
        step = 1 if self.codes["KH"].upper() == "KH" else -1
        ten = "10" if "10" in self.codes["TD"] else "T"
        return {card: card[::step].replace("T", ten) for card in DECK_ORDER} | {CUT: CUT}

    def _suspected(self) -> str | None:
        """The known table that several cards agree with, and none has contradicted twice."""
        for name in self._tables:
            misfits = self._misfits(name)
            disproved = any(card in self._doubted for card in misfits)
            if len(self.codes) - len(misfits) >= CARDS_TO_SUSPECT and not disproved:
                return name
        return None

    def _misfits(self, name: str) -> list[str]:
        table = self._tables[name]
        return [card for card, code in self.codes.items() if face_of(code, table) != card]

    def _odd_ones(self) -> list[str]:
        if name := self._suspected():
            return self._misfits(name)
        if any(card not in self.codes for card in DECK_ORDER) or CUT in self.codes:
            return []
        return self._of_odd_length() or self._out_of_step()

    def _of_odd_length(self) -> list[str]:
        lengths = Counter(map(len, self.codes.values()))
        return [card for card, code in self.codes.items() if lengths[len(code)] <= 2]

    def _out_of_step(self) -> list[str]:
        """Cards that seem swapped: sorted by code, every suit should have the same rank order."""
        orders = {
            suit: tuple(sorted(RANKS, key=lambda rank: _by_number(self.codes[rank + suit])))
            for suit in SUITS
        }
        ((usual, suits),) = Counter(orders.values()).most_common(1)
        return [
            rank + suit
            for suit, order in orders.items()
            for rank, usual_rank in zip(order, usual, strict=True)
            if suits > 1 and rank != usual_rank
        ]

    def _doubt(self, cards: list[str]) -> str:
        """Asks for these cards again, once each. If one scans the same twice, it is accepted."""
        fresh = [card for card in cards if card not in self._doubted]
        for card in fresh:
            self._doubted[card] = self.codes.pop(card)
        return f"To be sure, once more: {' '.join(fresh)}." if fresh else ""


def _by_number(code: str) -> tuple[int, str]:
    return len(code), code
