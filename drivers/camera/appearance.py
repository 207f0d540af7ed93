"""Tells a barcode that will not read from a card's back, its pips or its index."""

import numpy as np

from drivers.camera.arrays import Array, quantile, smoothed
from drivers.camera.profiles import Profile
from drivers.camera.straightening import Strip

MAX_HEIGHT_IN_BARS = 14  # the stripes on a card's back are far longer than they are apart


def is_whole_barcode(strip: Strip, profile: Profile, frame_shape: tuple[int, ...]) -> bool:
    """Whether the strip shows short, straight bars on paper, fully in view."""
    corners = strip.outline(profile)
    height = float(np.linalg.norm(corners[0] - corners[3]))
    if strip.height > MAX_HEIGHT_IN_BARS * profile.width / profile.bars:
        return False
    if strip.patch.height > 2 * height:  # the stripes go on past a finger or a glare
        return False
    margin = 0.04 * np.ptp(corners, axis=0).max()
    if (corners < margin).any() or (corners > np.array(frame_shape[::-1]) - margin).any():
        return False

    room = max(3, round(0.15 * strip.height))
    across = profile.grey[max(0, profile.left - room) : profile.right + room]
    ink, space = quantile(across, 0.05), quantile(across, 0.9)
    paper = ink + 0.6 * (space - ink)
    if min(across[:2].mean(), across[-2:].mean()) < paper:
        return False
    bars = slice(profile.left, profile.right)
    ends_on_paper = [quantile(smoothed(row[bars], 1), 0.3) > paper for row in strip.beyond]
    straightness, stripiness = (
        _straightness(strip.grey[:, bars], strip.height),
        strip.patch.stripiness,
    )
    if profile.bars >= 8:
        return any(ends_on_paper) and straightness > 0.5 and stripiness > 0.3
    # A few bars may be all that is left of a barcode, but a letter has a few too.
    return all(ends_on_paper) and straightness > 0.93 and stripiness > 0.6


def _straightness(bars: Array, height: float) -> float:
    """The share of the pattern that is the same from top to bottom."""
    quarters = smoothed(bars[2:-2].reshape(4, 3, -1).mean(axis=1), 0.7)
    ripples = quarters - smoothed(quarters, height / 8)
    return float((ripples.mean(axis=0) ** 2).mean() / ((ripples**2).mean() + 1e-6))
