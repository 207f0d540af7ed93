"""A whole shoe, filmed to a video file, through `run` to MQTT. It plays in real time.

python -m benchmarks.camera_shoe --cards 396
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.filmed_shoe import play_filmed_shoe


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cards", type=int, default=396, help="before the cutting card")
    parser.add_argument("--seed", type=int, default=1001)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        shoe = play_filmed_shoe(Path(folder), options.cards, options.seed)
    right = sum(ours == true for ours, true in zip(shoe.published, shoe.dealt, strict=False))
    print(f"{shoe.frames:,} frames, {shoe.twins} pairs of twins, {shoe.cutting_cards} cutting card")
    print(f"{len(shoe.dealt)} rounds dealt, {len(shoe.published)} published, {right} right")
    print(f"incidents: {', '.join(shoe.incidents)}")
    sys.exit(0 if shoe.published == shoe.dealt and shoe.incidents == ["defective_barcode"] else 1)


if __name__ == "__main__":
    main()
