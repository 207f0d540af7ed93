import pytest

from drivers.device import DeviceConfig
from drivers.line import ACK, BEEP, NAK, LineParser
from drivers.readings import NoRead, Notice, Scan
from tests.support.parsers import in_play, outputs_of, parser_for, sent


def read(*reads, **options):
    return in_play(outputs_of(parser_for("serial", **options), *reads))


def scans(*payloads):
    return [Scan(payload) for payload in payloads]


@pytest.mark.parametrize("frame", [b"%b\r", b"%b\n", b"%b\r\n", b"%b\t", b"\x02%b\x03", b"%b\n\r"])
def test_every_suffix_ends_a_code_without_waiting(frame):
    assert parser_for("serial").feed(frame % b"SA" + frame % b"DK") == scans("SA", "DK")


def test_with_no_suffix_a_tenth_of_a_second_ends_the_code():
    parser = parser_for("serial")
    assert parser.feed(b"S") + parser.feed(b"A") == []
    assert parser.patience_seconds == 0.1
    assert parser.quiet() == scans("SA")
    assert parser.patience_seconds is None


@pytest.mark.parametrize(
    "data",
    [b"]C0SA", b"]A0SA", b"\x1b(BSA", b"\0\0\xff\xfeSA", b" SA ", b"SA\0", b"\0" * 5000 + b"SA"],
)
def test_what_is_around_a_code_is_not_part_of_it(data):
    assert read(data + b"\r") == scans("SA")


def test_a_line_that_is_only_a_terminal_escape_is_noted():
    assert parser_for("serial").feed(b"\x1b[2S\r\n") == [Notice("line noise")]


@pytest.mark.parametrize(
    ("codes", "data", "payloads"),
    [
        ("standard", b"SADK", ["SA", "DK"]),
        ("standard", b"10hNRCMD-ROUND\r", ["10h", "NR", "CMD-ROUND"]),
        ("standard", b"]C0SA]C0DK", ["SA", "DK"]),
        ("numbered", b"001052", ["001", "052"]),
        ("numbered", b"00105", ["00105"]),
        ("standard", b"SABADGE", ["SABADGE"]),
    ],
)
def test_codes_run_together_are_split_if_all_are_known(codes, data, payloads):
    assert read(data, codes=codes) == scans(*payloads)


UNEVEN = DeviceConfig(payloads=("1", "2", "12", "21"))


def test_codes_that_can_be_split_in_two_ways_are_not_split():
    assert outputs_of(LineParser(UNEVEN), b"121\r12\r") == scans("121", "12")


def test_the_remnant_of_a_longer_code_is_not_taken_for_a_short_one():
    assert outputs_of(LineParser(UNEVEN), b"\xb12\r") == [NoRead()]
    parser = LineParser(UNEVEN)
    assert parser.feed(b"1") + parser.cut_off() == [NoRead()]


def test_what_may_have_been_a_card_is_never_a_mere_notice():
    assert read(b"S\xc1A\r", b"\x9e\x86\r", b"NR\r") == [Scan("S?A"), NoRead(), Scan("NR")]


def test_power_up_noise_is_a_notice():
    assert outputs_of(parser_for("serial"), b"\0\xff\0\r\n") == [Notice("line noise")]


def test_an_overlong_code_is_one_failed_read_and_its_tail_is_no_card():
    assert read(b"X" * 256 + b"\r") == scans("X" * 256)
    assert read(b"X" * 257 + b"SA\rDK\r") == [NoRead(), Scan("DK")]


def test_a_prefix_names_the_position():
    prefixes = {"A": "player-1", "C": "banker-1"}
    data = b"AA01\rCC02\r]C0cD03\rC]C0D04\rCCMD-ROUND\rCMD-ROUND\rA05\rclose\rACMD-DEALER-Jo\r"
    assert read(data, codes="suit-letter", prefixes=prefixes) == [
        Scan("A01", "player-1"),
        Scan("C02", "banker-1"),
        Scan("D03", "banker-1"),
        Scan("D04", "banker-1"),
        Scan("CMD-ROUND", "banker-1"),
        Scan("CMD-ROUND"),
        Scan("A05"),
        Scan("close"),
        Scan("CMD-DEALER-Jo", "player-1"),
    ]


def test_padding_after_a_symbology_id_or_a_prefix_is_not_part_of_the_code():
    # Found by the fuzzer: such a card was an unknown code.
    data = b"]C0  SA ]C0 ]C0DK\rP H2\r]C0 P ]C0 C3\r"
    payloads = [scan.payload for scan in read(data, prefixes={"P": "player"})]
    assert payloads == ["SA", "DK", "H2", "P", "C3"]


def test_a_scanner_at_one_place_marks_every_scan():
    assert read(b"SA\r", position="banker-2") == [Scan("SA", "banker-2")]


def test_honeywell_mode_acknowledges_each_scan_once():
    assert sent(outputs_of(parser_for("serial", ack=True), b"SA\r\nDK\r\n")) == ACK * 2
    assert sent(outputs_of(parser_for("serial"), b"SA\r\n")) == b""


def test_honeywell_mode_asks_for_a_spoiled_code_again():
    outputs = outputs_of(parser_for("serial", ack=True), b"1\xb0H\r", b"10H\r")
    assert (in_play(outputs), sent(outputs)) == (scans("10H"), NAK + ACK)


def test_honeywell_mode_gives_up_aloud():
    outputs = outputs_of(parser_for("serial", ack=True), b"1\xb0H\r" * 3)
    assert (in_play(outputs), sent(outputs)) == (scans("1?H"), NAK + NAK + ACK)
    assert read(b"1\xb0H\r", ack=True) == [NoRead()]


@pytest.mark.parametrize(
    ("options", "beeps"),
    [
        ({}, False),
        ({"beep": True}, True),
        ({"ack": True}, True),
        ({"ack": True, "beep": False}, False),
    ],
)
def test_only_a_scanner_known_to_take_it_is_sent_the_beep(options, beeps):
    assert (BEEP in parser_for("serial", **options).rejection_sound) == beeps
