import numpy as np
import pytest
from numpy.random import default_rng

from drivers.felt.deck import CARDS
from simulators.felt.artwork import DESIGNS, face, printed
from simulators.felt.stills import FAULTS, still


@pytest.mark.parametrize("design", DESIGNS.values())
def test_every_card_has_a_face_of_its_own(design):
    assert len({face(card, design).tobytes() for card in CARDS}) == 52


def test_print_varies_from_deck_to_deck():
    designed, rng = face("5H", DESIGNS["jumbo"]), default_rng(0)
    assert not np.array_equal(printed(designed, rng), printed(designed, rng))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_seed_always_gives_the_same_still(fault):
    first, again, other = (still(fault, default_rng(seed)) for seed in (1, 1, 2))
    assert np.array_equal(first.picture, again.picture)
    assert first.cards == again.cards != other.cards
