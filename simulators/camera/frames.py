"""Seeded, labelled frames to measure a card reader with.

A frame depends only on its kind, level, seed and index. Lengths are in modules unless named `_px`.
"""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from simulators.camera import artwork
from simulators.camera.artwork import Faults, Pixels, pick
from simulators.camera.optics import photograph

Ranges = dict[str, tuple[float, float]]

PRINTED = (*(suit + rank for rank in "A23456789TJQK" for suit in "SHDC"), "CUT")

GOOD_CAMERA: Ranges = {
    "module_px": (2.0, 3.0),
    "angle": (-4, 4),
    "ink_spread": (-0.08, 0.08),
    "contrast": (0.85, 1.0),
    "noise": (1.5, 3.0),  # sigma, in grey levels
    "gamma": (1.6, 2.4),
}
# Each fault's realistic ranges, then its hard ones.
FAULTS: dict[str, tuple[Ranges, Ranges]] = {
    "clean": ({}, {"module_px": (1.6, 2.0), "angle": (-12, 12)}),
    "rotation": ({"angle": (0, 360)}, {"angle": (0, 360), "module_px": (1.6, 2.0)}),
    "perspective": ({"tilt": (10, 30)}, {"tilt": (30, 55)}),  # degrees off axis
    "defocus": ({"defocus": (0.5, 1.1)}, {"defocus": (1.1, 2.0)}),  # the disc's radius
    "motion": ({"motion": (0.8, 2.0)}, {"motion": (2.0, 4.0)}),  # the smear's length
    "lowres": ({"module_px": (1.3, 1.6)}, {"module_px": (1.0, 1.3)}),
    "noise": (
        {"contrast": (0.3, 0.5), "noise": (5, 10)},
        {"contrast": (0.12, 0.25), "noise": (10, 18)},
    ),
    "glare": ({"glare": (0.4, 0.9)}, {"glare": (0.9, 2.0)}),  # 1 is the sensor's full scale
    "finger": ({"finger": (0.2, 0.5)}, {"finger": (0.5, 0.85)}),  # share of the bars' height
    "wear": (
        {"scratches": (3, 8), "fade": (0.1, 0.3)},
        {"scratches": (12, 30), "fade": (0.4, 0.7), "ink_spread": (-0.25, 0.25)},
    ),
}
# Shapes that the decoder has no template for.
ODD_BLURS: tuple[Ranges, ...] = (
    {"haze": (0.6, 1.3)},
    {"ring": (0.6, 1.3)},
    {"comet": (1.2, 2.6)},
    {"ghost": (0.8, 1.8)},
)
ODD_LENSES: tuple[Ranges, ...] = (
    {"barrel": (0.1, 0.35)},
    {"barrel": (-0.25, -0.1)},
    {"bend": (0.5, 1.5)},
    {"barrel": (0.05, 0.2), "sharpen": (0.5, 1.5)},
)
NEGATIVES = ("felt", "face", "back", "foreign", "defective")


class Frame(NamedTuple):
    image: Pixels
    expected: str | None  # None: there is no sound card
    printed: str | None  # also for foreign and defective codes


def render(kind: str, level: str, seed: int, index: int) -> Frame:
    """`kind` is one of FAULTS, one of NEGATIVES, or "card": a good card with any fault.

    `level` is "realistic" or "hard" (one fault), "mixed" (two or three at once, one of them
    hard half of the time) or "odd" (an odd blur, an odd lens and a realistic fault).
    """
    rng = np.random.default_rng([seed, zlib.crc32(f"{kind} {level}".encode()), index])
    faults = drawn(rng, _ranges(rng, kind, level))
    label, subtle = pick(rng, PRINTED), level != "realistic"
    printed = card = None
    if kind == "back":
        card = artwork.back(rng, faults, like_a_barcode=subtle)
    elif kind == "face":
        card = artwork.face(rng, label, None, faults)
    elif kind != "felt":
        printed = _foreign(rng, near_a_card=subtle) if kind == "foreign" else label
        bits = artwork.modules(printed)
        if kind == "defective":
            bits = artwork.destroyed(bits, rng, *((4, 10) if subtle else (15, 35)))
        card = artwork.face(rng, label, bits, faults)
    return Frame(photograph(card, rng, faults), None if kind in NEGATIVES else printed, printed)


def drawn(rng: Generator, ranges: Ranges) -> Faults:
    return {name: rng.uniform(*span) for name, span in (GOOD_CAMERA | ranges).items()}


def _ranges(rng: Generator, kind: str, level: str) -> Ranges:
    if level in ("realistic", "hard"):
        return FAULTS[kind if kind in FAULTS else pick(rng, list(FAULTS))][level == "hard"]
    if level == "odd":
        fault = pick(rng, [name for name in FAULTS if name not in ("defocus", "motion")])
        return FAULTS[fault][0] | pick(rng, ODD_BLURS) | pick(rng, ODD_LENSES)
    first, *others = rng.choice(list(FAULTS)[1:], rng.integers(2, 4), replace=False)
    ranges = dict(FAULTS[first][rng.integers(2)])
    for other in others:
        ranges = FAULTS[other][0] | ranges
    return ranges


def _foreign(rng: Generator, *, near_a_card: bool) -> str:
    """Any short text, or a card's with one character changed or added."""
    alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789abcdhs-"
    while True:
        if near_a_card:
            text = list(pick(rng, PRINTED))
            at = rng.integers(len(text) + 1)
            text[at : at + 1] = pick(rng, alphabet)
        else:
            text = [pick(rng, alphabet) for _ in range(rng.integers(2, 6))]
        payload = "".join(text)
        spelling = payload.upper().replace("10", "T")
        meant = spelling in (*PRINTED, "NR") or spelling[::-1] in PRINTED
        # Skip a leading 99, as the frames behind the published figures did.
        if not meant and not payload.startswith("99"):
            return payload
