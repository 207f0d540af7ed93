"""Still pictures of a few cards with one labelled fault, and a deck learned from clean ones."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator, default_rng

from drivers.felt.deck import CARDS, Deck
from drivers.felt.faces import flatten
from drivers.felt.learning import Sample
from drivers.felt.paper import CardSize
from simulators.camera.artwork import Pixels, pick
from simulators.camera.optics import compressed
from simulators.felt import artwork, painting
from simulators.felt.artwork import CENTRE, HEIGHT, ORDINARY, WIDTH, Design
from simulators.felt.painting import FELTS, SKINS, Pose
from simulators.felt.shapes import LAYOUTS, arc

FAULTS = (
    "clean",
    "clutter",
    "glare",
    "shadow",
    "blur",
    "shifted print",
    "finger",
    "covered pip",
    "touching",
    "overlapping",
)


class Still(NamedTuple):
    picture: Pixels
    cards: list[tuple[str, Pose]]  # those that lie face up


def still(fault: str, rng: Generator, design: Design = ORDINARY, width: float = 84) -> Still:
    """Two or three cards, about this many pixels wide."""
    size = round((5.6 if fault == "clutter" else 4.4) * width), round(2.6 * width)
    picture = painting.felt(size, pick(rng, list(FELTS)), rng)
    width *= rng.uniform(0.92, 1.08)
    if fault == "clutter":
        _clutter(picture, width, rng)
    choice = [card for card in CARDS if fault != "covered pip" or card[0] in LAYOUTS]
    cards = [(pick(rng, choice), pose) for pose in _poses(fault, width, size[1] / 2, rng)]
    for card, pose in cards:
        face = artwork.face(card, design)
        if fault == "covered pip":
            face = _covered(face, card, design, rng)
        shift_mm = 1.2 if fault == "shifted print" else 0.4
        painting.lay(picture, artwork.printed(face, rng, shift_mm), pose)
    for _, pose in cards:
        spot = pose.place(rng.uniform(0, (WIDTH, HEIGHT)))
        if fault == "finger":
            root = spot + np.array([rng.uniform(-1, 1), pick(rng, (-3, 3))]) * width
            painting.finger(picture, spot, root, rng.uniform(0.22, 0.34) * width, pick(rng, SKINS))
        elif fault in ("glare", "shadow"):
            picture = _relit(picture, fault, spot, width, rng)
    if fault == "blur":
        picture = _blurred(picture, width, rng)
    return Still(_photographed(picture, rng), cards)


def deck_samples(design: Design = ORDINARY, width: float = 84, seed: int = 0) -> list[Sample]:
    """Each card once, by itself on the felt."""
    return [Sample(picture, card, *pose[:2]) for card, pose, picture in _each(design, width, seed)]


def learned_deck(design: Design = ORDINARY, width: float = 84, seed: int = 0) -> Deck:
    """Quicker than `learn`, as it knows where each card lies and that its label is right."""
    flats = {
        card: flatten(picture, pose.corners().astype(np.float32))
        for card, pose, picture in _each(design, width, seed)
    }
    return Deck(flats, CardSize(width, width * HEIGHT / WIDTH))


def _each(design: Design, width: float, seed: int) -> Iterator[tuple[str, Pose, Pixels]]:
    rng, side = default_rng(seed), round(2 * width)
    for card in CARDS:
        picture = painting.felt((side, side), "green", rng)
        pose = Pose(side / 2, side / 2, width, rng.uniform(-8, 8))
        painting.lay(picture, artwork.printed(artwork.face(card, design), rng), pose)
        yield card, pose, _photographed(picture, rng)


def _poses(fault: str, width: float, y: float, rng: Generator) -> list[Pose]:
    is_close = fault in ("touching", "overlapping")
    turns = [pick(rng, (0, 0, 90)), pick(rng, (0, 0, 90))]
    if is_close and rng.random() < 0.3:
        turns = [0, 0, 90]
    askew = pick(rng, (0.5, 6)) if is_close else 12
    poses: list[Pose] = []
    for turn in turns:
        degrees = turn + pick(rng, (0, 180)) + rng.uniform(-askew, askew)
        down = y + rng.uniform(-1, 1) * min(askew, 6) * width / 30
        pose = Pose((1.0 if is_close else 1.15 + 1.85 * len(poses)) * width, down, width, degrees)
        if is_close and poses:
            pose = _against(pose, poses[-1])
            if fault == "overlapping":
                pose = pose._replace(x=pose.x - rng.uniform(0.05, 0.75) * width)
        elif is_close:
            pose = pose._replace(x=pose.x + 0.12 * width - pose.corners()[:, 0].min())
        poses.append(pose)
    return poses


def _against(pose: Pose, other: Pose) -> Pose:
    """Slides the card to the right until it only just touches the other."""
    low, high, fixed = other.x, other.x + 2 * pose.width, other.corners().astype(np.float32)
    for _ in range(10):
        pose = pose._replace(x=(low + high) / 2)
        shared = cv2.intersectConvexConvex(pose.corners().astype(np.float32), fixed)[0]
        low, high = (pose.x, high) if shared > 0 else (low, pose.x)
    return pose


def _clutter(picture: Pixels, width: float, rng: Generator) -> None:
    """A printed box, whose lines the cards may cross, and chips or a card that lies face down."""
    left, top = rng.uniform(0.1, 0.6, 2) * width
    box = round(left), round(top), round(3.6 * width), round(len(picture) - top - 0.1 * width)
    painting.print_box(picture, box, width)
    x, y = picture.shape[1] - 0.7 * width, len(picture) / 2
    if rng.random() < 0.5:
        painting.lay(picture, artwork.back(rng), Pose(x, y, width, rng.uniform(-8, 8)))
    else:
        for step in (-1, 0, 1):
            painting.chip(picture, x, y + step * rng.uniform(0.5, 0.9) * width, width, rng)


def _covered(face: Pixels, card: str, design: Design, rng: Generator) -> Pixels:
    """Scraps as white as the card hide pips, by preference so that it looks like a lower rank."""
    pips = LAYOUTS[card[0]]
    lower = [set(pips) - set(fewer) for fewer in LAYOUTS.values() if set(fewer) < set(pips)]
    hidden = pick(rng, lower) if lower and rng.random() < 0.7 else {pick(rng, pips)}
    wide, tall = np.array(design.pip_size) * (0.9 if card[0] == "A" else 0.62)
    face = face.copy()
    for pip in hidden:
        x, y = CENTRE + np.multiply(pip, design.pip_spread)
        artwork.fill(face, arc(x, y, wide, tall), artwork.PAPER)
    return face


def _relit(picture: Pixels, fault: str, spot: Pixels, width: float, rng: Generator) -> Pixels:
    x = (np.arange(picture.shape[1], dtype=np.float32) - np.float32(spot[0])) / width
    y = (np.arange(len(picture), dtype=np.float32)[:, None] - np.float32(spot[1])) / width
    if fault == "glare":
        wide, tall = rng.uniform(0.15, 0.6, 2)
        share = rng.uniform(0.3, 0.95) * np.exp(-((x / wide) ** 2)) * np.exp(-((y / tall) ** 2))
    else:
        turn = rng.uniform(0, 2 * np.pi)
        beyond = (x * np.cos(turn) + y * np.sin(turn)) / rng.uniform(0.08, 0.5)
        share = rng.uniform(0.1, 0.4) * np.clip(0.5 + beyond, 0, 1)
    share = share.astype(np.float32)
    light = np.full_like(picture, 255 if fault == "glare" else 0)
    return cv2.blendLinear(light, picture, share, 1 - share)


def _blurred(picture: Pixels, width: float, rng: Generator) -> Pixels:
    if rng.random() < 0.5:
        return cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.008, 0.028) * width)
    length = max(2, round(rng.uniform(0.03, 0.1) * width))
    return cv2.blur(picture, pick(rng, ((length, 1), (1, length))))


def _photographed(picture: Pixels, rng: Generator) -> Pixels:
    balance = np.diag(rng.uniform(0.7, 1.05) * rng.uniform(0.95, 1.05, 3))
    soft = cv2.GaussianBlur(cv2.transform(picture, balance), (3, 3), 0.5)
    jpeg = compressed(painting.sensed(soft, rng))
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))
