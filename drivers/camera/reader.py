"""Reads one frame: the libraries first, then our own decoder. Conflicting reads are rejected."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from drivers.camera import libraries
from drivers.camera.appearance import is_whole_barcode
from drivers.camera.arrays import Array
from drivers.camera.closed_set import ClosedSet, Evidence
from drivers.camera.libraries import Barcode
from drivers.camera.locating import is_blank, patches
from drivers.camera.profiles import Profile, profiles_along
from drivers.camera.straightening import Strip, straighten
from drivers.camera.symbologies import patterns, unusual_patterns
from drivers.device import SetupError

# These two bound the time that one frame can take.
MAX_PATCHES = 3
MAX_PROFILES = 16
LONG_CODE, LONG_CODE_BARS = 7, 24  # characters, and the fewest bars that they may show


@dataclass(frozen=True, eq=False)
class Sight:
    """What a frame shows. An outline with no payload is a barcode that could not be read."""

    payload: str | None = None
    outline: Array | None = None
    by_library: bool = False
    conflict: tuple[str, ...] = ()  # the different payloads that were read
    blank: bool = False  # nothing at all is in view


def missing_libraries() -> list[str]:
    """Advice for each barcode library that this machine lacks."""
    advice = []
    if libraries.zbar("code128") is None:
        advice.append(
            "libzbar is missing, so the camera reads without pyzbar. "
            f"To add it: {libraries.zbar_remedy()}"
        )
    if libraries.zxing("code128") is None:
        advice.append(
            "zxing-cpp is missing, so the camera reads without it. To add it: pip install zxing-cpp"
        )
    return advice


class Reader:
    def __init__(
        self, payloads: Iterable[str], symbology: str = "code128", own_decoder: bool = True
    ) -> None:
        # On arrays this small, thread pools only spin, on cores that the table needs.
        cv2.setNumThreads(1)
        threadpool_limits(1, "blas")
        self._known = dict.fromkeys(payloads).keys()
        self._symbology = symbology
        self._zxing, self._zbar = libraries.zxing(symbology), libraries.zbar(symbology)
        self._own_decoder = own_decoder
        self._closed_set = ClosedSet(patterns(self._known if own_decoder else (), symbology))
        if not (self._zxing or self._zbar or own_decoder):
            raise SetupError("own_decoder is off, and " + "; ".join(missing_libraries()))
        # ITF holds pairs of digits, so an odd number of them is printed with a zero in front.
        odd = [code for code in self._known if symbology == "itf" and len(code) % 2]
        self._unpadded = {"0" + code: code for code in odd if "0" + code not in self._known}

    def read(self, frame: Array) -> Sight:
        """`frame` is grey, one byte a pixel."""
        by_zxing = self._zxing(frame) if self._zxing else []
        # A small, faint barcode can lie in a frame that looks blank, so zxing-cpp is asked first.
        if not by_zxing and is_blank(frame):
            return Sight(blank=True)
        by_zbar = self._ask_zbar(frame, by_zxing)
        if not by_zxing and not by_zbar:
            own = self._look_closely(frame)[0]
            return own if own.payload else self._read_negative(frame) or own
        if agreed := self._agreement(by_zxing, by_zbar):
            return agreed

        # A library sometimes misreads despite the check symbol, so verify a lone read.
        first, payloads = (by_zxing or by_zbar)[0], self._payloads(by_zxing + by_zbar)
        if len(payloads) == 1 and self._own_decoder:
            objection = self._objection(frame, Barcode(min(payloads), first.outline))
            if objection and objection.payload is None:
                return objection
            payloads |= {objection.payload} if objection and objection.payload else set()
        return _sight(payloads, first.outline if by_zxing else _located(frame, first.outline))

    def _payloads(self, reads: list[Barcode]) -> set[str]:
        return {self._unpadded.get(read.payload, read.payload) for read in reads}

    def _ask_zbar(self, frame: Array, by_zxing: list[Barcode]) -> list[Barcode]:
        """pyzbar is slow, so it first gets only the area where zxing-cpp found a barcode."""
        if self._zbar is None:
            return []
        nearby = self._zbar(_around(frame, by_zxing[0].outline)) if by_zxing else []
        if nearby and self._payloads(nearby) == self._payloads(by_zxing):
            return nearby
        return self._zbar(frame) or nearby

    def _agreement(self, by_zxing: list[Barcode], by_zbar: list[Barcode]) -> Sight | None:
        """Returns what both libraries read, or a conflict if another known code was also read."""
        agreed = self._payloads(by_zxing) & self._payloads(by_zbar)
        for read in by_zxing:
            if self._payloads([read]) & agreed:
                known = self._known & self._payloads(by_zxing + by_zbar)
                return _sight(agreed | known, read.outline)
        return None

    def _read_negative(self, frame: Array) -> Sight | None:
        """Retries on the inverted frame, since neither library looks for light bars on dark."""
        negative = cv2.bitwise_not(frame)
        by_zxing = self._zxing(negative) if self._zxing else []
        return self._agreement(by_zxing, self._ask_zbar(negative, by_zxing)) if by_zxing else None

    def _objection(self, frame: Array, read: Barcode) -> Sight | None:
        """Returns our decoder's sight if it contradicts a library's read, or else None."""
        rows_read = profiles_along(frame, read.outline)
        if self._closed_set.bears_out(read.payload, rows_read):
            return None
        own, plausible = self._look_closely(frame, backing=read.payload)
        if own.payload:
            return None if own.payload == read.payload else own
        if own.outline is None or read.payload in plausible or read.payload not in self._known:
            return None
        # There are too many ways to print a code to try them on every frame, or for every code.
        unusual = ClosedSet(unusual_patterns(read.payload, self._symbology))
        all_rows = (profile for _, profile in islice(_profiles(frame), 2))
        return None if unusual.bears_out(read.payload, chain(rows_read, all_rows)) else own

    def _look_closely(self, frame: Array, backing: str | None = None) -> tuple[Sight, set[str]]:
        """Runs our decoder. Returns its sight, and the codes that it finds plausible.

        Stops once `backing`, a library's read, is plausible, or after one try if that is unknown.
        """
        unread = None
        plausible: set[str] = set()
        first: dict[str, Evidence] = {}
        tries = MAX_PROFILES if backing is None or backing in self._known else 1
        for strip, profile in islice(_profiles(frame), tries):
            for evidence in self._closed_set.weigh(profile):
                if not evidence.clears_doubt_of(first.setdefault(evidence.payload, evidence)):
                    continue
                if evidence.convincing:
                    return Sight(evidence.payload, strip.outline(profile)), plausible
                if evidence.plausible:
                    plausible.add(evidence.payload)
            if backing in plausible:
                break
            if payload := self._read_long_code(strip, profile):
                return Sight(payload, strip.outline(profile)), plausible
            if unread is None and is_whole_barcode(strip, profile, frame.shape):
                unread = strip.outline(profile)
        return Sight(outline=unread), plausible

    def _read_long_code(self, strip: Strip, profile: Profile) -> str | None:
        """Reads a long command barcode from the straightened strip: libraries miss it if tilted."""
        library = self._zxing or self._zbar
        if library is None or profile.bars < LONG_CODE_BARS:
            return None
        rows = cv2.resize(strip.grey, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
        payloads = {read.payload for read in library(np.clip(rows, 0, 255).astype(np.uint8))}
        return payloads.pop() if len(payloads) == 1 and len(min(payloads)) >= LONG_CODE else None


def _sight(payloads: set[str], outline: Array) -> Sight:
    if len(payloads) > 1:
        return Sight(outline=outline, conflict=tuple(sorted(payloads)))
    return Sight(min(payloads), outline, by_library=True)


def _profiles(frame: Array) -> Iterator[tuple[Strip, Profile]]:
    """Yields the two best profiles of each patch, then the rest."""
    later = []
    for patch in patches(frame)[:MAX_PATCHES]:
        if strip := straighten(frame, patch):
            tries = zip(repeat(strip), strip.profiles())
            yield from islice(tries, 2)
            later.append(tries)
    yield from chain(*later)


def _around(frame: Array, outline: Array) -> Array:
    """The outline's part of the frame, with its quiet zones."""
    low, high = outline.min(axis=0), outline.max(axis=0)
    room = 0.2 * (high - low).max() + 8
    left, top = np.maximum(low - room, 0).astype(int)
    right, bottom = (high + room).astype(int)
    return frame[top:bottom, left:right]


def _located(frame: Array, rough: Array) -> Array:
    """Refines pyzbar's outline, which may cover too little of the barcode to track it."""
    x, y = rough.mean(axis=0)
    for strip, profile in islice(_profiles(frame), 1):
        outline = strip.outline(profile)
        if cv2.pointPolygonTest(outline.astype(np.float32), (float(x), float(y)), True) > -8:
            return outline
    return rough
