"""The fault campaign at full size: what comes of each mistake, under each set-up.

Exits 1 on an exception, a stuck table, a false alarm, a wrong result in a fault-free hand, or a
wrong result that the set-up is meant to rule out.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from simulators.mistakes import MISTAKES, ON_THE_LINE, PAST_THE_LAST_HAND
from table_controller.game.cards import DECK
from table_controller.settings.loading import Layers
from table_controller.simulation.campaign import FAULT_FREE, OUTCOMES, Tally, run_campaign

ROUNDS_PER_SEED = 2000  # so that a failure is reproduced in a second or two
NAMES = [*(mistake.name for mistake in MISTAKES), PAST_THE_LAST_HAND]
SKIP, STRAY = "skipping a scan", "a card from another shoe"
PER_PLACE = 'devices.scanner.prefixes={P1="P1",P2="P2",P3="P3",B1="B1",B2="B2",B3="B3"}'

# Its share of the rounds, its settings, and the mistakes that may end in an untold wrong result.
CONFIRM = {
    "doubtful": (0.6, [], {SKIP, *ON_THE_LINE, STRAY}),
    "always": (0.2, ["rounds.confirm=always"], {STRAY}),
    "never": (0.2, ["rounds.confirm=never"], set(NAMES)),
}
# These come on top, with `rounds.confirm` at its default.
EQUIPMENT = {
    "a scanner for each place": (0.02, [PER_PLACE], {*ON_THE_LINE, STRAY}),
    "ssi": (0.02, ["devices.scanner.driver=ssi"], {SKIP, STRAY}),
    "a code for each card": (0.02, ["cards.codes={codes}"], {SKIP, *ON_THE_LINE}),
    "all three": (0.02, [PER_PLACE, "devices.scanner.driver=ssi", "cards.codes={codes}"], set()),
    "angel-eye": (0.02, ["devices.scanner.driver=angel-eye"], {STRAY}),
}


def write_unique_codes(path):
    rows = [f"{card[::-1]}{deck},{card}" for card in DECK for deck in range(8)]
    path.write_text("\n".join(["code,card", *rows, "CUT,CUT"]))


def play(sets, rounds, first_seed):
    settings, tally = Layers.read(None, sets).settings(), Tally()
    for seed, done in enumerate(range(0, rounds, ROUNDS_PER_SEED), first_seed):
        run_campaign(settings, seed, min(ROUNDS_PER_SEED, rounds - done), tally)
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
    for mistake in [mistake for mistake in NAMES if tally.hands[mistake]]:
        counts = [*(tally.outcomes[mistake, outcome] for outcome in OUTCOMES), tally.asked[mistake]]
        cells = [share(count, tally.hands[mistake]) for count in counts]
        print(f"| {mistake} | {tally.hands[mistake]:,} |", " | ".join(cells), "|")
    print(
        f"\nFault-free hands: {clean:,}, {tally.twins:,} with twins. The dealer is asked in "
        f"{share(tally.asked[FAULT_FREE], clean)}. Late alarms: {tally.late_alarms:,}."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1000, help="the first seed")
    arguments = parser.parse_args()
    failures, results, began = [], 0, time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        write_unique_codes(codes := Path(folder, "codes.csv"))
        for name, (part, sets, gaps) in (EQUIPMENT | CONFIRM).items():
            sets = [pair.replace("{codes}", str(codes)) for pair in sets]
            tally = play(sets, round(arguments.rounds * part), arguments.seed)
            report(name, tally)
            untold = {mistake for mistake in NAMES if tally.outcomes[mistake, "wrong, untold"]}
            found = tally.failures + [f"{each} gave a wrong result" for each in untold - gaps]
            for failure in found[:10]:
                print(f"FAILED {' '.join(f'--set {pair}' for pair in sets)} {failure}")
            failures += found
            results += tally.results
            sys.stdout.flush()
    seconds = time.process_time() - began
    print(f"\n{results:,} results in {seconds:.0f} s of CPU, {len(failures)} failures.")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
