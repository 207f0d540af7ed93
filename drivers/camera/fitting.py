"""Fits a model of a known barcode, with unknown blur and lighting, to a profile.

    grey = paper(x) - contrast(x) * tone(blur * (ink + spread * edges)),  at warped positions x

The blur is a free-form kernel. Paper and contrast vary smoothly.
The fit is Gauss-Newton, with a weak prior on each parameter.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from drivers.camera.arrays import Array
from drivers.camera.symbologies import SAMPLES

QUIET = 5 * SAMPLES  # the blank quiet zone required at each end
REACH = 4 * SAMPLES  # of the blur kernel
KNOT_SPACING = 9 * SAMPLES
WARP_TERMS = 5
MODEL_ERROR = 0.012  # floor on the fit's error, as a share of the contrast

_TAPS = np.arange(-REACH, REACH + 1)
_BLUR = slice(0, len(_TAPS))
_SPREAD, _TONE = _BLUR.stop, _BLUR.stop + 1
_WARP = slice(_TONE + 1, _TONE + 1 + WARP_TERMS)


@dataclass(frozen=True)
class _Layout:
    """What depends only on the number of samples."""

    windows: Array  # for each sample, the places that the blur reaches
    warps: Array
    drifts: Array
    paper: slice
    contrast: slice
    stiffness: Array  # inverse covariance of the prior


class Fit:
    """`ink` fitted to `grey`, starting from a guess at each sample's position and at the blur."""

    def __init__(self, grey: Array, positions: Array, ink: Array, blur_sigma: float) -> None:
        self.ink = padded(ink)
        self._layout = layout = _layout(len(self.ink))
        self._grey, self._positions = grey, positions
        self._pitch = np.gradient(positions)
        self._edges = _edges(self.ink[None])[0]
        self._usual = np.zeros(len(layout.stiffness))
        kernel = np.exp(-0.5 * (_TAPS / blur_sigma) ** 2)
        self._usual[_BLUR] = kernel / kernel.sum()
        self._usual[layout.contrast] = 1
        self._usual[_TONE] = 0.4
        self._values = self._usual.copy()

        first = np.convolve(self.ink, self._usual[_BLUR], "same")
        first += 0.4 * first * (first - 1)
        seen = np.interp(positions, np.arange(len(grey)), grey)
        centred = first - first.mean()
        gain = min(float(centred @ seen / (centred @ centred)), -1e-3)
        self._grey = (grey - (seen.mean() - gain * first.mean())) / gain  # paper 0, ink 1
        self._linearise()

    def improve(self, steps: int) -> None:
        for _ in range(steps):
            self._values += np.linalg.solve(self._curvature, self._slope(self.residual))
            self._linearise()

    def penalties(self, rivals: Array) -> Array:
        """How much worse each row of ink would fit, with every parameter free to adapt to it.

        In squared contrasts, summed over the samples. Below zero, the rival fits better.
        """
        inks = np.vstack([self.ink[None], rivals], dtype=np.float32)
        inks += np.float32(self._values[_SPREAD]) * _edges(inks)
        kernel = self._values[None, _BLUR].astype(np.float32)
        blurred = cv2.filter2D(inks, -1, kernel, borderType=cv2.BORDER_CONSTANT)
        toned = blurred + np.float32(self._values[_TONE]) * blurred * (blurred - 1)
        residuals = self.residual + (toned[0] - toned) * self.contrast
        slopes = self._slope(residuals)
        regained = (slopes @ np.linalg.inv(self._curvature) * slopes).sum(axis=1)
        costs = (residuals * residuals).sum(axis=1) - regained
        return np.asarray(costs[1:] - costs[0])

    def _slope(self, residual: Array) -> Array:
        return np.asarray(residual @ self._jacobian - self._pull)

    def _linearise(self) -> None:
        layout, values = self._layout, self._values
        positions = self._positions + self._pitch * (layout.warps @ values[_WARP])
        seen = np.interp(positions, np.arange(len(self._grey)), self._grey)
        printed = np.zeros(len(self.ink) + 2 * REACH)
        printed[REACH:-REACH] = self.ink + values[_SPREAD] * self._edges
        shifted = printed[layout.windows]
        blurred = shifted @ values[_BLUR]
        bend = blurred * (blurred - 1)
        toned = blurred + values[_TONE] * bend
        self.contrast = np.maximum(layout.drifts @ values[layout.contrast], 0.02)
        model = layout.drifts @ values[layout.paper] + self.contrast * toned
        self.residual = seen - model
        self.variance = float(self.residual @ self.residual) / len(seen) + MODEL_ERROR**2

        response = self.contrast * (1 + values[_TONE] * (2 * blurred - 1))
        rise = np.zeros(len(seen))
        rise[1:-1] = 0.6 * (model[2:] - model[:-2])  # a plain difference is too flat at edges
        self._jacobian = jacobian = np.empty((len(seen), len(values)))
        jacobian[:, _BLUR] = shifted * response[:, None]
        jacobian[:, _SPREAD] = response * np.correlate(self._edges, values[_BLUR], "same")
        jacobian[:, _TONE] = self.contrast * bend
        jacobian[:, _WARP] = -rise[:, None] * layout.warps
        jacobian[:, layout.paper] = layout.drifts
        jacobian[:, layout.contrast] = layout.drifts * toned[:, None]
        # Neighbouring samples share their noise, so each says less than its variance suggests.
        stiffness = layout.stiffness * (2 * min(self.variance, 0.01))
        self._pull = stiffness @ (values - self._usual)
        self._curvature = jacobian.T @ jacobian + stiffness


