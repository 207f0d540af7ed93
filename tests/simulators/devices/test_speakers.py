"""The simulated devices against bytes that others published, so that they prove something."""

from simulators.actions import EndHand, ShowCard, ShowCode
from simulators.devices.registry import encoder
from simulators.devices.scanners import LineScanner, SsiScanner
from tests.support.angel_eye import frames_in

SCAN = bytes.fromhex("09 F3 00 00 03 31 30 31 30 FE 3F")
AGAIN = bytes.fromhex("09 F3 00 01 03 31 30 31 30 FE 3E")


def test_a_zebra_sends_a_scan_twice_more_unless_it_is_acknowledged():
    scanner = SsiScanner()
    assert scanner.say(ShowCode("1010")) == SCAN
    assert scanner.hear(bytes.fromhex("05 D1 04 00 01 FF 25")) == AGAIN
    assert [scanner.unanswered(), scanner.unanswered()] == [AGAIN, b""]
    scanner.say(ShowCode("1010"))
    assert scanner.hear(bytes.fromhex("04 D0 04 00 FF 28")) + scanner.unanswered() == b""


def test_a_new_zebra_sends_bare_text_until_its_packets_are_turned_on():
    scanner = SsiScanner(packets=False)
    assert scanner.say(ShowCode("1010")) == b"1010"
    answer = scanner.hear(bytes.fromhex("00 07 C6 04 00 FF EE 01 FD 41"))
    assert answer == bytes.fromhex("04 D0 00 00 FF 2C")
    assert scanner.say(ShowCode("1010")) == SCAN


def test_a_honeywell_sends_again_on_request():
    scanner = LineScanner(ack=True)
    assert scanner.say(ShowCode("SA")) == scanner.hear(b"\x15") == b"SA\r\n"


def test_a_worn_card_is_a_failed_read_or_silence():
    worn = ShowCard("SA", "AS", worn=True)
    assert (encoder("serial")(worn), encoder("serial", no_read="")(worn)) == (b"NR\r\n", b"")


def test_the_angel_eye_deals_a_hand_byte_for_byte_like_the_real_one(reference_data):
    captured = frames_in((reference_data / "angel-eye-capture.bin").read_bytes())[1:13]
    places = [("player", 1), ("banker", 1), ("player", 2), ("banker", 2), ("player", 3)]
    cards = ["2S", "7C", "9S", "7H", "QD"]
    hand = [ShowCard("", card, *place) for card, place in zip(cards, places, strict=True)]
    data = b"".join(map(encoder("angel-eye"), [*hand, EndHand("banker", False, True)]))
    assert frames_in(data) == captured
