import pytest

from drivers.readings import NoRead, Notice, Scan
from tests.support.parsers import in_play, outputs_of, parser_for, sent

SCAN = bytes.fromhex("09 F3 00 00 03 31 30 31 30 FE 3F")
AGAIN = bytes.fromhex("09 F3 00 01 03 31 30 31 30 FE 3E")
ACK = bytes.fromhex("04 D0 04 00 FF 28")
SCANNER_ACK = bytes.fromhex("04 D0 00 00 FF 2C")
NAK = bytes.fromhex("05 D1 04 00 01 FF 25")
PACKETS_ON = bytes.fromhex("07 C6 04 00 FF EE 01 FD 41")
ACE = Scan("1010")
PAUSE = None


def packet(status, text, opcode=0xF3):
    body = bytes([5 + len(text), opcode, 0, status, 3]) + text
    return body + (65536 - sum(body)).to_bytes(2, "big")


def exchange(*reads):
    outputs = outputs_of(parser_for("ssi", codes="suit-digit"), *reads)
    return in_play(outputs), sent(outputs)


def spoil(data, index, mask=0x40):
    return data[:index] + bytes([data[index] ^ mask]) + data[index + 1 :]


def test_a_scan_is_acknowledged():
    assert exchange(SCAN) == ([ACE], ACK)


def test_the_scanner_is_woken_then_told_to_send_packets():
    wake, command = parser_for("ssi").greeting
    assert (wake.data, command.data) == (b"\0", PACKETS_ON)
    assert 0.01 <= wake.pause_seconds <= 1


def test_a_retransmission_of_what_arrived_is_acknowledged_but_not_dealt():
    assert exchange(SCAN, AGAIN, SCANNER_ACK, AGAIN) == ([ACE], ACK * 3)


def test_an_equal_packet_that_is_no_retransmission_is_a_second_scan():
    assert exchange(SCAN, SCAN) == ([ACE, ACE], ACK * 2)


@pytest.mark.parametrize("pause", [[], [PAUSE]])
@pytest.mark.parametrize("mask", [0x01, 0x40, 0x80])
def test_a_retransmission_after_a_spoiled_packet_is_a_new_scan(mask, pause):
    for index in range(len(SCAN)):
        assert exchange(SCAN, spoil(SCAN, index, mask), *pause, AGAIN)[0] == [ACE, ACE]


def test_a_retransmission_long_after_an_equal_scan_is_a_new_one():
    assert exchange(SCAN, PAUSE, AGAIN)[0] == [ACE, ACE]


def test_a_spoiled_packet_is_asked_for_again():
    assert exchange(spoil(SCAN, 6), PAUSE, AGAIN) == ([ACE], NAK + ACK)


def test_a_spoiled_scan_that_never_comes_again_is_a_failed_read():
    for index in range(len(SCAN)):
        assert exchange(spoil(SCAN, index))[0] == [NoRead()]
    assert exchange(spoil(SCAN, 6), packet(0, b"2020"))[0] == [NoRead(), Scan("2020")]


@pytest.mark.parametrize("noise", [b"\xff", b"\0\0", b"\xf0\xd0\0\0", b"\x09\xe1", b"\x81" * 900])
def test_packets_are_found_again_after_noise(noise):
    assert exchange(noise + SCAN) == ([ACE], ACK)


def test_a_code_in_several_packets_is_one_scan():
    reads = packet(2, b"10"), packet(3, b"10"), packet(0, b"10")
    assert exchange(*reads) == ([ACE], ACK * 3)


def test_an_unfinished_or_endless_code_is_a_failed_read():
    assert exchange(packet(2, b"10"))[0] == [NoRead()]
    assert exchange(*[packet(2, b"1" * 200)] * 9, packet(0, b"1010"))[0] == [NoRead()]


@pytest.mark.parametrize("text", [b"1010", b"1010\r\n"])
def test_bare_text_is_a_scan_and_turns_packets_on(text):
    assert exchange(text) == ([ACE], b"\0" + PACKETS_ON)


def test_acknowledgements_and_refusals_are_not_answered():
    refusal = bytes.fromhex("05 D1 00 00 06 FF 24")
    outputs = outputs_of(parser_for("ssi"), SCANNER_ACK, ACK, refusal)
    assert outputs == [Notice("the scanner refused a command: denied")]


def test_a_rejected_scan_is_two_low_beeps_unless_that_is_turned_off():
    assert parser_for("ssi").rejection_sound == bytes.fromhex("05 E6 04 00 06 FF 0B")
    assert parser_for("ssi", beep=False).rejection_sound == b""
