"""How many cards in real photos are named, after learning the deck from other photos of it.

    REFERENCE_DATA=FOLDER python -m benchmarks.felt_photos

The photos' labels are model-labelled. With --slant they are also warped as a slanted webcam would
see them, on a recoloured felt, blurred and compressed. Times are CPU time on one core.
"""

import argparse
import csv
import os
import sys
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from drivers.felt.learning import Sample, learn
from drivers.felt.outlines import contains
from drivers.felt.reader import read_cards

PHOTOGRAPHED_WIDTH = 130
FELTS = {"green": [0, 1, 2], "red": [0, 2, 1], "blue": [1, 0, 2]}


def photos(labels, width, slant=0, felt="green"):
    """Each picture, with the samples in it."""
    with labels.open(newline="") as file:
        rows = list(csv.DictReader(file))
    for name in dict.fromkeys(row["file"] for row in rows):
        mine = [row for row in rows if row["file"] == name]
        picture = cv2.imread(str(labels.parent / name))
        points = np.array([(row["x"], row["y"]) for row in mine], np.float32)
        if felt != "green":
            picture = recoloured(picture, mine, felt)
        if slant:
            picture, points = slanted(picture, points, slant)
        scale = width / PHOTOGRAPHED_WIDTH
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        if slant:
            soft = cv2.GaussianBlur(picture, (0, 0), 0.6)
            picture = cv2.imdecode(cv2.imencode(".jpg", soft, [cv2.IMWRITE_JPEG_QUALITY, 70])[1], 1)
        places = zip(mine, points * scale, strict=True)
        yield picture, [Sample(picture, row["card"], x, y) for row, (x, y) in places]


def recoloured(picture, rows, felt):
    cards = np.zeros(picture.shape[:2], np.uint8)
    for row in rows:
        corners = [(int(row[f"x{n}"]), int(row[f"y{n}"])) for n in range(1, 5)]
        cv2.fillConvexPoly(cards, np.array(corners), 1)
    cards = cv2.erode(cards, np.ones((9, 9), np.uint8))
    return np.where(cards[..., None], picture, picture[..., FELTS[felt]])


def slanted(picture, points, degrees):
    height, width = picture.shape[:2]
    turn, distance = np.radians(degrees), 1.8 * height
    centred = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
    tilt = np.array([[1, 0, 0], [0, np.cos(turn), 0], [0, -np.sin(turn) / distance, 1]])
    warp = np.array([[1, 0, 0.65 * width], [0, 1, height / 2], [0, 0, 1]]) @ tilt @ centred
    felt = np.median(picture[::8, ::8], axis=(0, 1)).tolist()
    seen = cv2.warpPerspective(picture, warp, (round(1.3 * width), height + 40), borderValue=felt)
    return seen, cv2.perspectiveTransform(points[None], warp)[0]


def measure(learned_from, read_on, *view):
    deck = learn([sample for _, samples in photos(learned_from, *view) for sample in samples])
    tally = Counter()
    for picture, samples in photos(read_on, *view):
        start = time.process_time()
        found = read_cards(picture, deck)
        tally["ms"] += (time.process_time() - start) * 1000
        tally["cards"] += len(samples)
        for each in found:
            outline = np.array(each.corners, np.float32)
            truth = [sample.card for sample in samples if contains(outline, sample.x, sample.y)]
            if each.card:
                tally["named" if truth == [each.card] else "wrong"] += 1
            else:
                tally["cannot tell" if truth else "stray"] += 1
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--widths", type=int, nargs="+", default=(130, 90, 60), metavar="PX")
    parser.add_argument("--slant", type=float, default=0, metavar="DEGREES")
    parser.add_argument("--felt", choices=FELTS, default="green")
    options = parser.parse_args()
    if not os.environ.get("REFERENCE_DATA"):
        sys.exit("Set REFERENCE_DATA to the folder that holds felt-photos.")
    folder = Path(os.environ["REFERENCE_DATA"]) / "felt-photos"
    cv2.setNumThreads(1)

    columns = "cards", "named", "cannot tell", "wrong", "stray"
    print(f"| learned from | px wide | {' | '.join(columns)} | ms a card |\n{'|---' * 8}|")
    passed = True
    for first, second in (("learn.csv", "read.csv"), ("read.csv", "learn.csv")):
        for width in options.widths:
            tally = measure(folder / first, folder / second, width, options.slant, options.felt)
            counts = " | ".join(str(tally[column]) for column in columns)
            print(f"| {first} | {width} | {counts} | {tally['ms'] / tally['cards']:.1f} |")
            passed &= tally["named"] >= 0.99 * tally["cards"] and not tally["wrong"]
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
