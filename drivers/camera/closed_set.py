"""Our own decoder: matches a brightness profile against the table's known codes.

Template matching proposes a code, but would take a foreign code for the nearest card. So the
proposal is fitted, and must beat every other symbol in each place, and every damaged variant.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from drivers.camera.arrays import Array, smoothed
from drivers.camera.fitting import QUIET, Fit, padded
from drivers.camera.profiles import Profile
from drivers.camera.symbologies import SAMPLES, Pattern

TEMPLATE_BLURS = (0.5 * SAMPLES, 1.0 * SAMPLES)
END_SLIPS = (-2.2, -1.4, -0.7, 0, 0.7, 1.4)  # in modules, outwards; blur makes bars look longer
BOWS = (-4, -3, -2, -1, 0, 1, 2, 3, 4)  # how far perspective moves the middle, in modules
DRIFT = 4 * SAMPLES  # slower changes come from the lighting, not the bars
MIN_LIKENESS = 0.8


class Evidence(NamedTuple):
    """Margins are in units of the fit's own unexplained variance."""

    payload: str
    misfit: float  # root mean square, as a share of the contrast
    worst_stretch: float  # the same, over the worst three modules
    symbol_margin: float  # over the best other symbol, in the weakest place
    code_margin: float  # over the best other code that a scanner would accept
    damage_margin: float  # over the same code with a band blanked or blotted
    checked: bool  # it has a check symbol

    @property
    def convincing(self) -> bool:
        fits = self.misfit < 0.12 and self.worst_stretch < 0.28
        return (
            fits and self.code_margin > 50 and self.symbol_margin > 10 and self.damage_margin > 20
        )

    @property
    def plausible(self) -> bool:
        """Too weak to decode by, but enough to confirm a library's read."""
        return self.code_margin > 10 and self.damage_margin > 0

    def clears_doubt_of(self, first: "Evidence") -> bool:
        """Whether this outweighs signs of damage in `first`, the same code's first evidence.

        `first` averages the most rows. In a few rows, a scratch or a finger can mimic a missing
        bar or space, or, with no check symbol, turn one character into another.
        """
        if not self.checked and first.symbol_margin < -10 and self.symbol_margin < 100:
            return False
        return first.damage_margin > 0 or (first.damage_margin > -30 and self.damage_margin > 60)


class _Proposal(NamedTuple):
    likeness: float
    pattern: Pattern
    positions: Array
    blur: float


class ClosedSet:
    def __init__(self, patterns: Iterable[Pattern]) -> None:
        by_length = defaultdict(list)
        for pattern in patterns:
            by_length[len(pattern.ink)].append(pattern)
        self._families = [_Family(members) for members in by_length.values()]

    def weigh(self, profile: Profile) -> Iterator[Evidence]:
        """The evidence for the likeliest few codes."""
        proposals = [
            proposal
            for family in self._families
            if family.could_be(profile)
            for proposal in family.propose(profile)
        ]
        proposals.sort(key=lambda proposal: -proposal.likeness)
        for proposal in proposals[:2]:
            if proposal.likeness >= max(MIN_LIKENESS, proposals[0].likeness - 0.04):
                yield _examine(profile, proposal)

    def bears_out(self, payload: str, profiles: Iterable[Profile]) -> bool:
        """Whether any profile supports a library's read of `payload`."""
        weighed = (evidence for profile in profiles for evidence in self.weigh(profile))
        return any(evidence.plausible and evidence.payload == payload for evidence in weighed)


