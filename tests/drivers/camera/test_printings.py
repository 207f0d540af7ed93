"""A code is read whatever valid way it was printed."""

import sys
from functools import cache

import numpy as np
import pytest

from drivers.camera import libraries
from drivers.camera.libraries import Barcode
from drivers.camera.locating import is_blank
from drivers.camera.reader import Reader
from tests.drivers.camera.labels import (
    FNC1,
    SHIFT,
    START_A,
    START_B,
    START_C,
    TO_A,
    TO_B,
    TO_C,
    in_code39,
    in_code128,
    in_itf,
    label,
)
from tests.support.camera import photograph, reader

TABLE = ("7S", "7H", "8S", "S10", "H10", "7HO", "123456", "123457", "12345670", "0412")
PLAIN = {
    "code39": ("7S", in_code39("7S")),
    "itf": ("123456", in_itf("123456")),
    "code128": ("7S", in_code128(START_B, *"7S")),
}
PRINTINGS = {
    **{
        f"code39, ratio {ratio}, gap {gap}": ("code39", "7S", in_code39("7S", ratio, gap), {})
        for ratio in (2, 2.25, 2.75, 3)
        for gap in (1, 1.7, 2.5, 3)
    },
    **{
        f"itf, ratio {ratio}": ("itf", "123456", in_itf("123456", ratio), {})
        for ratio in (2, 2.25, 2.5, 2.75, 3)
    },
    "code39, check character": ("code39", "7HO", in_code39("7HO"), {}),
    "itf, check digit": ("itf", "12345670", in_itf("12345670"), {}),
    **{
        f"code128, {name}": ("code128", "S10", in_code128(*symbols), {})
        for name, symbols in {
            "set A": (START_A, *"S10"),
            "A, then C": (START_A, "S", TO_C, 10),
            "A, then B": (START_A, "S", TO_B, *"10"),
            "B, then A": (START_B, *"S1", TO_A, "0"),
            "C, left at once": (START_C, TO_B, *"S10"),
            "a shift": (START_B, "S", SHIFT, *"10"),
            "GS1": (START_B, FNC1, *"S10"),
        }.items()
    },
    **{
        f"{symbology}, {name}": (symbology, *PLAIN[symbology], style)
        for symbology in PLAIN
        for name, style in {
            "bearer bars": {"bearers": "bars", "quiet": 10},
            "bearer box": {"bearers": "box", "quiet": 10},
            "least quiet zone": {"quiet": 10},
            "mirrored": {"mirrored": True},
        }.items()
    },
}


@cache
def reader_without_libzbar(symbology):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "pyzbar", None)
        return Reader(TABLE, symbology)


@pytest.mark.parametrize("name", PRINTINGS)
def test_reads_a_printing_with_both_libraries_and_with_one(name):
    symbology, payload, widths, style = PRINTINGS[name]
    frame = label(widths, **style)
    assert reader(TABLE, symbology).read(frame).payload == payload
    assert reader_without_libzbar(symbology).read(frame).payload == payload


@pytest.mark.parametrize("symbology", PLAIN)
def test_reads_light_bars_on_a_dark_ground(symbology):
    payload, widths = PLAIN[symbology]
    assert reader(TABLE, symbology).read(label(widths, inverted=True)).payload == payload


def test_reads_a_printing_that_our_decoder_does_not_know():
    widths = in_code128(START_C, TO_A, "S", TO_B, "1", SHIFT, "0")
    assert reader(TABLE).read(label(widths)).payload == "S10"


@pytest.mark.parametrize("bearers", ["", "bars", "box"])
def test_reads_an_itf_code_that_is_too_short_for_pyzbar(bearers):
    frame = label(in_itf("0412", 2.25), bearers=bearers)
    assert reader(TABLE, "itf").read(frame).payload == "0412"


def test_a_check_character_is_part_of_the_code():
    assert reader(("7H",), "code39").read(label(in_code39("7HO"))).payload == "7HO"


def test_reads_a_faint_barcode_in_a_frame_that_looks_blank():
    widths = PLAIN["code128"][1]
    bars = np.repeat(np.arange(len(widths)) % 2 == 0, widths)
    mottle = np.random.default_rng(0).integers(195, 207, (60, 80), np.uint8)
    frame = mottle.repeat(8, axis=0).repeat(8, axis=1)
    frame[237:243, 300 : 300 + 2 * len(bars)] -= 40 * bars.repeat(2).astype(np.uint8)
    assert is_blank(frame)
    assert reader(TABLE).read(frame).payload == "7S"


def test_pyzbar_is_shown_the_whole_frame_if_zxing_outlines_too_little(monkeypatch):
    corner = np.array([[0, 0], [40, 0], [40, 9], [0, 9]], np.float32)
    monkeypatch.setattr(libraries, "zxing", lambda _: lambda frame: [Barcode("S10", corner)])
    widths = in_code128(START_C, TO_A, "S", TO_B, "1", SHIFT, "0")
    assert Reader(TABLE).read(label(widths)).payload == "S10"


@pytest.mark.parametrize(("stray", "read"), [("7%", "7S"), ("7H", None)])
def test_a_stray_read_spoils_an_agreed_one_only_if_it_is_a_card(monkeypatch, stray, read):
    zxing = libraries.zxing("code128")

    def also_misreading(frame):
        (found,) = zxing(frame)
        return [found._replace(payload=stray), found]

    monkeypatch.setattr(libraries, "zxing", lambda _: also_misreading)
    assert Reader(TABLE).read(photograph("7S")).payload == read


@pytest.mark.parametrize("gap", [1, 2, 3])
def test_a_lone_misread_of_a_wide_gapped_code_is_not_believed(monkeypatch, gap):
    zxing = libraries.zxing("code39")

    def misreading(frame):
        return [found._replace(payload="7S") for found in zxing(frame)]

    monkeypatch.setattr(libraries, "zxing", lambda _: misreading)
    monkeypatch.setitem(sys.modules, "pyzbar", None)
    assert Reader(TABLE, "code39").read(label(in_code39("7T", gap=gap))).payload is None
