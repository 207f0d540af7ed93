"""Checks a deck's labels against one another: each rank has one index, each suit one pip.

A wrong label either repeats a card, or is one of several that have changed places. So a doubt
about one card counts only if another card bears it out, which spares a good but blurred deck.
"""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median

import cv2
import numpy as np

from drivers.camera.arrays import Array
from drivers.felt.deck import CARDS, RANKS, SUITS, Deck, twin_of
from drivers.felt.faces import Ink
from drivers.felt.marks import Box, likeness

NUMBERS, COURTS = "23456789T", "JQK"
SAME_TOP_PIPS = ("23", "456789T")
MAX_LIKENESS = 0.975  # between two cards
MAX_TWIN_LIKENESS = 0.994  # between two that differ only in the shape of their pips
MIN_LAYOUT_LIKENESS = 0.6  # to the likest card of the same rank
# By how much a mark must be more like another label's than its own.
RANK_DOUBT, SUIT_DOUBT = 0.04, 0.02


def complaints(deck: Deck, samples: Mapping[str, Sequence[Array]]) -> list[str]:
    suit_doubts = {card: _suit_doubt(deck, card) for card in CARDS}
    reasons = _suits(suit_doubts) | _ranks(deck) | _colours(deck)
    for card in CARDS:
        others = [flat for flat in samples[card] if flat is not deck.faces[card].flat]
        if names := {deck.name(flat) or card for flat in others} - {card}:
            reasons.setdefault(card, f"one of its pictures shows {min(names)}")
    mislabelled = [f"{card} looks mislabelled: {why}" for card, why in reasons.items()]
    return [*_alike(deck, suit_doubts), *mislabelled, *_miscounted(deck)]


def _alike(deck: Deck, suit_doubts: Mapping[str, float]) -> Iterator[str]:
    rough = np.array([face.ink.rough_vector() for face in deck.faces.values()])
    for index, (card, face) in enumerate(deck.faces.items()):
        turns = face.ink, face.ink.turned()
        near = np.max([rough[:index] @ ink.rough_vector() for ink in turns], axis=0)
        for other in (CARDS[number] for number in np.flatnonzero(near > 0.9)):
            is_twin = other == twin_of(card) and max(suit_doubts[card], suit_doubts[other]) < 0.02
            limit = MAX_TWIN_LIKENESS if is_twin else MAX_LIKENESS
            if other == twin_of(card) and card[0] == "A":
                limit = MAX_TWIN_LIKENESS  # Only the tiny pip in the index speaks for an ace.
            if max(deck.faces[other].compare(ink)[0][0] for ink in turns) > limit:
                yield f"{other} and {card} cannot be told apart"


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
    def layout(ink: Ink) -> Array:
        return ink._replace(black=ink.shape).rough_vector()

    inks = [face.ink for face in deck.faces.values()]
    upright = np.array([layout(ink) for ink in inks])
    turned = np.array([layout(ink.turned()) for ink in inks])
    layouts = np.maximum(upright @ upright.T, upright @ turned.T)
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
        index = median(_likeness(deck, card, peer, deck.marks.rank) for peer in peers)
        return float(index + 2 * pips[rank] + RANK_DOUBT * (rank == card[0]))

    return max((rank for rank in RANKS if pips[rank] > pips[card[0]] - 0.03), key=score)


def _suits(doubts: Mapping[str, float]) -> dict[str, str]:
    return {
        card: f"its suit is like that of {twin_of(card)}"
        for card in CARDS
        if min(doubts[card], doubts[twin_of(card)]) > 0
        and doubts[card] + doubts[twin_of(card)] > SUIT_DOUBT
    }


def _suit_doubt(deck: Deck, card: str) -> float:
    """How much more its pips are like those of the other suit of its colour than its own."""
    rank, suit = card
    group = next((ranks for ranks in SAME_TOP_PIPS if rank in ranks), None)
    box = deck.marks.top_pips if group else deck.marks.suit
    peers = (group or ("23" if rank == "A" else "A23" + COURTS)).replace(rank, "")
    return median(
        _likeness(deck, card, twin_of(peer + suit), box) - _likeness(deck, card, peer + suit, box)
        for peer in peers
    )


def _miscounted(deck: Deck) -> Iterator[str]:
    """Catches two ranks that are swapped in every suit. Blur merges pips, but never adds any."""
    for number, rank in enumerate(NUMBERS, 2):
        counts = sorted(_pip_count(deck, rank + suit) for suit in SUITS)
        if counts[1] > number:
            cards = ", ".join(rank + suit for suit in SUITS)
            yield f"{cards} look mislabelled: they have {counts[1]} pips"


def _pip_count(deck: Deck, card: str) -> int:
    ink = (deck.faces[card].ink.shape > 0.6).view(np.uint8)
    bodies = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, _, stats, centres = cv2.connectedComponentsWithStats(bodies, connectivity=4)
    left, _, right, _ = deck.marks.all_pips
    areas = stats[1:, cv2.CC_STAT_AREA][(centres[1:, 0] > left) & (centres[1:, 0] < right)]
    return int((areas > 0.6 * areas.max(initial=0)).sum())


def _likeness(deck: Deck, card: str, other: str, box: Box) -> float:
    """At the ends that match best, as a card may lie either way up, or have one index only."""
    ink, peer = deck.faces[card].ink, deck.faces[other].ink
    return max(float(likeness(ink, turn, box).max()) for turn in (peer, peer.turned()))
