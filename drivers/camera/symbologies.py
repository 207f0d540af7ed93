"""What a payload's barcode looks like, and what else could stand in each symbol's place.

Ink is sampled `SAMPLES` times for each module, the width of the narrowest bar.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from barcode.charsets import code39, code128, itf

from drivers.camera.arrays import Array

SAMPLES = 2
WIDE_RATIOS = (2.0, 2.5, 3.0)  # Code 39 and ITF leave a wide bar's width to the printer
_TO_C, _TO_B, _START_A, _START_B, _START_C = 99, 100, 103, 104, 105


@dataclass(frozen=True, eq=False)
class Symbol:
    """One place in a barcode: the row `value` of all that could be printed there."""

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


def patterns(payloads: Iterable[str], symbology: str) -> list[Pattern]:
    """Each usual way to print each payload. One that the symbology cannot hold has none."""
    printings = {"code128": _code128, "code39": _code39, "itf": _itf}[symbology]
    return [
        Pattern(payload, tuple(symbols), checked=symbology == "code128")
        for payload in dict.fromkeys(payloads)
        for symbols in printings(payload)
    ]


def _code128(payload: str) -> Iterator[list[Symbol]]:
    if not re.fullmatch(r"[ -~]+", payload):
        return
    alphabet, stop = _from_modules(tuple(code128.CODES)), _from_modules((code128.STOP + "11",))
    for values in _code128_values(payload):
        check = (values[0] + sum(place * value for place, value in enumerate(values))) % 103
        yield [*(Symbol(alphabet, value) for value in [*values, check]), Symbol(stop)]


def _code128_values(payload: str) -> Iterator[list[int]]:
    """All in code set B or A, or with the digits at either end packed in pairs in set C."""

    def text(part: str) -> list[int]:
        return [ord(character) - 32 for character in part]

    def pairs(part: str) -> list[int]:
        return [int(pair) for pair in re.findall("..", part)]

    yield [_START_B, *text(payload)]
    if max(payload) <= "_":
        yield [_START_A, *text(payload)]
    if leading := re.fullmatch(r"((?:\d\d)+)(.*)", payload):
        yield [_START_C, *pairs(leading[1]), *([_TO_B, *text(leading[2])] if leading[2] else [])]
    if (trailing := re.fullmatch(r"(.*?)((?:\d\d)+)", payload)) and trailing[1]:
        yield [_START_B, *text(trailing[1]), _TO_C, *pairs(trailing[2])]


def _code39(payload: str) -> Iterator[list[Symbol]]:
    characters = list(code39.MAP)
    if not payload or not set(payload) <= set(characters):
        return

    def elements(bits: str) -> str:
        return "".join("W" if len(run) > 1 else "N" for run in re.findall("1+|0+", bits))

    letters, edge = [elements(bits) for _, bits in code39.MAP.values()], elements(code39.EDGE)
    for ratio in WIDE_RATIOS:
        alphabet = _from_elements(tuple(letter + "N" for letter in [*letters, edge]), ratio)
        values = [len(letters), *map(characters.index, payload)]
        yield [*(Symbol(alphabet, v) for v in values), Symbol(_from_elements((edge,), ratio))]


def _itf(payload: str) -> Iterator[list[Symbol]]:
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
        yield [start, *(Symbol(alphabet, int(pair)) for pair in re.findall("..", digits)), stop]


@cache
def _from_modules(symbols: tuple[str, ...]) -> Array:
    bits = np.array([[bit == "1" for bit in symbol] for symbol in symbols], np.float32)
    return np.repeat(bits, SAMPLES, axis=1)


@cache
def _from_elements(symbols: tuple[str, ...], ratio: float) -> Array:
    """Symbols spelt as narrow and wide elements, which alternate from a bar."""
    widths = {"N": SAMPLES, "W": round(SAMPLES * ratio)}
    rows = [np.repeat(1 - np.arange(len(s)) % 2, [widths[e] for e in s]) for s in symbols]
    return np.array(rows, np.float32)