def padded(ink: Array) -> Array:
    """Ink with its quiet zones, along the last axis."""
    quiet = np.zeros((*ink.shape[:-1], QUIET), ink.dtype)
    return np.concatenate([quiet, ink, quiet], axis=-1)


def _edges(inks: Array) -> Array:
    steps = abs(inks[:, 1:] - inks[:, :-1]) / 2
    edges = np.zeros_like(inks)
    edges[:, 1:] = steps
    edges[:, :-1] += steps
    return edges


@cache
def _layout(samples: int) -> _Layout:
    knots = round(samples / KNOT_SPACING) + 1
    at = np.linspace(0, knots - 1, samples)[:, None]
    drifts = np.exp(-0.5 * ((at - np.arange(knots)) / 0.65) ** 2)
    drifts /= drifts.sum(axis=1, keepdims=True)
    warps = np.polynomial.legendre.legvander(np.linspace(-1, 1, samples), WARP_TERMS - 1)
    paper = slice(_WARP.stop, _WARP.stop + knots)
    contrast = slice(paper.stop, paper.stop + knots)

    stiffness = np.zeros((contrast.stop, contrast.stop))
    taps, changes = np.eye(len(_TAPS)), np.diff(np.eye(knots), axis=0)
    lopsided = taps - taps[::-1]
    stiffness[_BLUR, _BLUR] = (
        np.diag((0.008 + 0.06 * np.exp(-0.5 * (_TAPS / 3) ** 2)) ** -2)
        + lopsided.T @ lopsided / 0.08**2
        + 1 / 0.02**2  # the taps add up to one
    )
    stiffness[_SPREAD, _SPREAD] = 1 / 0.25**2
    stiffness[_TONE, _TONE] = 1 / 0.25**2
    stiffness[_WARP, _WARP] = np.diag(np.array([1.5, 1.5, 1.0, 0.4, 0.2]) ** -2)
    for drift in (paper, contrast):
        stiffness[drift, drift] = changes.T @ changes / 0.08**2 + np.eye(knots)
    windows = np.arange(samples)[:, None] + np.arange(len(_TAPS))
    return _Layout(windows, warps, drifts, paper, contrast, stiffness)
