import pytest

from table_controller.text import decode_saved_text

UTFS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", UTFS)
@pytest.mark.parametrize("text", ["9♠ 2♦ K♥ 5♣\r\n", "9S\n", "x", "code,card\r001,A♠\r"])
def test_every_utf_reads_alike_however_short(text, encoding):
    assert decode_saved_text(text.encode(encoding)) == text


def test_the_windows_code_page_reads_and_a_stray_byte_spoils_nothing_else():
    assert decode_saved_text("Café €5".encode("cp1252")) == "Café €5"
    assert decode_saved_text(b"\xff\n" + "9♠".encode()).endswith("\n9♠")


@pytest.mark.parametrize("start", ["\0", "\0\0", "\0\0\0\0\0\0\0\0\0\0\0\0"])
def test_a_scanners_power_up_is_not_taken_for_utf_16(start):
    text = f"{start}9S\r\n2D\r\nKH\r\n5C\r\n"
    assert decode_saved_text(text.encode()) == text
