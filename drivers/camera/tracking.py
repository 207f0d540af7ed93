"""Turns frames into one reading for each barcode that passes or lies in view. No I/O.

A code is reported when two frames agree on it. If it returns, it is reported again: with `once`
if the table was seen empty in between, and otherwise as a possible repeat.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from drivers.camera.arrays import Array
from drivers.camera.places import GLIMPSE_SECONDS, Place, Places
from drivers.camera.reader import Sight
from drivers.readings import NoRead, Scan

AGREEING_FRAMES = 2
FAILED_FRAMES = 3  # unreadable frames before a NoRead: fewer may be a glint
PASS_SECONDS = 0.5  # a barcode out of sight for longer has passed
PATIENCE_SECONDS = 2.0  # timeout for reading a barcode that stays in view


@dataclass
class _Pass:
    """One barcode's path through the view, and the evidence not yet reported."""

    first: Place
    last: Place
    travelled: float = 0  # in pixels
    settled: bool = False
    candidate: str | None = None
    votes: int = 0
    trusted: bool = False  # a library read the candidate, and no frame has said otherwise
    failures: int = 0
    failing_since: float = 0
    picture: Array | None = None
    sharpness: float = -1

    def settle(self) -> None:
        self.settled, self.candidate, self.votes, self.failures = True, None, 0, 0
        self.picture, self.sharpness = None, -1

    def is_followed_by(self, place: Place) -> bool:
        """Whether a barcode at `place` must be a new card, though the table was never empty."""
        was_a_barcode = self.settled or self.votes or self.failures >= FAILED_FRAMES
        if was_a_barcode and place.seen_at - self.last.seen_at > GLIMPSE_SECONDS:
            return not self.last.is_near(place)
        way, jump = self.last.centre - self.first.centre, place.centre - self.last.centre
        jumps_back = way @ jump < 0 and max(self.last.offset(place)) > 1.5
        went_straight = self.travelled < 1.3 * np.linalg.norm(way)
        return bool(jumps_back and went_straight and not self.first.is_near(self.last))

    def keep_if_sharpest(self, frame: Array) -> None:
        x, y, width, height = cv2.boundingRect(np.maximum(self.last.outline, 0).astype(np.int32))
        bars = frame[y : y + height, x : x + width]
        sharpness = float(cv2.Laplacian(bars, cv2.CV_32F).var()) if bars.size else 0
        # Among equally sharp frames, prefer the one with the card most centred.
        off_centre = abs(self.last.centre / frame.shape[::-1] - 0.5).max()
        if (sharpness := sharpness * (1 - off_centre)) > self.sharpness:
            self.picture, self.sharpness = frame, sharpness


class Tracker:
    def __init__(self, payloads: Iterable[str], position: str | None = None) -> None:
        self._known = frozenset(payloads)
        self._position = position
        self._counted = Places()
        self._pass: _Pass | None = None
        self._blank_frames = 0

    @property
    def frames_to_spare(self) -> int:
        """How many frames a reader that is behind may skip now."""
        if self._pass is None:
            return 1
        return 2 if self._pass.settled and not self._pass.votes else 0

    def see(self, frame: Array, sight: Sight, now: float) -> list[Scan | NoRead]:
        """`now` is in seconds, on any clock that does not run backwards."""
        readings = []
        self._counted.look(frame, barcode_in_view=sight.outline is not None)
        self._blank_frames = self._blank_frames + 1 if sight.blank else 0
        if sight.outline is None:
            blank = self._blank_frames >= 2  # one blank frame may be a glitch in the stream
            if last := self._pass and self._pass.last:
                over = blank or self._counted.is_clear(last) or now - last.seen_at > PASS_SECONDS
                readings = self.finish() if over else []
            if not self._pass or self._pass.settled:
                self._counted.note_absence(now, blank=blank)
            return readings

        place = Place(sight.outline, now)
        if self._pass and self._pass.is_followed_by(place):
            readings = self.finish()
            self._counted.lose_track()
        self._pass = passing = self._pass or _Pass(place, place)
        passing.travelled += float(np.linalg.norm(place.centre - passing.last.centre))
        passing.last = place
        reading: Scan | NoRead | None = None
        if sight.payload is None:
            self._see_failure(passing, sight.conflict, frame)
        else:
            reading = self._see_code(passing, sight.payload, sight.by_library, frame)
        if not reading and passing.failures >= FAILED_FRAMES:
            waited = now - passing.failing_since
            reading = self._fail(passing) if waited > PATIENCE_SECONDS else None
        return [*readings, reading] if reading else readings

    def finish(self) -> list[Scan | NoRead]:
        """Ends the pass. Returns a Scan or NoRead for a barcode not yet reported, if any."""
        passing, self._pass = self._pass, None
        if passing is None:
            return []
        glimpsed = passing.candidate in self._known
        if glimpsed and passing.trusted and not passing.settled:
            return [self._count(passing, str(passing.candidate))]
        if glimpsed or passing.failures >= FAILED_FRAMES or (passing.votes and not passing.settled):
            return [self._fail(passing)]
        return []

    def _see_code(
        self, passing: _Pass, payload: str, by_library: bool, frame: Array
    ) -> Scan | None:
        if self._counted.follow(payload, passing.last):
            passing.candidate, passing.votes = None, 0
            if not passing.settled:
                passing.settle()
            return None
        if payload != passing.candidate:
            passing.trusted = by_library and passing.candidate is None
            passing.candidate, passing.votes = payload, 0
        passing.votes += 1
        if passing.votes >= AGREEING_FRAMES:
            return self._count(passing, payload)
        passing.keep_if_sharpest(frame)
        return None

    def _see_failure(self, passing: _Pass, conflict: tuple[str, ...], frame: Array) -> None:
        if self._counted.follow(None, passing.last) and not (passing.settled or passing.votes):
            passing.settle()
        another_card = any(code in self._known and code not in self._counted for code in conflict)
        if passing.settled and (not another_card or None in self._counted):
            return
        if not passing.failures:
            passing.failing_since = passing.last.seen_at
        passing.trusted &= not conflict
        passing.failures += 1
        passing.keep_if_sharpest(frame)

    def _count(self, passing: _Pass, payload: str) -> Scan:
        passing.settle()
        return Scan(payload, self._position, once=self._counted.add(payload, passing.last))

    def _fail(self, passing: _Pass) -> NoRead:
        picture = passing.picture
        passing.settle()
        self._counted.add(None, passing.last)
        jpeg = None if picture is None else cv2.imencode(".jpg", picture)[1].tobytes()
        return NoRead(once=True, picture=jpeg)
