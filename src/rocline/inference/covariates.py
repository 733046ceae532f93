"""Judge each positive against the negatives that have its covariates."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rocline.inference.influence import covariance, row_influence
from rocline.inference.resampling import Rng, require_few_draws, to_generator
from rocline.inference.variance import Spread, above_rounding, placement_sums
from rocline.inputs.scores import Direction
from rocline.measures.segments import Curves
from rocline.ranking.counts import Counts
from rocline.ranking.segments import matrix_segments
from rocline.ranking.threads import map_threads, thread_count

Floats = NDArray[np.float64]

_CELLS_AT_ONCE = 1 << 17
# Residuals smaller than this part of the scores' own spread are rounding.
_EXACT_FIT = 1e-10
_MOST_DRAWS = 10**9  # about a minute, since each resample is fitted and sorted
_STEP = 2.5  # in standard errors of the slopes


def over_strata(curves: Sequence[Counts], auc: Floats) -> Spread:
    """The strata's AUCs, weighted by their positives. Each stratum has 2 or more negatives.

    The positives' placements vary about that mean, which allows for estimating the weights too.
    """
    pos, neg = np.array([(curve.total_pos, curve.total_neg) for curve in curves], np.float64).T
    n_pos = float(pos.sum())
    shares = pos / n_pos
    mean, variance = min(float(pos @ auc) / n_pos, 1.0), 0.0
    for curve, own, share, p, n in zip(curves, auc, shares, pos, neg, strict=True):
        sums = placement_sums(curve.tp, curve.fp)
        of_pos = sums.positives.variance_about(1 - mean, p, n) * n_pos / (n_pos - 1)
        variance += share**2 * (of_pos + sums.negatives.variance_about(own, n, p) * n / (n - 1))
    return Spread(mean, above_rounding(float(variance)), n_pos, 1 / float(shares**2 @ (1 / neg)))


class LinearModel:
    """Least squares among the negatives. `terms` has a row per term, and a column per case."""

    def __init__(self, terms: Floats, scores: Floats, positive: NDArray[np.bool_]) -> None:
        self._positive, self._negatives = positive, (~positive).nonzero()[0]
        columns = np.vstack((terms, scores))
        own = columns[:, self._negatives]
        # Standard units keep the equations well conditioned.
        # Scaling by a power of two is exact, and keeps squares from overflowing or vanishing.
        _, power = np.frexp(abs(own).max(axis=1))
        own = np.ldexp(own, -power[:, None])
        self._centre, self._scale = np.ldexp([own.mean(axis=1), own.std(axis=1)], power)
        self._scale[self._scale == 0] = 1
        columns = (columns - self._centre[:, None]) / self._scale[:, None]
        self._columns = np.vstack((np.ones(len(scores)), columns))
        self._known = self._columns[:, self._negatives]
        self._fit = self._fits(np.ones((1, len(self._negatives))))

    @property
    def is_determined(self) -> bool:
        """Whether each term varies among the negatives in a way that the others do not."""
        terms = self._known[:-1]
        return bool(np.linalg.matrix_rank(terms @ terms.T, rtol=_EXACT_FIT) == len(terms))

    @property
    def coefficients(self) -> tuple[float, Floats]:
        """The intercept and the slopes, in the units given."""
        slopes = self._fit[0, 1:] * self._scale[-1] / self._scale[:-1]
        level = self._centre[-1] + self._fit[0, 0] * self._scale[-1]
        return float(level - slopes @ self._centre[:-1]), slopes

    @property
    def residuals(self) -> Floats:
        """Each score less that expected of a negative with its covariates."""
        return self._residuals(self._fit)[0] * self._scale[-1]  # type: ignore[no-any-return]

    def variance(self, counts: Counts, auc: float) -> float:
        """The large-sample variance of the residuals' AUC, whose `counts` have kept their rows.

        A negative acts through its placement, as in DeLong's variance, and through the slopes.
        """
        terms, fit = self._known[:-1], self._fit[0]
        pulls = np.linalg.solve(terms @ terms.T, terms)
        spare = np.maximum(1 - np.einsum("tn,tn->n", terms, pulls), _EXACT_FIT)
        pulls *= self._residuals(self._fit)[0, self._negatives] / spare
        axes, errors, parts = np.linalg.svd(pulls[1:], full_matrices=False)
        influence = row_influence(counts, auc)
        for axis, part in zip((axes * errors).T, parts, strict=True):
            move = _STEP * np.r_[0, axis]
            moved = self._residuals(np.array([fit + move, fit - move]))
            up, down = Curves(matrix_segments(moved, self._positive, counts.direction)).auc
            # The steeper side, since tied scores make the AUC jump where a slope changes sign.
            influence[self._negatives] += max(up - auc, auc - down, key=abs) / _STEP * part
        return covariance([influence], self._positive).item()

    def bootstrap(self, direction: Direction, replicates: int, rng: Rng) -> Floats:
        """The residuals' AUC in each resample of the two classes, with the model fitted anew."""
        size = len(self._positive)
        require_few_draws(size, replicates, _MOST_DRAWS)
        classes = self._positive.nonzero()[0], self._negatives
        batch = max(_CELLS_AT_ONCE // size, 1)
        counts = [min(batch, replicates - done) for done in range(0, replicates, batch)]

        def run(task: tuple[int, np.random.Generator]) -> Floats:
            count, generator = task
            drawn = [own[generator.integers(len(own), size=(count, len(own)))] for own in classes]
            cells = np.hstack(drawn) + np.arange(0, count * size, size)[:, None]
            times = np.bincount(cells.ravel(), minlength=count * size).reshape(count, size)
            residuals = self._residuals(self._fits(times[:, self._negatives]))
            return Curves(matrix_segments(residuals, self._positive, direction, None, times)).auc

        tasks = list(zip(counts, to_generator(rng).spawn(len(counts)), strict=True))
        return np.concatenate(map_threads(run, tasks, thread_count(size * replicates)))

    def _fits(self, times: NDArray[np.number]) -> Floats:
        """The coefficients for each row of counts of the negatives."""
        products = (times[:, None] * self._known[:-1]) @ self._known.T
        # A resample may lose a rare category, whose term then has no effect.
        inverse = np.linalg.pinv(products[..., :-1], rtol=_EXACT_FIT, hermitian=True)
        return (inverse @ products[..., -1:])[..., 0]  # type: ignore[no-any-return]

    def _residuals(self, fits: Floats) -> Floats:
        # Term by term, so that equal rows get equal residuals, which BLAS does not promise.
        residuals = np.tile(self._columns[-1], (len(fits), 1))
        for slopes, term in zip(fits.T, self._columns[:-1], strict=True):
            residuals -= slopes[:, None] * term
        residuals[np.abs(residuals) < _EXACT_FIT] = 0
        return residuals
