"""Counts scans against the cards that a set should hold. It has no I/O."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from table_controller.contract.inputs import Configure, Scan
from table_controller.contract.payloads import face_of, says_no_read
from table_controller.game.cards import CUT, DECK, with_symbol
from table_controller.table.commands.vocabulary import parse_barcode

SLOW_MS = 3000
SLOW_TIMES_USUAL = 4
MOST_FOREIGN = 1000


class CardCount:
    def __init__(self, setup: Configure) -> None:
        self.setup = setup
        self.faces: Counter[str] = Counter()
        self._codes: Counter[str] = Counter()
        self._foreign: Counter[str] = Counter()
        self._reads: list[tuple[str, int, int | None]] = []  # card, failed reads, wait in ms
        self._failures = self._repeats = 0
        self._last: tuple[str, int] | None = None
        self._card_at: int | None = None

    @property
    def wanted(self) -> int:
        return self.setup.rules.game.decks * len(DECK)

    def add(self, scan: Scan, now_ms: int | None) -> str | None:
        """Counts a scan. Returns feedback for the operator, or None for a cut or command."""
        payload, rules = scan.payload, self.setup.rules
        face = face_of(payload, self.setup.codes)
        if face == CUT or (face is None and parse_barcode(payload)):
            return None
        if face is None and says_no_read(payload):
            self._failures += 1
            return "not read: try that card again"
        if self._is_repeat(scan, now_ms):
            self._repeats += 1
            return f"{payload} again at once: not counted"
        if face is None:
            if len(self._foreign) < MOST_FOREIGN:
                self._foreign[payload] += 1
            return f"{payload!r} is not in the code table: set it aside"
        waited = None if now_ms is None or self._card_at is None else now_ms - self._card_at
        self._reads.append((face, self._failures, waited))
        self._failures, self._card_at = 0, now_ms
        code = payload if payload in self.setup.codes else payload.upper()
        self._codes[code] += 1
        if rules.unique_codes and self._codes[code] > 1:
            return f"{with_symbol(face)} has the code of an earlier card: set it aside"
        self.faces[face] += 1
        return with_symbol(face) + " is one too many" * (self.faces[face] > rules.game.decks)

    def faults(self) -> Iterator[str]:
        """Yields the faults that make the set unfit for play."""
        decks = self.setup.rules.game.decks
        for card in DECK:
            if surplus := self.faces[card] - decks:
                what = "too many" if surplus > 0 else "missing"
                yield f"{_named(card)}: {abs(surplus)} {what} ({self.faces[card]} of {decks})"
        for code, count in self._codes.items() if self.setup.rules.unique_codes else ():
            if count > 1:
                yield f"{_named(self.setup.codes[code])}: its code {code} came {count} times"
        for code, count in self._foreign.items():
            yield f"{code!r}: foreign, not in the code table" + f" ({count} times)" * (count > 1)

    def remarks(self) -> Iterator[str]:
        waits = [waited for _, _, waited in self._reads if waited is not None]
        slow_ms = max(SLOW_MS, SLOW_TIMES_USUAL * median(waits or [0]))
        for number, (card, failures, waited) in enumerate(self._reads, 1):
            if failures:
                yield f"{_named(card)}, scan {number}: slow to read, after {failures} failed"
            elif waited and waited > slow_ms:
                yield f"{_named(card)}, scan {number}: slow to read, after {waited // 1000} s"
        if self._failures:
            yield f"The last {self._failures} reads failed."
        if self._repeats:
            yield f"Repeats within scans.repeat_ms, which were not counted: {self._repeats}."

    def _is_repeat(self, scan: Scan, now_ms: int | None) -> bool:
        last, self._last = self._last, None if now_ms is None else (scan.payload, now_ms)
        if last is None or now_ms is None or scan.once or scan.anew:
            return False
        return last[0] == scan.payload and now_ms - last[1] < self.setup.rules.repeat_ms


def _named(card: str) -> str:
    return f"{card} ({with_symbol(card)})"
