import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from table_controller.codes.files import MAX_FILE_BYTES, code_file_text, why_no_card_code
from table_controller.codes.tables import NAMED, load_codes, printed_codes
from table_controller.errors import InputError
from table_controller.game.cards import DECK

ROWS = "".join(f"{code},{card}\n" for card, code in NAMED["numbered"].items())
CLEAN = "code,card\n" + ROWS


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "codes.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


SAME_TABLE = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "excel hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title rows": "Cards of table 1, März\n,\n\n".encode("cp1252") + CLEAN.encode(),
    "letter case": "CODE,Card\n" + ROWS.lower(),
    "tens": CLEAN.replace(",T", ",10"),
    "suit symbols": re.sub("S$", "♠", CLEAN, flags=re.M),
    "quoted and padded": re.sub(r"(\w+),(\w+)", r'"\1" , "\2",', CLEAN),
    "other columns": re.sub(r"(\w+),(\w+)", r"x,\2,,\1", CLEAN),
    "marked as text": re.sub(r"(\d+),", r'="\1",', CLEAN),
    "no headings": ROWS,
    "empty and doubled rows": CLEAN + ",\n\n# again\n" + CLEAN,
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_file_reads_the_same_however_it_was_saved(saved, form):
    assert load_codes(saved(SAME_TABLE[form])) == load_codes("numbered")


def test_a_card_may_have_several_codes(saved):
    assert printed_codes(saved(CLEAN + "901,AD\n"))["AD"] == ["001", "901"]


def test_the_case_of_a_code_matters_only_where_the_file_makes_it(saved):
    assert load_codes(saved(CLEAN + "x1,AD\n"))["X1"] == "AD"
    codes = load_codes(saved(CLEAN + "x1,AD\nX1,2D\n"))
    assert (codes["x1"], codes["X1"]) == ("AD", "2D")


REFUSED = {
    "no code for KS": CLEAN.replace("052,KS\n", ""),
    r"csv:55: the code 004 is 9H here and AS on line 2": CLEAN + "004,9H\n",
    r"csv:2: the code 4 is shorter .* leading zeros": re.sub(r"\n0+", "\n", CLEAN),
    r"the code 1 is shorter": "code,card\n1,AS\n000A,TS\n",
    r"the code 37 is shorter": CLEAN.replace("037", "37"),
    r"made 1.23E\+12 of a code": CLEAN.replace("037", "1.23E+12"),
    r"made 37.0 of a code": CLEAN.replace("037", "37.0"),
    "'1D' in the card column is not a card": CLEAN.replace("TD", "1D"),
    "TD has no code": CLEAN.replace("037", ""),
    "could not read": CLEAN.replace("037", "NR"),
    "dealer's commands": CLEAN.replace("037", "CMD-ROUND"),
    "at most 256 characters": CLEAN.replace("037", "x" * 257),
    "only ASCII": CLEAN.replace("037", "\x1b[2J"),
    "no columns headed code and card": "",
    "Save it as CSV": b"PK\x03\x04",
    "at most 1024 KiB": CLEAN + "\n" * MAX_FILE_BYTES,
    "not a CSV file": CLEAN + '"' + "x" * 200_000,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_could_name_a_wrong_card_is_refused_with_the_cause(saved, cause):
    with pytest.raises(InputError, match=cause):
        load_codes(saved(REFUSED[cause]))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: cannot read"):
        load_codes(tmp_path / "gone.csv")


def test_numbers_that_really_have_no_zeros_can_be_marked_as_text(saved):
    printed = {card: [str(number)] for number, card in enumerate(DECK, 1)}
    assert printed_codes(saved(code_file_text(printed))) == printed


def test_whatever_is_written_is_read_back_and_is_no_formula(saved):
    code = st.text("=+-@'\"#,;.|019Ea ", min_size=1, max_size=6).map(str.strip)

    @settings(max_examples=150)
    @given(code.filter(lambda code: code and not why_no_card_code(code)))
    def check(code):
        printed = {card: [f"x{card}"] for card in DECK} | {"AS": [code]}
        text = code_file_text(printed)
        assert not re.search(r'^"?([-+@]|=(?!"))', text, re.M)
        assert printed_codes(saved(text)) == printed

    check()
