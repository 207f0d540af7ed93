"""How many synthetic frames the camera's reader reads, beside pyzbar and zxing-cpp alone.

    python -m benchmarks.camera_frames --frames 100000 --keep results.jsonl

Half of the frames hold no sound card. It fails if a card is named that is not the one printed.
With --keep, a run goes on where the file ends; several processes can share one file, each with its
own --shard. Times are CPU time on one core.
"""

import argparse
import json
import statistics
import sys
import time
from contextlib import nullcontext
from pathlib import Path

from rich.console import Console
from rich.progress import track

from drivers.camera import libraries
from drivers.camera.reader import Reader
from simulators.camera.frames import FAULTS, render
from table_controller.codes.tables import load_codes
from table_controller.table.commands.vocabulary import BARCODES

# The kind and level of each frame in a hundred.
CYCLE = [
    *((fault, level) for fault in FAULTS for level in ("realistic", "hard")),
    *[("card", "realistic"), ("card", "hard")] * 5,
    *[("card", "mixed"), ("card", "odd")] * 10,
    *[("felt", "realistic"), ("felt", "hard"), ("face", "realistic"), ("face", "hard")] * 2,
    *[("back", "realistic"), ("back", "hard"), ("back", "mixed")] * 2,
    *[("foreign", "realistic"), ("defective", "realistic")] * 2,
    *[("foreign", "hard")] * 10,
    *[("foreign", "mixed"), ("foreign", "odd"), ("defective", "hard")] * 5,
    *[("defective", "mixed")] * 4,
    *[("defective", "odd")] * 3,
]
READERS = ("pyzbar", "zxing-cpp", "both", "ours")
CARDS = load_codes("standard")


def measure(numbers, seed, compare_every):
    reader = Reader([*CARDS, *BARCODES])
    others = {"pyzbar": libraries.zbar("code128"), "zxing-cpp": libraries.zxing("code128")}
    if not all(others.values()):
        sys.exit("The comparison needs both libzbar and zxing-cpp.")
    for number in numbers:
        kind, level = CYCLE[number % len(CYCLE)]
        frame = render(kind, level, seed, number)
        row = {"number": number, "seed": seed, "kind": kind, "level": level}
        row |= {"expected": frame.expected, "printed": frame.printed}
        sight, ms = timed(reader.read, frame.image)
        row["ours"] = [sight.payload, ms]
        row["barcode_seen"] = sight.outline is not None
        if number // len(CYCLE) % compare_every == 0:
            everything = set()
            for name, library in others.items():
                reads, ms = timed(library, frame.image)
                row[name] = [only({read.payload for read in reads}), ms]
                everything |= {read.payload for read in reads}
            row["both"] = [only(everything), row["pyzbar"][1] + row["zxing-cpp"][1]]
        yield row


def timed(read, image):
    start = time.process_time()
    result = read(image)
    return result, round((time.process_time() - start) * 1000, 3)


def only(payloads):
    return next(iter(payloads)) if len(payloads) == 1 else None


def card_read(row, reader):
    return CARDS.get((row[reader][0] or "").upper())


def is_wrong(row, reader):
    """Whether it named any card but the one that was printed."""
    return card_read(row, reader) not in (None, CARDS.get(row["printed"]))


def is_read_though_damaged(row, reader):
    return row["kind"] == "defective" and row[reader][0] == row["printed"]


def is_overruled(row):
    """Whether both libraries read the same code, and our reader did not."""
    return row["pyzbar"][0] == row["zxing-cpp"][0] and row["pyzbar"][0] not in (
        None,
        row["ours"][0],
    )


def report(rows):
    compared = [row for row in rows if "both" in row]

    def line(title, chosen, figure):
        if chosen:
            figures = " | ".join(figure(chosen, reader) for reader in READERS)
            print(f"| {title} | {len(chosen):,} | {figures} |")

    def share_read(chosen, reader):
        return f"{statistics.mean(row[reader][0] == row['expected'] for row in chosen):.2%}"

    def count(test):
        return lambda chosen, reader: str(sum(test(row, reader) for row in chosen))

    def median_ms(chosen, reader):
        return f"{statistics.median(row[reader][1] for row in chosen):.2f}"

    def cards(among, level):
        return [row for row in among if row["expected"] and row["level"] == level]

    def damaged(among):
        return [row for row in among if row["kind"] == "defective"]

    levels = ("realistic", "hard", "mixed", "odd")
    print(f"| | frames | {' | '.join(READERS)} |\n{'|---' * 6}|")
    for level in levels:
        line(f"read, {level}", cards(compared, level), share_read)
    line("wrong cards", compared, count(is_wrong))
    line("damaged, read under the right name", damaged(compared), count(is_read_though_damaged))
    line("median ms, realistic", cards(compared, "realistic"), median_ms)
    line("median ms, hard", cards(compared, "hard"), median_ms)
    line("median ms, empty", [row for row in compared if row["kind"] == "felt"], median_ms)

    wrong = [row for row in rows if is_wrong(row, "ours")]
    negatives = sum(row["expected"] is None for row in rows)
    print(f"\nOurs on all {len(rows):,} frames ({negatives:,} negatives): {len(wrong)} wrong cards")
    for row in wrong:
        print(f"  {row}")
    rightly = sum(is_read_though_damaged(row, "ours") for row in rows)
    print(f"damaged, read under the right name: {rightly} of {len(damaged(rows)):,}")
    overruled = sum(map(is_overruled, compared))
    print(f"read alike by both libraries, and not by ours: {overruled} in {len(compared):,} frames")
    for level in levels:
        if chosen := cards(rows, level):
            print(f"read, {level}: {share_read(chosen, 'ours')} of {len(chosen):,}")
    for kind in ("defective", "face", "back", "felt"):
        if seen := [row["barcode_seen"] for row in rows if row["kind"] == kind]:
            print(f"taken for a barcode, {kind}: {statistics.mean(seen):.2%} of {len(seen):,}")
    times = sorted(row["ours"][1] for row in rows)
    print(f"ms a frame: 99th percentile {times[len(times) * 99 // 100]:.0f}, most {times[-1]:.0f}")
    return len(wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--frames", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1004, help="lower seeds were tuned on")
    parser.add_argument("--compare-every", type=int, default=1, metavar="N")
    parser.add_argument("--keep", type=Path, metavar="FILE")
    parser.add_argument("--shard", type=int, nargs=2, default=(1, 1), metavar=("THIS", "OF"))
    options = parser.parse_args()

    kept = options.keep.read_text().splitlines() if options.keep and options.keep.exists() else []
    rows = [row for row in map(json.loads, kept) if row["seed"] == options.seed]
    done, (shard, shards) = {row["number"] for row in rows}, options.shard
    mine = (n for n in range(options.frames) if n // len(CYCLE) % shards == shard - 1)
    numbers = track([n for n in mine if n not in done], "Frames", console=Console(stderr=True))
    with options.keep.open("a") if options.keep else nullcontext() as file:
        for row in measure(numbers, options.seed, options.compare_every):
            rows.append(row)
            if file:
                print(json.dumps(row), file=file, flush=True)
    sys.exit(1 if report(rows) else 0)


if __name__ == "__main__":
    main()
