"""How long the odds of the bets that ship take, and the roads of a whole shoe, once started."""

import argparse
import json
import random
import statistics
import timeit

import msgspec

from table_controller.game.bets import BETS, priced
from table_controller.game.cards import DECK
from table_controller.game.counting import beaten_from
from table_controller.game.odds import bet_odds
from table_controller.game.roads import ShoeResult, roads_document


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=9)
    repeats = parser.parse_args().repeats
    chance, pays = random.Random(1), {name: priced(bet.ways) for name, bet in BETS.items()}
    dealt = {card: chance.randrange(9) for card in DECK}
    results = [ShoeResult(chance.choice(("player", "banker")), 7, False, False) for _ in range(80)]
    plain = msgspec.to_builtins(roads_document(1, results))
    jobs = {
        "odds, fresh shoe": lambda: bet_odds(dict.fromkeys(DECK, 8), pays),
        "odds, half a shoe": lambda: bet_odds(dealt, pays),
        "card counting": lambda: beaten_from(8, pays),
        "roads of 80 rounds": lambda: roads_document(1, results),
        "json.dumps of those roads": lambda: json.dumps(plain),
    }
    for name, job in jobs.items():
        median = statistics.median(timeit.repeat(job, number=1, repeat=repeats))
        print(f"{name:28}{median * 1000:8.2f} ms")


if __name__ == "__main__":
    main()
