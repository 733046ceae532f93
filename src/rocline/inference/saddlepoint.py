"""Skovgaard's approximation to the tail of a sum that is sampled without replacement."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from rocline.inference.p_values import normal_tail

Floats = NDArray[np.float64]

_MOST_STEPS = 80
_SETTLED = 1e-10
_CENTRE = 0.2  # nearer the mean, in deviates, the formula is 0 / 0 and the tail is large anyway


def upper_tails(
    values: Floats,
    sizes: Floats,
    starts: NDArray[np.intp],
    drawn: Floats,
    observed: Floats,
    gap: Floats,
) -> Floats:
    """For each urn, the chance that `drawn` of its values add up to `observed` or more.

    The urns lie end to end from `starts`, with `sizes` of each value. Their values add up to 0 and
    are less than 1 apart. `gap` is the step of the sum, for the continuity correction.
    """
    lengths = np.diff(starts, append=len(sizes))

    def by_urn(terms: Floats) -> Floats:
        return np.add.reduceat(terms, starts)

    total = by_urn(sizes)
    share = drawn / total
    spread = drawn * (1 - share)
    z = (observed - gap / 2) / np.sqrt(spread * by_urn(sizes * values**2) / (total - 1))
    target = np.where(z > _CENTRE, observed - gap / 2, 0.0)
    odds, offset = np.log(share / (1 - share)), total * np.log1p(-share)

    def at(tilt: Floats) -> Floats:
        """Rows: the log likelihood ratio, Newton's step in two parts, curvature and gain."""
        logits = (odds + tilt[0]).repeat(lengths) + tilt[1].repeat(lengths) * values
        small = np.exp(-np.abs(logits))
        cumulant = by_urn(sizes * (np.maximum(logits, 0) + np.log1p(small))) + offset
        chosen = sizes * np.where(logits > 0, 1, small) / (1 + small)
        weight = sizes * small / (1 + small) ** 2
        lack, short = drawn - by_urn(chosen), target - by_urn(chosen * values)
        mass = by_urn(weight)
        centre = by_urn(weight * values) / mass
        scatter = by_urn(weight * (values - centre.repeat(lengths)) ** 2)
        slope = (short - centre * lack) / scatter
        ratio = tilt[0] * drawn + tilt[1] * target - cumulant
        gain = lack * lack / mass + slope * slope * scatter
        return np.array([ratio, lack / mass - centre * slope, slope, mass * scatter, gain])

    with np.errstate(all="ignore"):
        tilt, rate = np.zeros((2, len(total))), np.ones(len(total))
        best = at(tilt)
        for _ in range(_MOST_STEPS):
            if not (best[4] * rate > _SETTLED).any():
                break
            # A step may at most double the tilt, since the curvature can vanish far out.
            reach = (2 + np.abs(tilt).sum(axis=0)) / np.abs(best[1:3]).sum(axis=0)
            moved = tilt + best[1:3] * rate * np.fmin(reach, 1)
            trial = at(moved)
            better = (trial[0] > best[0]) & np.isfinite(trial).all(axis=0)
            tilt, best = np.where(better, moved, tilt), np.where(better, trial, best)
            rate = np.where(better, 1.0, rate / 4)
        root = np.sqrt(2 * best[0])
        wald = 2 * np.sinh(tilt[1] * gap / 2) / gap * np.sqrt(best[3] / spread)
        return normal_tail(np.where(z > _CENTRE, root + np.log(wald / root) / root, z))
