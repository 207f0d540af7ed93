import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers.camera import libraries
from drivers.camera.libraries import Barcode
from drivers.camera.reader import Reader, missing_libraries
from drivers.camera.symbologies import SAMPLES, patterns
from drivers.device import SetupError
from simulators.camera import optics
from simulators.camera.artwork import face, modules
from simulators.camera.frames import FAULTS, PRINTED, drawn, render
from table_controller.codes.tables import NAMED
from table_controller.table.commands.vocabulary import BARCODES
from tests.support.camera import photograph, reader

BEYOND_THE_LIBRARIES = {"defocus": 1.4, "angle": 40}


@pytest.mark.parametrize("fault", FAULTS)
def test_reads_cards_with_a_realistic_fault(fault):
    for index in range(3):
        frame = render(fault, "realistic", 7, index)
        assert reader().read(frame.image).payload == frame.expected


@pytest.mark.parametrize("level", ["hard", "mixed", "odd"])
def test_reads_most_difficult_frames_and_misreads_none(level):
    frames = [render("card", level, 7, index) for index in range(20)]
    reads = [(reader().read(frame.image).payload, frame.expected) for frame in frames]
    assert all(read in (expected, None) for read, expected in reads)
    assert sum(read == expected for read, expected in reads) >= 17


@pytest.mark.parametrize("kind", ["foreign", "defective"])
def test_a_foreign_or_defective_code_is_seen_and_is_never_a_card(kind):
    for index in range(15):
        sight = reader().read(render(kind, "hard", 7, index).image)
        assert sight.payload not in PRINTED
        assert sight.outline is not None


@pytest.mark.parametrize(
    "frame",
    [
        ("hard", 1001, 45289),
        ("mixed", 1001, 61194),
        ("mixed", 1001, 82593),
        ("odd", 1001, 83397),
        ("hard", 1002, 4086),
    ],
)
def test_damage_that_a_scratch_or_a_finger_hides_in_a_few_rows_is_no_read(frame):
    assert reader().read(render("defective", *frame).image).payload is None


def test_scratches_in_a_few_rows_do_not_turn_an_itf_code_into_another():
    rng = np.random.default_rng([6, 694])
    rng.integers(100), rng.integers(4)  # the draws that led to this frame
    ranges = FAULTS["wear"][rng.integers(2)]
    faults = drawn(rng, ranges)
    frame = optics.photograph(face(rng, "AS", modules("100171", "itf"), faults), rng, faults)
    table = tuple(str(code) for code in range(100100, 100152))
    assert reader(table, "itf").read(frame).payload not in table


@pytest.mark.parametrize("payload", ["S1", "SB", "TK", "Sk", "SKK", "CUP"])
def test_a_blurred_code_one_character_from_a_card_is_no_read(payload):
    assert reader().read(photograph(payload, **BEYOND_THE_LIBRARIES)).payload is None


@pytest.mark.parametrize("kind", ["felt", "face", "back"])
@pytest.mark.parametrize("level", ["realistic", "hard"])
def test_felt_faces_and_backs_show_no_barcode(kind, level):
    for index in range(3):
        assert reader().read(render(kind, level, 7, index).image).outline is None


def test_our_decoder_reads_what_the_libraries_miss_unless_it_is_turned_off():
    frame = photograph("SK", **BEYOND_THE_LIBRARIES)
    sight, without = reader().read(frame), reader(own_decoder=False).read(frame)
    assert (sight.payload, sight.by_library) == ("SK", False)
    assert without.payload is None
    assert without.outline is not None


@pytest.mark.parametrize(
    ("table", "symbology"),
    [
        ("numbered", "code128"),
        ("suit-letter", "code39"),
        ("suit-digit", "itf"),
        ("numbered", "itf"),
    ],
)
def test_reads_other_code_tables_and_symbologies(table, symbology):
    *codes, stranger = NAMED[table].values()
    ours = reader(tuple(codes), symbology)
    for faults in ({}, {"defocus": 1.0, "angle": 40}):
        assert ours.read(photograph(codes[17], symbology, **faults)).payload == codes[17]
        assert ours.read(photograph(stranger, symbology, **faults)).payload not in codes


def test_another_symbology_is_not_read():
    assert reader().read(photograph("SK", "code39")).payload is None


def test_reads_a_long_command_that_is_turned():
    frame = photograph("CMD-SHOE-NEW-CARDS", module_px=1.6, angle=20, tilt=6)
    assert reader((*PRINTED, *BARCODES)).read(frame).payload == "CMD-SHOE-NEW-CARDS"


@pytest.mark.parametrize("symbology", ["code128", "code39"])
def test_knows_how_every_named_code_is_printed(symbology):
    for payload in {code for table in NAMED.values() for code in table.values()} | {*BARCODES}:
        printed = np.repeat(modules(payload, symbology), SAMPLES)
        assert any(np.array_equal(each.ink, printed) for each in patterns([payload], symbology))


def test_two_cards_in_view_conflict():
    sight = reader().read(np.vstack([photograph("SK"), photograph("H2")]))
    assert (sight.payload, sight.conflict) == (None, ("H2", "SK"))


def misreading(monkeypatch, payload):
    """A reader whose zxing-cpp says `payload` whatever it sees."""
    outline = np.array([[250, 230], [390, 230], [390, 250], [250, 250]], np.float32)
    monkeypatch.setattr(libraries, "zxing", lambda _: lambda frame: [Barcode(payload, outline)])
    return Reader(PRINTED)


def test_a_library_that_misreads_one_card_as_another_is_caught(monkeypatch):
    sight = misreading(monkeypatch, "SQ").read(photograph("SK", **BEYOND_THE_LIBRARIES))
    assert (sight.payload, sight.conflict) == (None, ("SK", "SQ"))


def test_a_library_that_misreads_a_foreign_code_as_a_card_is_caught(monkeypatch):
    sight = misreading(monkeypatch, "SQ").read(photograph("SO", **BEYOND_THE_LIBRARIES))
    assert sight.payload is None


def test_works_without_libzbar_and_says_what_to_install(monkeypatch):
    assert missing_libraries() == []
    monkeypatch.setitem(sys.modules, "pyzbar", None)
    assert Reader(PRINTED).read(photograph("D7")).payload == "D7"
    (advice,) = missing_libraries()
    assert "libzbar is missing" in advice


def test_refuses_to_start_with_no_decoder_at_all(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyzbar", None)
    monkeypatch.setitem(sys.modules, "zxingcpp", None)
    with pytest.raises(SetupError, match="own_decoder is off"):
        Reader(PRINTED, own_decoder=False)


@pytest.mark.filterwarnings("error")
@settings(max_examples=60)
@given(
    st.integers(1, 200), st.integers(1, 300), st.integers(1, 6), st.integers(1, 60), st.integers(0)
)
def test_random_stripes_of_any_size_are_no_card(height, width, bar, length, seed):
    blocks = np.random.default_rng(seed).integers(0, 2, (height // length + 1, width // bar + 1))
    frame = np.kron(blocks * 255, np.ones((length, bar))).astype(np.uint8)[:height, :width]
    assert reader().read(frame).payload not in PRINTED
