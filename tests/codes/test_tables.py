import pytest

from table_controller.codes.tables import NAMED, load_codes, printed_codes
from table_controller.errors import InputError
from table_controller.game.cards import DECK


@pytest.mark.parametrize(
    ("name", "examples"),
    [
        ("standard", {"AS": "AS", "SA": "AS", "10H": "TH", "HT": "TH", "CUT": "CUT"}),
        ("numbered", {"001": "AD", "004": "AS", "037": "TD", "052": "KS", "511": "CUT"}),
        ("suit-digit", {"1010": "AS", "2020": "2H", "3100": "TC", "4130": "KD"}),
        ("Suit-Letter", {"A01": "AS", "D12": "QD", "H10": "TH", "C02": "2C"}),
    ],
)
def test_a_named_table_has_the_published_examples(name, examples):
    assert examples.items() <= load_codes(name).items()


@pytest.mark.parametrize("name", NAMED)
def test_what_is_printed_on_each_card_reads_as_that_card(name):
    printed, codes = printed_codes(name), load_codes(name)
    assert set(DECK) <= set(printed)
    assert all(codes[code] == card for card, (code,) in printed.items())


def test_the_suit_is_printed_first():
    assert printed_codes("standard")["7S"] == ["S7"]


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean numbered"):
        load_codes("numberd")
