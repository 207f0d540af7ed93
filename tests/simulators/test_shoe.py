from collections import Counter

from simulators.house import House
from simulators.shoe import Shoe
from table_controller.codes.tables import printed_codes

HOUSE = House(printed_codes("standard"))


def emptied(shoe):
    return [shoe.draw() for _ in range(len(shoe))]


def test_a_shoe_holds_every_card_once_for_each_deck():
    copies = Counter(card.face for card in emptied(Shoe(HOUSE, "1")))
    assert (len(copies), set(copies.values())) == (52, {8})


def test_the_same_seed_gives_the_same_cards_and_another_gives_others():
    assert emptied(Shoe(HOUSE, "1")) == emptied(Shoe(HOUSE, "1")) != emptied(Shoe(HOUSE, "2"))


def test_each_copy_of_a_card_gets_a_code_of_its_own_where_there_are_enough():
    codes = {face: [f"{face}{deck}" for deck in range(8)] for face in HOUSE.codes}
    assert len({card.code for card in emptied(Shoe(House(codes), "1"))}) == 416


def test_the_cutting_card_leaves_cards_for_three_more_hands():
    for seed in range(50):
        shoe = Shoe(HOUSE, str(seed))
        while not shoe.cut_is_out:
            shoe.draw()
        assert 18 <= len(shoe) <= 30
