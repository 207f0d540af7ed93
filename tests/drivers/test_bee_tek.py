import pytest

from drivers.readings import NoRead, Notice, Scan
from tests.support.parsers import in_play, outputs_of, parser_for


def read(data):
    return outputs_of(parser_for("bee-tek"), data)


@pytest.mark.parametrize("terminator", [b"", b"\r", b"\r\n", b"\0"])
def test_cards_are_framed_by_their_brackets(terminator):
    messages = [b"[Game]<Card:4S>", b"[GameAlarm]<Card:10H>", b"[Manual Burn Cards]<Card:TD>", b""]
    assert read(terminator.join(messages)) == [
        Scan("4S", once=True),
        Scan("TH", once=True),
        Scan("TD", "burn", once=True),
    ]


@pytest.mark.parametrize(
    "message",
    [
        b"[Game]<Game>",
        b"[Game]<Alarm:E3 Card Not Read>",
        b"[GameAlarm]<Alarm:E3 Card Not Read>",
        b"[Game]<Card:1S>",
        b"[Game]<Card:4",
        b"[Self Test]<Card:4S>",
    ],
)
def test_a_card_that_was_not_read_is_a_failed_read(message):
    assert read(message) == [NoRead(once=True)]


def test_a_spoiled_byte_never_hides_that_a_card_passed():
    message = b"[Game]<Card:4S>"
    for index in range(len(message)):
        for spoiled in (b"\xfe", b"x", b""):
            assert in_play(read(message[:index] + spoiled + message[index + 1 :]))


def test_a_warning_is_a_notice():
    assert read(b"[Game]<W0x01>") == [Notice("the shoe says [Game]<W0x01>", well_formed=True)]


def test_an_unknown_message_is_reported_without_its_cards():
    assert read(b"[Game]<Result:4S,10H>") == [
        Notice("the shoe says [Game]<Result:**,**>", well_formed=True)
    ]
