"""How often `shoe.suspect` comes of fair shoes, and of shoes with twelve unshuffled cards."""

import argparse
import sys
from random import Random

from simulators import rule
from table_controller.contract.inputs import Command, Scan
from table_controller.game.cards import DECK, RANKS, SUITS
from table_controller.table.machine import Table
from tests.support.dealing import setup

SETTINGS = {"rounds.open": "first-card", "rounds.confirm": "never"}


def hands_in(cards):
    """As far as the cutting card."""
    hands, cards = [], list(reversed(cards))
    while len(cards) > 16:
        hand, sides = [], {"player": [], "banker": []}
        while side := rule.who_draws(sides["player"], sides["banker"]):
            hand.append(cards.pop())
            sides[side].append(hand[-1])
        hands.append(hand)
    return hands


def suspicions(table, cards):
    events = table.apply(Command("shoe"))
    for hand in hands_in(cards):
        for card in hand:
            events += table.apply(Scan(card))
    assert not table.state.incident
    return [event.data.reason for event in events if event.type == "shoe.suspect"]


def shoe_with(chance, stretch=()):
    rest = [*DECK] * 8
    for card in stretch:
        rest.remove(card)
    chance.shuffle(rest)
    place = chance.randrange(350)
    return [*rest[:place], *stretch, *rest[place:]]


def of_a_new_deck(chance, _):
    suits = chance.sample(SUITS, 4)
    deck = [rank + suit for suit in suits for rank in RANKS[:: chance.choice([1, -1])]]
    start = chance.randrange(41)
    return deck[start : start + 12]


def of_the_last_shoe(chance, earlier):
    hands, stretch = hands_in(earlier)[chance.randrange(70) :], []
    while len(stretch) < 12:
        hand = hands.pop(0)
        stretch += chance.sample(hand, len(hand))
    return stretch[:: chance.choice([1, -1])]


def measure(fair_shoes, false_shoes, seed=1):
    """The alarms in fair shoes, and the misses for each reason."""
    chance, table = Random(seed), Table("t", "s", setup(SETTINGS))
    alarms = sum(len(suspicions(table, shoe_with(chance))) for _ in range(fair_shoes))
    misses = {"unshuffled": 0, "repeats_earlier_shoe": 0}
    for _ in range(false_shoes):
        for reason, stretch in zip(misses, (of_a_new_deck, of_the_last_shoe), strict=True):
            suspicions(table, earlier := shoe_with(chance))
            cards = shoe_with(chance, stretch(chance, earlier))
            misses[reason] += reason not in suspicions(table, cards)
    return alarms, misses


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shoes", type=int, default=10_000)
    shoes = parser.parse_args().shoes
    alarms, misses = measure(shoes, shoes // 20)
    print(f"{alarms} alarms in {shoes:,} fair shoes. Missed, of {shoes // 20} each: {misses}")
    sys.exit(bool(alarms or any(misses.values())))
