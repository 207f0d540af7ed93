import csv
from collections import Counter

from benchmarks.shuffles import measure
from table_controller import replay
from table_controller.game.cards import SUITS


def test_twelve_unshuffled_cards_are_found_and_fair_shoes_pass():
    assert measure(fair_shoes=20, false_shoes=25) == (
        0,
        {"unshuffled": 0, "repeats_earlier_shoe": 0},
    )


def test_real_shoes_raise_no_alarm(reference_data):
    lines, copies = (reference_data / "studio-rounds.log").read_text().splitlines(), Counter()
    with (reference_data / "typed-shoes.csv").open() as file:
        for row in csv.DictReader(file):
            player, banker = row["player"].split(), row["banker"].split()
            ranks = [player[0], banker[0], player[1], banker[1], *player[2:], *banker[2:]]
            lines += ["!shoe new-cards"] * (row["round"] == "1") + ["!round"]
            for rank in ranks:  # they were typed without suits
                copies[rank] += 1
                lines.append(rank + SUITS[copies[rank] % 4])
    day = replay(lines, keep_going=True)
    assert len(day.results) > 1500
    assert [event for event in day.events if event["type"] == "shoe.suspect"] == []
