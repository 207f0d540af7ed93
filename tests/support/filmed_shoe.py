"""Films a shoe, plays the video through a real `run`, and compares MQTT with the truth."""

from random import Random
from typing import NamedTuple

from simulators import rule
from simulators.actions import ShowCard
from simulators.camera.video import film
from tests.support.broker import Mosquitto, Subscriber
from tests.support.controller import Run

RESULT_SECONDS = 0.5


class Outcome(NamedTuple):
    dealt: list  # each round's Player cards, Banker cards and winner
    published: list
    twins: int
    incidents: list
    cutting_cards: int
    frames: int


def play_filmed_shoe(folder, cards_before_the_cut, seed):
    """The very last card is the defective one, since a defective card ends its shoe."""
    actions, dealt, twins = _deal(cards_before_the_cut, Random(seed))
    worn = actions[-2]
    actions[-2:] = ShowCard(worn.code, worn.card, worn=True), 2.0
    frames = film(actions, folder / "shoe.mp4", seed=seed)
    settings = {
        "rounds.open": "first-card",
        "rounds.confirm": "doubtful",  # a film does not wait for the dealer to confirm its twins
        "rounds.result_seconds": RESULT_SECONDS,
        "devices.camera.driver": "camera",
        "devices.camera.port": folder / "shoe.mp4",
    }
    with (
        Mosquitto(folder) as broker,
        Subscriber(broker.url) as studio,
        Run(folder, broker.url, settings) as table,
    ):
        studio.wait_event("incident.opened", timeout=90 + frames / 5)
        table.type(f"enter {worn.card}", "confirm")
        studio.wait_event("shoe.ended")
    results = [event["data"] for event in studio.events("round.result")]
    published = [(r["player"]["cards"], r["banker"]["cards"], r["winner"]) for r in results]
    incidents = [event["data"]["kind"] for event in studio.events("incident.opened")]
    return Outcome(dealt, published, twins, incidents, len(studio.events("shoe.cut_card")), frames)


def _deal(cards_before_the_cut, rng):
    shoe = [rank + suit for rank in "A23456789TJQK" for suit in "SHDC"] * 8
    rng.shuffle(shoe)
    shoe.insert(1, shoe.pop(shoe.index(shoe[0], 1)))  # one pair of twins, whatever the seed
    actions, dealt, drawn = [], [], 0
    while drawn <= cards_before_the_cut:
        hands = {"player": [], "banker": []}
        while side := rule.who_draws(**hands):
            hands[side].append(card := shoe[drawn])
            actions.append(ShowCard(card[::-1], card))
            if drawn == cards_before_the_cut:  # in mid-hand, so that this hand is the last
                first_of_hand = not hands["banker"]
                actions.insert(len(actions) - (not first_of_hand), ShowCard("CUT", "CUT"))
            drawn += 1
        dealt.append((hands["player"], hands["banker"], rule.winner(**hands)))
        actions.append(RESULT_SECONDS + 0.5)
    return actions, dealt, sum(shoe[n] == shoe[n + 1] for n in range(drawn - 1))
