import cv2
import pytest

from drivers.felt.watcher import Sight, Watcher
from simulators.felt.scene import Scene


@pytest.fixture(scope="module")
def deck():
    return Scene().learned_deck()


class Filming:
    def __init__(self, deck, felt="green"):
        self.scene, self.seconds = Scene(felt=felt), 0
        self.watcher = Watcher(deck, self.scene.player, self.scene.banker)

    def sights(self, seconds, spoil=lambda frame: frame):
        found = []
        for _ in range(round(seconds * 15)):
            self.seconds += 1 / 15
            found.append(self.watcher.watch(spoil(self.scene.frame(self.seconds)), self.seconds))
        return [sight for sight in found if sight]


@pytest.mark.parametrize("felt", ["green", "red", "blue"])
def test_each_card_is_reported_once_it_lies_still_and_only_once(deck, felt):
    film = Filming(deck, felt)
    assert film.sights(0.5) == [Sight()]
    for side, card in [("player", "9S"), ("banker", "TD"), ("player", "9S"), ("player", "QC")]:
        film.scene.lay(side, card)
        assert film.sights(0.2) == []
        *_, last = film.sights(0.6)
    assert last == Sight(("9S", "9S", "QC"), ("TD",))
    assert film.sights(2) == []


def test_a_card_whose_pip_is_covered_makes_it_unsure(deck):
    film = Filming(deck)
    film.scene.lay("player", "9S")
    film.sights(1)
    centre = round(film.watcher.cards[0].x), round(film.watcher.cards[0].y)
    covered = film.sights(1.5, lambda frame: cv2.circle(frame, centre, 16, (235,) * 3, -1))
    assert covered == [Sight(unsure=True)]