class _Family:
    """Patterns of one length, which are compared with a profile all at once."""

    def __init__(self, members: list[Pattern]) -> None:
        self._members = members
        inks = np.array([member.ink for member in members])
        self._length = inks.shape[1]
        self._bars = int((np.diff(inks[0]) < 0).sum()) + 1
        inks = padded(inks)
        blurred = np.vstack([smoothed(-inks, blur) for blur in TEMPLATE_BLURS])
        ripples = _unit(blurred - smoothed(blurred, DRIFT))
        self._templates = np.vstack([ripples, ripples[:, ::-1]])
        share = (np.arange(inks.shape[1]) - QUIET + 0.5) / self._length
        left, right, bow = (
            axis.reshape(-1, 1) * SAMPLES / self._length
            for axis in np.meshgrid(END_SLIPS, END_SLIPS, BOWS)
        )
        bent = share + bow * 4 * share * (1 - share)
        self._shares = bent * (1 + right + left) - left
        # The profile is resampled once, finely, so that every guess at its shape is a look-up.
        self._fine = np.arange(self._shares.min(), self._shares.max() + 0.01, 0.25 / self._length)
        self._lookup = np.searchsorted(self._fine + 0.125 / self._length, self._shares)

    def could_be(self, profile: Profile) -> bool:
        """Whether size and bar count fit, allowing for bars that are merged or split."""
        module = profile.width * SAMPLES / self._length
        return module >= 0.8 and self._bars - 14 <= profile.bars <= self._bars + 5

    def propose(self, profile: Profile) -> Iterator[_Proposal]:
        start, columns = profile.left - 0.5, np.arange(len(profile.grey))
        fine = np.interp(start + self._fine * profile.width, columns, profile.grey)
        fine = fine.astype(np.float32)
        ripples = smoothed(fine, 4 * 0.8) - smoothed(fine, 4 * DRIFT)
        likeness = _unit(ripples.take(self._lookup)) @ self._templates.T
        best = likeness.max(axis=0).reshape(-1, len(self._members))
        for member in np.argsort(-best.max(axis=0))[:2]:
            variant = int(best[:, member].argmax())
            backwards, blur = divmod(variant, len(TEMPLATE_BLURS))
            shape = likeness[:, variant * len(self._members) + member].argmax()
            place = start + self._shares[shape] * profile.width
            yield _Proposal(
                float(best[variant, member]),
                self._members[member],
                place[::-1] if backwards else place,
                TEMPLATE_BLURS[blur],
            )


def _unit(rows: Array) -> Array:
    return np.asarray(rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-6)[:, None])


def _examine(profile: Profile, proposal: _Proposal) -> Evidence:
    pattern, ink = proposal.pattern, proposal.pattern.ink
    grey = smoothed(profile.grey, 0.6 * profile.width / len(ink))
    fit = Fit(grey, proposal.positions, ink, proposal.blur)
    fit.improve(steps=4)

    rivals = [*_other_symbols(pattern, fit.ink), _damaged(fit.ink)]
    penalties = fit.penalties(np.vstack(rivals)) / fit.variance
    starts = np.cumsum([0, *map(len, rivals[:-1])])
    *symbols, damage = np.minimum.reduceat(penalties, starts)
    symbols.sort()
    stretch = np.convolve(fit.residual**2, np.ones(3 * SAMPLES) / (3 * SAMPLES), "valid")
    return Evidence(
        pattern.payload,
        misfit=fit.variance**0.5,
        worst_stretch=float(stretch.max()) ** 0.5,
        symbol_margin=symbols[0],
        code_margin=symbols[0] + symbols[1] if pattern.checked else symbols[0],
        damage_margin=damage,
        checked=pattern.checked,
    )


def _other_symbols(pattern: Pattern, ink: Array) -> Iterator[Array]:
    """For each symbol position, yields the barcode with every other symbol there."""
    start = QUIET
    for symbol in pattern.symbols:
        count, width = symbol.alphabet.shape
        if count > 1:
            rivals = np.tile(ink, (count - 1, 1))
            rivals[:, start : start + width] = np.delete(symbol.alphabet, symbol.value, axis=0)
            yield rivals
        start += width


def _damaged(ink: Array) -> Array:
    """The barcode with three neighbouring modules of ink gone, or three of paper inked."""
    rivals = []
    for shade in (0, 1):
        places = QUIET + np.flatnonzero(ink[QUIET:-QUIET] != shade)
        first, last = places[: 1 - 3 * SAMPLES : SAMPLES], places[3 * SAMPLES - 1 :: SAMPLES]
        samples = np.arange(len(ink))
        rivals.append(
            np.where((first[:, None] <= samples) & (samples <= last[:, None]), shade, ink)
        )
    return np.vstack(rivals)
