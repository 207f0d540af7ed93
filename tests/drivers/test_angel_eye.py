import copy
from collections import Counter

import pytest

from drivers.readings import Notice, Report
from simulators.devices.registry import encoder
from tests.support.angel_eye import frame, frames_in, joined
from tests.support.parsers import HAND, in_play, outputs_of, parser_for


def read(*reads):
    return in_play(outputs_of(parser_for("angel-eye"), *reads))


def kinds(*reads):
    return [report.kind for report in read(*reads)]


@pytest.fixture(params=["simulated", "captured"])
def stream(request):
    if request.param == "simulated":
        return b"".join(map(encoder("angel-eye"), HAND * 2))
    return (request.getfixturevalue("reference_data") / "angel-eye-capture.bin").read_bytes()


@pytest.mark.parametrize(
    ("message", "report"),
    [
        (("S",), Report("started")),
        (("D", 0x81, 0x80), Report("draw", "player", 1)),
        (("D", 0x93, 0xCA), Report("draw", "banker", 3, "TH")),
        (("I", 0x82, 0xB1), Report("disclose", "player", 2, "AS")),
        (("R", 0x81, 0x9D), Report("reuse", "player", 1, "KD")),
        (("D", 0xC0, 0xA2), Report("burn_shown", card="2C")),
        (("D", 0xD1, 0x9B), Report("burn", position=1)),
        (("D", 0xA0, 0x9B), Report("burn")),
        (("i", 0x81, 0xB7), Report("extra", card="7S")),
        (("G", 0x91), Report("result", winner="player", player_pair=True)),
        (("G", 0xD2), Report("result", winner="banker", banker_pair=True)),
        (("G", 0xA0), Report("result", winner="tie")),
        (("G", 0xF0), Report("forced_end")),
        (("E", 0x82), Report("overdraw", code=2, text="a card too many was drawn")),
        (("E", 0xC7), Report("error", code=7, text="a draw timed out")),
        (("e", 0x82), Report("cleared", code=2)),
    ],
)
def test_three_copies_of_a_frame_are_one_report(message, report):
    assert read(frame(1, *message) * 3) == [report]


def test_the_published_cutting_card_frame():
    assert kinds(bytes.fromhex("05 31 43 03 37 31")) == ["cut"]


@pytest.mark.parametrize(
    "message", [("D", 0x81, 0x9E), ("D", 0x84, 0x91), ("D", 0x81), ("I", 0xF1, 0x91), ("G", 0x80)]
)
def test_a_frame_of_the_hand_that_makes_no_sense_counts_as_lost(message):
    assert kinds(frame(1, *message)) == ["lost_frame"]


def test_an_unknown_frame_is_a_notice_and_leaves_no_gap():
    outputs = outputs_of(parser_for("angel-eye"), frame(1, "P"), frame(2, "V", 49), frame(3, "P"))
    assert [type(output) for output in outputs] == [Report, Notice, Report]


@pytest.mark.parametrize(
    ("numbers", "gaps"), [("8912", 0), ("8901", 0), ("13", 1), ("92", 1), ("901234567891", 1)]
)
def test_a_gap_in_the_numbers_is_a_lost_frame(numbers, gaps):
    assert kinds(*(frame(number, "P") for number in numbers)).count("lost_frame") == gaps


def test_a_restart_is_no_gap():
    assert kinds(frame(5, "P"), frame(0, "S") * 6, frame(1, "P"))[1:] == ["started", "standby"]


def test_a_whole_lap_of_lost_frames_is_noticed_where_it_leaves_a_trace():
    draw = frame(1, "D", 0x81, 0x80) * 3
    assert kinds(draw, draw) == ["draw", "lost_frame", "draw"]
    assert kinds(draw, b"\xff" * 200, frame(2, "P")) == ["draw", "lost_frame", "standby"]


def test_copies_that_differ_but_pass_their_checksums_count_as_a_lost_frame():
    assert "lost_frame" in kinds(frame(1, "D", 0x81, 0x91), frame(1, "D", 0x81, 0x92) * 2)


def test_a_frame_lost_while_unplugged_is_noticed():
    parser = parser_for("angel-eye")
    parser.feed(frame(1, "P"))
    parser.cut_off()
    assert [report.kind for report in parser.feed(frame(3, "P"))] == ["lost_frame", "standby"]


def test_the_capture_has_no_lost_frame(reference_data):
    counts = Counter(kinds((reference_data / "angel-eye-capture.bin").read_bytes()))
    assert (counts["result"], counts["overdraw"], counts["lost_frame"]) == (16, 3, 0)


def test_spoiling_any_byte_of_any_one_copy_changes_nothing(stream):
    frames, parser = frames_in(stream), parser_for("angel-eye")
    for copies, following in zip(frames, [*frames[1:], []], strict=True):
        data = joined([copies, following[:1]])
        expected = in_play(copy.deepcopy(parser).feed(data))
        for index in range(len(joined([copies]))):
            for spoiled in (bytes([data[index] ^ 1 << index % 8]), b"\x05", b""):
                damaged = data[:index] + spoiled + data[index + 1 :]
                assert in_play(copy.deepcopy(parser).feed(damaged)) == expected
        parser.feed(joined([copies]))


def test_losing_all_copies_of_a_frame_is_reported_at_the_next(stream):
    frames = frames_in(stream)
    for before, lost, after in zip(frames, frames[1:], frames[2:], strict=False):
        if b"0S" not in (lost[0][1:3], after[0][1:3]):
            assert kinds(joined([before, after]))[1] == "lost_frame"
