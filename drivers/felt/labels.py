"""Finds mislabelled cards in a deck: each rank has one index, each suit one pip.

A wrong label either duplicates a card or is part of a swap. So a slight doubt counts only if
another card confirms it, which lets a correct but blurred deck pass.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import median, mode

import cv2
import numpy as np

from drivers.camera.arrays import Array
from drivers.felt.deck import CARDS, RANKS, SUITS, Deck, twin_of
from drivers.felt.faces import Ink
from drivers.felt.marks import Box, Mark, first_pip

NUMBERS, COURTS = "23456789T", "JQK"
SAME_FIRST_PIP = ("23", "456789T")
MAX_LIKENESS = 0.98  # between two cards that are not twins
MIN_TWIN_GAP = 0.25  # as a share of the lower quartile of this deck's twin gaps
MIN_LAYOUT_LIKENESS = 0.6  # to the likest card of the same rank
RANK_DOUBT = 0.04  # by how much a card must be more like another rank than its own
# A suit's doubt is how many times better the other suit of its colour fits than its own.
LONE_SUIT_DOUBT, SWAPPED_SUIT_DOUBT = 2.5, 1.4
LEGIBLE_SUIT_DOUBT = 0.6  # highest median doubt at which index pips count as legible


def complaints(deck: Deck, samples: Mapping[str, Sequence[Array]]) -> list[str]:
    reasons = _suits(deck) | _ranks(deck) | _colours(deck)
    for card in CARDS:
        others = [flat for flat in samples[card] if flat is not deck.faces[card].flat]
        if names := {deck.name(flat) or card for flat in others} - {card}:
            reasons.setdefault(card, f"one of its pictures shows {min(names)}")
    mislabelled = [f"{card} looks mislabelled: {why}" for card, why in reasons.items()]
    return [*_alike(deck), *mislabelled, *_miscounted(deck)]


def _alike(deck: Deck) -> list[str]:
    def gap(card: str, other: str) -> float:
        ink = deck.faces[other].ink
        return 1 - max(deck.faces[card].match(turn).likeness for turn in (ink, ink.turned()))

    twins = {(card, twin_of(card)): gap(card, twin_of(card)) for card in CARDS if card[1] in "SH"}
    least = max(MIN_TWIN_GAP * np.quantile(list(twins.values()), 0.25), 0.002)
    pairs = [pair for pair in twins if twins[pair] < least]
    inks = [face.ink for face in deck.faces.values()]
    for first, second in np.argwhere(np.triu(_rough_likenesses(inks), 1) > 0.9):
        card, other = CARDS[first], CARDS[second]
        if other != twin_of(card) and gap(card, other) < 1 - MAX_LIKENESS:
            pairs.append((card, other))
    return [f"{card} and {other} cannot be told apart" for card, other in pairs]


def _rough_likenesses(inks: Sequence[Ink]) -> Array:
    upright = np.array([ink.rough_vector() for ink in inks])
    turned = np.array([ink.turned().rough_vector() for ink in inks])
    return np.asarray(np.maximum(upright @ upright.T, upright @ turned.T))


def _colours(deck: Deck) -> dict[str, str]:
    def blackness(card: str) -> float:
        left, top, right, _ = deck.marks.rank
        part = np.s_[top : deck.marks.suit.bottom, left:right] if card[0] in COURTS else np.s_[:]
        ends = deck.faces[card].ink, deck.faces[card].ink.turned()
        black = sum(float(end.black[part].sum()) for end in ends)
        return black / max(sum(float(end.shape[part].sum()) for end in ends), 1e-6)

    shares = {card: blackness(card) for card in CARDS}
    middle = float(np.mean(np.quantile(list(shares.values()), [0.25, 0.75])))
    black = {card: "it is black" for card in CARDS if card[1] in "HD" and shares[card] > middle}
    red = {card: "it is red" for card in CARDS if card[1] in "SC" and shares[card] < middle}
    return black | red if black and red else {}


def _ranks(deck: Deck) -> dict[str, str]:
    colourless = [face.ink._replace(black=face.ink.shape) for face in deck.faces.values()]
    layouts = _rough_likenesses(colourless)
    looks = {card: _rank(deck, card, row) for card, row in zip(CARDS, layouts, strict=True)}
    doubted = {card: rank for card, rank in looks.items() if rank != card[0]}
    unlike = {
        card: "it is like no other card of its rank, or is badly pictured"
        for card, row in zip(CARDS, layouts, strict=True)
        if card[0] in NUMBERS
        and np.sort(row[RANKS.index(card[0]) :: len(RANKS)])[-2] < MIN_LAYOUT_LIKENESS
    }
    return unlike | {
        card: f"it is like the other suits' {rank}"
        for card, rank in doubted.items()
        if any(other[0] == rank for other in doubted) and card[0] in doubted.values()
    }


def _rank(deck: Deck, card: str, layouts: Array) -> str:
    """The rank that the card is most like in the other suits, by its pips and its index."""
    by_suit = np.delete(layouts.reshape(len(SUITS), -1), SUITS.index(card[1]), axis=0)
    pips = dict(zip(RANKS, np.median(by_suit, axis=0).tolist(), strict=True))
    pips |= dict.fromkeys(COURTS, max(pips[rank] for rank in COURTS))

    def score(rank: str) -> float:
        peers = [rank + suit for suit in SUITS if suit != card[1]]
        ink = deck.faces[card].ink
        index = median(deck.ranks[peer].misfits(ink).min() for peer in peers)
        return float(2 * pips[rank] - index + RANK_DOUBT * (rank == card[0]))

    return max((rank for rank in RANKS if pips[rank] > pips[card[0]] - 0.03), key=score)


def _suits(deck: Deck) -> dict[str, str]:
    doubted = []
    for suits in ("SC", "HD"):
        for ranks in SAME_FIRST_PIP:
            pip = first_pip((deck.faces[ranks[0] + suit].ink for suit in suits), deck.marks)
            doubts = _suit_doubts(deck, ranks, suits, pip)
            doubted += _swapped(doubts)
            if len(ranks) > 2:  # One peer is too few to condemn a card by itself.
                doubted += [card for card in doubts if doubts[card] > LONE_SUIT_DOUBT]
        # Aces and courts have only the small pip in the index in common with other cards.
        doubts = _suit_doubts(deck, "A234" + COURTS, suits, deck.marks.suit)
        if median(doubts.values()) < LEGIBLE_SUIT_DOUBT:
            doubted += _swapped(doubts)
    return {card: f"its suit is like that of {twin_of(card)}" for card in doubted}


def _swapped(doubts: Mapping[str, float]) -> list[str]:
    doubted = [card for card in doubts if doubts[card] > SWAPPED_SUIT_DOUBT]
    return [card for card in doubted if twin_of(card) in doubted]


def _suit_doubts(deck: Deck, ranks: str, suits: str, box: Box) -> dict[str, float]:
    cards = [rank + suit for suit in suits for rank in ranks]
    marks = {card: Mark(deck.faces[card].ink, box) for card in cards}

    def misfit(card: str, suit: str) -> float:
        peers = [marks[rank + suit] for rank in ranks if rank != card[0]]
        return median(float(peer.misfits(deck.faces[card].ink).min()) for peer in peers)

    return {card: misfit(card, card[1]) / misfit(card, twin_of(card)[1]) for card in cards}


def _miscounted(deck: Deck) -> Iterator[str]:
    """Catches two ranks that are swapped in every suit."""
    counts = {rank: mode(_pip_count(deck, rank + suit) for suit in SUITS) for rank in NUMBERS}
    for (low, one), (high, other) in combinations(enumerate(NUMBERS, 2), 2):
        if (counts[one], counts[other]) == (high, low):
            yield f"{one} and {other} look mislabelled in every suit: they have each other's pips"


def _pip_count(deck: Deck, card: str) -> int:
    ink = (deck.faces[card].ink.shape > 0.6).view(np.uint8)
    bodies = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, _, stats, centres = cv2.connectedComponentsWithStats(bodies, connectivity=4)
    left, _, right, _ = deck.marks.all_pips
    areas = stats[1:, cv2.CC_STAT_AREA][(centres[1:, 0] > left) & (centres[1:, 0] < right)]
    return int((areas > 0.6 * areas.max(initial=0)).sum())
