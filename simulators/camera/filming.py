"""What a camera over the table sees as the dealer slides each card through its view."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from simulators.actions import Action, ShowCard, ShowCode
from simulators.camera import artwork, optics
from simulators.camera.artwork import Pixels
from simulators.camera.frames import drawn

FRAMES_PER_SECOND = 30
FRAMES_BETWEEN_CARDS = 3
# The barcode's distance from where it pauses, in frame widths: in, a moment's pause, and out.
PATH = (-0.7, -0.42, -0.2, -0.07, -0.02, 0, 0, 0.02, 0.07, 0.2, 0.42, 0.7)
EXPOSURE = 0.04  # the share of its way between two frames that a card is smeared over


class Scene:
    def __init__(self, seed: int = 0, symbology: str = "code128") -> None:
        self._rng, self._symbology = np.random.default_rng(seed), symbology
        self._camera = drawn(self._rng, {})
        self._light = optics.felt(self._rng)
        self._felt = optics.exposed(self._light, self._camera)

    def empty(self) -> Pixels:
        return self._sensed(self._felt)

    def frames(self, action: Action) -> Iterator[Pixels]:
        """Yields the frames of a card's pass, or nothing if a camera cannot see the action."""
        if not isinstance(action, ShowCard | ShowCode):
            return
        bits = artwork.modules(action.code, self._symbology)
        if isinstance(action, ShowCard) and action.worn:
            bits = artwork.destroyed(bits, self._rng, 10, 16)
        grey, cover = self._card(action.card if isinstance(action, ShowCard) else "", bits)
        for offset, speed in zip(PATH, np.gradient(PATH), strict=True):
            shift = round(offset * optics.WIDTH)
            here = slice(max(0, shift), optics.WIDTH + min(0, shift))
            there = slice(max(0, -shift), optics.WIDTH - max(0, shift))
            frame = self._felt.copy()
            np.copyto(frame[:, here], grey[:, there], where=cover[:, there])
            smear = math.ceil(speed * optics.WIDTH * EXPOSURE)
            yield self._sensed(cv2.blur(frame, (smear, 1)))
        for _ in range(FRAMES_BETWEEN_CARDS):
            yield self.empty()

    def _card(self, label: str, bits: Pixels) -> tuple[Pixels, Pixels]:
        """The frame with the card paused in it, and which of its pixels are the card."""
        rng = self._rng
        faults = drawn(rng, {"angle": (-15, 15), "defocus": (0.2, 0.5)})
        faults["tilt"] = rng.uniform(0, 900 / len(bits))  # a long barcode is held further off
        faults["module_px"] = min(self._camera["module_px"], 0.65 * optics.WIDTH / len(bits))
        centre = optics.WIDTH / 2 + rng.uniform(-30, 30), optics.HEIGHT / 2 + rng.uniform(-50, 50)
        light = self._light.copy()
        optics.lay(artwork.face(rng, label, bits, faults), light, rng, faults, centre)
        # Ink can be as dark as the felt, so the card is whatever its bright edge encloses.
        paper = cv2.findNonZero((light > 2 * self._light.max()).astype(np.uint8))
        cover = cv2.fillConvexPoly(np.zeros(light.shape, np.uint8), cv2.convexHull(paper), (1,))
        return optics.exposed(light, self._camera), cover > 0

    def _sensed(self, grey: Pixels) -> Pixels:
        return optics.sensed(grey, self._rng, self._camera["noise"])
