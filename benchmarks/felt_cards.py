"""Whether any simulated card is misnamed, and how many are named, under each fault.

    python -m benchmarks.felt_cards --cards 50000

Ordinary and jumbo decks are read at three sizes, on three felts. A dropped card is one that was
not even reported as unnamed, and a stray is an unnamed card where none lies. Times are CPU time
on one core. Ctrl-C prints the figures so far.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import count

import cv2
import numpy as np

from drivers.felt.learning import learn
from drivers.felt.outlines import contains
from drivers.felt.reader import read_cards
from simulators.felt.artwork import DESIGNS
from simulators.felt.stills import FAULTS, deck_samples, still

VIEWS = [(design, width) for design in DESIGNS.values() for width in (60, 84, 120)]
COLUMNS = "named", "cannot tell", "dropped", "wrong", "stray"


def judge(found, cards):
    """A name is right only if that card lies there, within a third of its width."""
    tally, unclaimed = Counter(cards=len(cards)), list(cards)
    for each in (each for each in found if each.card):
        near = (
            (card, pose)
            for card, pose in unclaimed
            if card == each.card and np.hypot(pose.x - each.x, pose.y - each.y) < pose.width / 3
        )
        if right := next(near, None):
            unclaimed.remove(right)
        tally["named" if right else "wrong"] += 1
    unnamed = [np.array(each.corners, np.float32) for each in found if not each.card]
    for _, pose in unclaimed:
        reported = any(meets(outline, pose) for outline in unnamed)
        tally["cannot tell" if reported else "dropped"] += 1
    tally["stray"] = sum(not any(meets(each, pose) for _, pose in cards) for each in unnamed)
    return tally


def meets(outline, pose):
    card = pose.corners().astype(np.float32)
    return contains(outline, pose.x, pose.y) or contains(card, *outline.mean(axis=0))


def measure(cards, seed, tallies):
    decks = [learn(deck_samples(*view, seed)) for view in VIEWS]
    for number in count():
        if tallies["all"]["cards"] >= cards:
            return
        fault, view = FAULTS[number % len(FAULTS)], number // len(FAULTS) % len(VIEWS)
        picture, truth = still(fault, np.random.default_rng([seed, number]), *VIEWS[view])
        start = time.process_time()
        found = read_cards(picture, decks[view])
        ms = (time.process_time() - start) * 1000
        tally = judge(found, truth)
        if tally["wrong"]:
            laid, named = [card for card, _ in truth], [each.card for each in found]
            print(f"picture {number}, {fault}: {laid} read as {named}", flush=True)
        for row in (fault, "all"):
            tallies[row].update(tally, ms=ms)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cards", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=1003, help="lower seeds were tuned on")
    options = parser.parse_args()
    cv2.setNumThreads(1)

    tallies = defaultdict(Counter)
    with suppress(KeyboardInterrupt):
        measure(options.cards, options.seed, tallies)
    print(f"| fault | cards | {' | '.join(COLUMNS)} | ms a card |\n{'|---' * 8}|")
    for fault in (*FAULTS, "all"):
        if total := (tally := tallies[fault])["cards"]:
            counts = " | ".join(f"{tally[column]:,}" for column in COLUMNS)
            print(f"| {fault} | {total:,} | {counts} | {tally['ms'] / total:.1f} |")
    sys.exit(1 if tallies["all"]["wrong"] else 0)


if __name__ == "__main__":
    main()
