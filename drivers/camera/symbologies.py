"""Builds a payload's barcode patterns, with the alternatives for each symbol.

Ink is sampled `SAMPLES` times for each module, the width of the narrowest bar.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import permutations, product

import numpy as np
from barcode.charsets import code39, code128, itf

from drivers.camera.arrays import Array

SAMPLES = 2
WIDE_RATIOS = (2.0, 2.5, 3.0)  # Code 39 and ITF leave a wide bar's width to the printer
WIDE_GAPS = (1.5, 2.0, 3.0, 4.0, 5.0)  # Code 39 does the same with the gap between characters
_START, _SWITCH = {"A": 103, "B": 104, "C": 105}, {"A": 101, "B": 100, "C": 99}
_SHIFT, _FNC1 = 98, 102


@dataclass(frozen=True, eq=False)
class Symbol:
    """One symbol of a barcode: row `value` of `alphabet`, the symbols possible there."""

    alphabet: Array
    value: int = 0


@dataclass(frozen=True, eq=False)
class Pattern:
    payload: str
    symbols: tuple[Symbol, ...]
    checked: bool  # a check symbol makes any other valid code differ in two places or more

    @property
    def ink(self) -> Array:
        return np.concatenate([symbol.alphabet[symbol.value] for symbol in self.symbols])


_Printings = Callable[[str], Iterator[Pattern]]


def patterns(payloads: Iterable[str], symbology: str) -> list[Pattern]:
    """Each usual way to print each payload. One that the symbology cannot hold has none."""
    printings: dict[str, _Printings] = {"code128": _code128, "code39": _code39, "itf": _itf}
    return [each for payload in dict.fromkeys(payloads) for each in printings[symbology](payload)]


def unusual_patterns(payload: str, symbology: str) -> list[Pattern]:
    """Further valid ways: wide gaps in Code 39; FNC1, a shift or a change of set in Code 128."""
    if symbology == "code39":
        return [pattern for gap in WIDE_GAPS for pattern in _code39(payload, gap)]
    return list(_code128(payload, usual=False)) if symbology == "code128" else []


def _code128(payload: str, *, usual: bool = True) -> Iterator[Pattern]:
    if not re.fullmatch(r"[ -~]+", payload):
        return
    alphabet, stop = _from_modules(tuple(code128.CODES)), _from_modules((code128.STOP + "11",))
    for values in (_usual_values if usual else _unusual_values)(payload):
        check = (values[0] + sum(place * value for place, value in enumerate(values))) % 103
        symbols = (*(Symbol(alphabet, value) for value in [*values, check]), Symbol(stop))
        yield Pattern(payload, symbols, checked=True)


def _usual_values(payload: str) -> Iterator[list[int]]:
    """All in one code set, or with the digits at either end packed in pairs in set C."""
    for code_set in "BAC":
        yield from _spelt((_START[code_set], code_set, payload))
    if leading := re.fullmatch(r"((?:\d\d)++)(.+)", payload):
        yield from _spelt((_START["C"], "C", leading[1]), (_SWITCH["B"], "B", leading[2]))
    if (trailing := re.fullmatch(r"(.*?)((?:\d\d)+)", payload)) and trailing[1]:
        yield from _spelt((_START["B"], "B", trailing[1]), (_SWITCH["C"], "C", trailing[2]))


def _unusual_values(payload: str) -> Iterator[list[int]]:
    for first in "ABC":
        yield from _spelt((_START[first], first, ""), (_FNC1, first, payload))
    for (first, second), at in product(permutations("ABC", 2), range(len(payload))):
        head = _START[first], first, payload[:at]
        yield from _spelt(head, (_SWITCH[second], second, payload[at:]))
        if "C" not in (first, second):
            shifted = _SHIFT, second, payload[at]
            yield from _spelt(head, shifted, (None, first, payload[at + 1 :]))


def _spelt(*parts: tuple[int | None, str, str]) -> Iterator[list[int]]:
    """Encodes (control symbol, code set, text) parts. Yields nothing if a set lacks a character."""
    values: list[int] = []
    for control, code_set, text in parts:
        if not re.fullmatch({"A": "[ -_]*", "B": ".*", "C": r"(\d\d)*"}[code_set], text):
            return
        values += [] if control is None else [control]
        if code_set == "C":
            values += [int(pair) for pair in re.findall("..", text)]
        else:
            values += [ord(character) - 32 for character in text]
    yield values


def _code39(payload: str, gap: float = 1) -> Iterator[Pattern]:
    characters = list(code39.MAP)
    if not payload or not set(payload) <= set(characters):
        return

    def elements(bits: str) -> str:
        return "".join("W" if len(run) > 1 else "N" for run in re.findall("1+|0+", bits))

    letters, edge = [elements(bits) for _, bits in code39.MAP.values()], elements(code39.EDGE)
    for ratio in WIDE_RATIOS:
        alphabet = _from_elements(tuple(letter + "G" for letter in [*letters, edge]), ratio, gap)
        values = [len(letters), *map(characters.index, payload)]
        symbols = (*(Symbol(alphabet, v) for v in values), Symbol(_from_elements((edge,), ratio)))
        yield Pattern(payload, symbols, checked=False)


def _itf(payload: str) -> Iterator[Pattern]:
    if not re.fullmatch("[0-9]+", payload):
        return
    digits = "0" * (len(payload) % 2) + payload
    woven = tuple(
        "".join(bar + space for bar, space in zip(bars, spaces, strict=True))
        for bars in itf.CODES
        for spaces in itf.CODES
    )
    for ratio in WIDE_RATIOS:
        start, stop = (Symbol(_from_elements((ends,), ratio)) for ends in ("NNNN", "WNN"))
        alphabet = _from_elements(woven, ratio)
        pairs = (Symbol(alphabet, int(pair)) for pair in re.findall("..", digits))
        yield Pattern(payload, (start, *pairs, stop), checked=False)


@cache
def _from_modules(symbols: tuple[str, ...]) -> Array:
    bits = np.array([[bit == "1" for bit in symbol] for symbol in symbols], np.float32)
    return np.repeat(bits, SAMPLES, axis=1)


@cache
def _from_elements(symbols: tuple[str, ...], ratio: float, gap: float = 1) -> Array:
    """Renders N (narrow), W (wide) and G (gap) elements, alternating bar and space."""
    widths = {"N": SAMPLES, "W": round(SAMPLES * ratio), "G": round(SAMPLES * gap)}
    rows = [np.repeat(1 - np.arange(len(s)) % 2, [widths[e] for e in s]) for s in symbols]
    return np.array(rows, np.float32)
