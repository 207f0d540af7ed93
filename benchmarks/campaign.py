"""The fault campaign at full size: what comes of each mistake, under each set-up.

Exits 1 on an exception, a stuck table, a false alarm, a wrong result in a fault-free hand, or a
wrong result that the set-up is meant to rule out.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from simulators.habits import CAREFUL, Habits
from simulators.mistakes import (
    BANKER_FIRST,
    MISREAD,
    MISTAKES,
    ON_THE_LINE,
    PAST_THE_LAST_HAND,
    SWAPPED,
)
from simulators.witness import WITNESS_MISTAKES
from table_controller.game.cards import DECK
from table_controller.settings.loading import Layers
from table_controller.simulation.campaign import (
    BOTH_READERS,
    FAULT_FREE,
    OUTCOMES,
    TWO_MISTAKES,
    Tally,
    run_campaign,
)

ROUNDS_PER_SEED = 2000  # so that a failure is reproduced in a second or two
NAMES = [*(mistake.name for mistake in MISTAKES), PAST_THE_LAST_HAND, TWO_MISTAKES]
NAMES_WITH_WITNESS = [*NAMES, *WITNESS_MISTAKES, BOTH_READERS]
SKIP, STRAY = "skipping a scan", "a card from another shoe"
PER_PLACE = 'devices.scanner.prefixes={P1="P1",P2="P2",P3="P3",B1="B1",B2="B2",B3="B3"}'

SSI, UNIQUE = "devices.scanner.driver=ssi", "cards.codes={codes}"
WITNESS = ["devices.shoe.driver=bee-tek", "devices.shoe.role=witness"]
IRREGULAR = "rounds.confirm=irregular"
ANY_ORDER = {BANKER_FIRST, SWAPPED}
SILENT = {SKIP, *ON_THE_LINE, STRAY, MISREAD, *ANY_ORDER}


class SetUp(NamedTuple):
    rounds: int
    sets: list[str]
    gaps: set[str] = frozenset({STRAY})  # the mistakes that may end in an untold wrong result
    most_asked: float = 1  # of the fault-free hands
    habits: Habits = CAREFUL


MOST_MANAGED = 0.001  # of the fault-free hands
SET_UPS = {
    "careful": SetUp(250_000, []),
    "confirms anything": SetUp(250_000, [], habits=Habits(confirms_anything=True)),
    "follows the screen": SetUp(250_000, [], habits=Habits(follows_screen=True)),
    "miscalls": SetUp(250_000, [], habits=Habits(miscalls=0.01)),
    "a witness": SetUp(100_000, WITNESS, most_asked=0.01),
    "a witness, first-card": SetUp(20_000, [*WITNESS, "rounds.open=first-card"], most_asked=0.01),
    "first-card": SetUp(20_000, ["rounds.open=first-card"]),
    "a code for each card": SetUp(20_000, [UNIQUE], set()),
    "angel-eye": SetUp(20_000, ["devices.scanner.driver=angel-eye"], most_asked=0.01),
    "always": SetUp(20_000, ["rounds.confirm=always"]),
    "irregular": SetUp(20_000, [IRREGULAR], SILENT, 0.18),
    "irregular, all three": SetUp(20_000, [IRREGULAR, PER_PLACE, SSI, UNIQUE], set()),
    "doubtful": SetUp(20_000, ["rounds.confirm=doubtful"], set(NAMES)),
    "never": SetUp(20_000, ["rounds.confirm=never"], set(NAMES)),
}


def write_unique_codes(path):
    rows = [f"{card[::-1]}{deck},{card}" for card in DECK for deck in range(8)]
    path.write_text("\n".join(["code,card", *rows, "CUT,CUT"]))


def play(sets, rounds, first_seed, habits=CAREFUL):
    settings, tally = Layers.read(None, sets).settings(), Tally()
    for seed, done in enumerate(range(0, rounds, ROUNDS_PER_SEED), first_seed):
        run_campaign(settings, seed, min(ROUNDS_PER_SEED, rounds - done), tally, habits)
    return tally


def share(count, total):
    """Only a count of none is shown as 0."""
    percent = 100 * count / total if count else 0
    return "0" if not count else "<0.1%" if percent < 0.05 else f"{percent:.1f}%"


def report(name, tally):
    clean = tally.hands[FAULT_FREE]
    print(f"\n### {name}: {tally.results:,} results\n")
    print("| mistake | hands |", " | ".join(OUTCOMES), "| dealer asked |")
    print("|---|" + "--:|" * (len(OUTCOMES) + 2))
    for mistake in [mistake for mistake in NAMES_WITH_WITNESS if tally.hands[mistake]]:
        counts = [*(tally.outcomes[mistake, outcome] for outcome in OUTCOMES), tally.asked[mistake]]
        cells = [share(count, tally.hands[mistake]) for count in counts]
        print(f"| {mistake} | {tally.hands[mistake]:,} |", " | ".join(cells), "|")
    print(
        f"\nFault-free hands: {clean:,}, {tally.twins:,} with twins. The dealer is asked in "
        f"{share(tally.asked[FAULT_FREE], clean)}. Late alarms: {tally.late_alarms:,}. "
        f"Untold wrong results: {tally.untold.total() + tally.erred_alike:,}, of which "
        f"{sum(n for names, n in tally.untold.items() if STRAY in names):,} had {STRAY}, and in "
        f"{tally.erred_alike:,} both sources erred alike. A wrong card that pays the same: "
        f"{tally.paid_alike:,}. Fault-free hands that needed a manager, late alarms included: "
        f"{tally.managers[FAULT_FREE]:,}."
    )


def failures_of(set_up, tally):
    untold = [names for names in tally.untold if set_up.gaps.isdisjoint(names)]
    return tally.failures + [f"{', and '.join(names)} gave a wrong result" for names in untold]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SET-UP", help=f"of: {'; '.join(SET_UPS)}")
    parser.add_argument("--rounds", type=int, help="for each set-up, in place of its own number")
    parser.add_argument("--seed", type=int, default=1000, help="the first seed")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(SET_UPS):
        parser.error(f"no such set-up: {', '.join(unknown)}")
    failures, results, began = [], 0, time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        write_unique_codes(codes := Path(folder, "codes.csv"))
        for name in arguments.names or SET_UPS:
            set_up = SET_UPS[name]
            sets = [pair.replace("{codes}", str(codes)) for pair in set_up.sets]
            tally = play(sets, arguments.rounds or set_up.rounds, arguments.seed, set_up.habits)
            report(name, tally)
            found = failures_of(set_up, tally)
            if tally.asked[FAULT_FREE] > set_up.most_asked * tally.hands[FAULT_FREE]:
                found.append(f"the dealer is asked in over {set_up.most_asked:.0%} of good hands")
            if (
                tally.managers[FAULT_FREE] - tally.late_alarms
                > MOST_MANAGED * tally.hands[FAULT_FREE]
            ):
                found.append(f"a manager is needed in over {MOST_MANAGED:.1%} of good hands")
            for failure in found[:5]:
                print(f"FAILED {' '.join(f'--set {pair}' for pair in sets)} {failure}")
            failures += found
            results += tally.results
            sys.stdout.flush()
    seconds = time.process_time() - began
    print(f"\n{results:,} results in {seconds:.0f} s of CPU, {len(failures)} failures.")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
