"""Tracks where already reported barcodes lie, and whether they have left.

A background model of the empty table tells a removed card from one hidden by a hand.
"""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from drivers.camera.arrays import Array, quantile

SIZE = (40, 30)  # of the thumbnails that are compared
NOTICEABLE = 14  # grey levels
DRIFT = 1  # grey levels a frame: the backdrop follows the light, and not a passing hand
GLIMPSE_SECONDS = 0.2  # out of sight for less, a barcode is still the same one
RELEARN_SECONDS = 10  # with no barcode in view for so long, the view is the new empty table
REMEMBERED = 8


@dataclass(frozen=True, eq=False)
class Place:
    outline: Array
    seen_at: float

    @property
    def centre(self) -> Array:
        return np.asarray(self.outline.mean(axis=0))

    def offset(self, other: "Place") -> tuple[float, float]:
        """How far away the other is, along this barcode and across it, in barcode lengths."""
        axis = max(self.outline[[1, 3]] - self.outline[0], key=lambda side: float(side @ side))
        (x, y), (dx, dy) = axis / (axis @ axis + 1), other.centre - self.centre
        return abs(float(dx * x + dy * y)), abs(float(dy * x - dx * y))

    def is_same(self, other: "Place") -> bool:
        along, across = self.offset(other)
        return along < 0.06 and across < 0.3  # the libraries outline only the rows they read

    def is_near(self, other: "Place") -> bool:
        return max(self.offset(other)) < 0.5


@dataclass
class _Entry:
    place: Place
    covering: int  # the most background cells covered while it was in view
    # "moved": its place has been empty, though not the whole view. "blank": the view has been
    # featureless, yet unlike the table, which a sleeve could also explain.
    state: Literal["here", "moved", "blank"] = "here"
    outdated: bool = False  # the background may have been relearned since


class Places:
    """Keyed by payload; None is a barcode that would not read."""

    def __init__(self) -> None:
        self._entries: dict[str | None, _Entry] = {}
        self._backdrop: Array | None = None
        self._covered = np.ones(SIZE[::-1], bool)
        self._covering = 0
        self._with_barcode = np.zeros(SIZE[::-1], np.float32)
        self._frame_size = np.array(SIZE)

    def __contains__(self, payload: str | None) -> bool:
        return payload in self._entries

    def look(self, frame: Array, *, barcode_in_view: bool) -> None:
        """Compares a frame with the background. Call it first for each frame."""
        coarse = cv2.resize(frame, (4 * SIZE[0], 4 * SIZE[1]))  # far cheaper than averaging all
        self._view = cv2.resize(coarse, SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)
        self._frame_size = np.array(frame.shape[::-1])
        if self._backdrop is not None:
            change = self._view - self._backdrop
            exposure = min(max(quantile(change, 0.5), -NOTICEABLE), NOTICEABLE)
            self._covered = abs(change - exposure) > NOTICEABLE
        if barcode_in_view:
            self._covering, self._with_barcode = int(self._covered.sum()), self._view

    def is_clear(self, place: Place) -> bool:
        """Whether the table shows at that place, and most of what hid it elsewhere has gone."""
        return self._is_vacant(place) and int(self._covered.sum()) <= 0.3 * self._covering

    def note_absence(self, now: float, *, blank: bool) -> None:
        """Call for a frame with no barcode. Forgets the barcodes that have left."""
        for payload, entry in list(self._entries.items()):
            vacant = self._is_vacant(entry.place)
            entry.outdated |= now - entry.place.seen_at > RELEARN_SECONDS
            if vacant and not entry.outdated and self._covered.sum() <= 0.3 * entry.covering:
                del self._entries[payload]
            elif blank:
                entry.state = "blank"
            elif vacant and entry.state == "here":
                entry.state = "moved"
        self._learn_backdrop(now, blank)

    def _learn_backdrop(self, now: float, blank: bool) -> None:
        if self._backdrop is not None and not (blank and not self._entries):
            if all(entry.outdated for entry in self._entries.values()):
                self._backdrop += np.clip(self._view - self._backdrop, -DRIFT, DRIFT)
        elif blank or not self._entries:
            self._backdrop = self._view
        elif all(now - each.place.seen_at > GLIMPSE_SECONDS / 2 for each in self._entries.values()):
            # A card was in view from the start: wait until most of its paper has gone.
            paper = 0.8 * self._with_barcode.max()
            if (self._view > paper).sum() <= 0.3 * (self._with_barcode > paper).sum():
                self._backdrop = self._view
                for entry in self._entries.values():
                    entry.outdated = True

    def follow(self, payload: str | None, place: Place) -> bool:
        """Whether this barcode is already reported. A None payload matches any near `place`."""
        for known, entry in self._entries.items():
            if entry.state != "here" or payload not in (known, None):
                continue
            followed = place.seen_at - entry.place.seen_at <= GLIMPSE_SECONDS
            if payload is None and not entry.place.is_near(place):
                continue
            if payload is None or followed or entry.place.is_same(place):
                # A partly covered barcode's outline is no evidence of a move.
                entry.place = (
                    place if payload == known else Place(entry.place.outline, place.seen_at)
                )
                entry.covering, entry.outdated = max(entry.covering, self._covering), False
                return True
        return False

    def add(self, payload: str | None, place: Place) -> bool:
        """Records a reading. Returns True if it is certainly a new card."""
        before = self._entries.pop(payload, None)
        staying = [item for item in self._entries.items() if item[1].state == "here"]
        self._entries = dict(staying[-REMEMBERED:]) | {payload: _Entry(place, self._covering)}
        return before is None or (before.state == "blank" and not before.place.is_same(place))

    def lose_track(self) -> None:
        for entry in self._entries.values():
            if entry.state == "here":
                entry.state = "moved"

    def _is_vacant(self, place: Place) -> bool:
        corners = np.clip(place.outline / self._frame_size * SIZE, 0, np.array(SIZE) - 1)
        (left, top), (right, bottom) = corners.min(0).astype(int), corners.max(0).astype(int)
        return bool(self._covered[top : bottom + 1, left : right + 1].mean() < 0.1)
