"""How much a fitted formula's AUC flatters it, found by refitting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inference.areas import Auc
from rocline.inference.bounds import wald_bounds
from rocline.inference.design import to_design
from rocline.inference.estimate import Estimate
from rocline.inference.intervals import Measured
from rocline.inference.literature import DELONG, WILSON
from rocline.inference.logistic import fit_logistic
from rocline.measures.areas import auc
from rocline.measures.outcomes import Floats
from rocline.measures.segments import Curves
from rocline.methods import Method
from rocline.ranking import threads
from rocline.ranking.counts import Counts
from rocline.ranking.segments import matrix_segments

_HELD_OUT = 20  # one case in this many
# The order of the cases settles long before the coefficients do.
_TOLERANCE = 1e-3
_CELLS_AT_ONCE = 1 << 15
_SHIFTED = Method(
    "Wald on DeLong's variance, shifted",
    "between the apparent AUC's Wald limits on DeLong's variance, each less the optimism",
    DELONG,
    "Noma H, Shinozaki T, Iba K, Teramukai S, Furukawa TA (2021). Confidence intervals of "
    "prediction accuracy measures for multivariable prediction models based on the "
    "bootstrap-based optimism correction methods. Stat Med 40:5691-5701.",
)
_SPANNING = Method(
    "Wilson score, from the corrected to the apparent AUC",
    "from the lower Wilson score limit of the corrected AUC to the upper one of the apparent AUC, "
    "both on the effective sample size that DeLong's variance gives the apparent AUC; for the "
    "lower limit, that size is divided by 1 + min(1, optimism / (apparent AUC - 0.5))",
    DELONG,
    WILSON,
    published=False,
)


def optimism_method(bootstrap: bool, refits: int) -> Method:
    """The correction's name and description."""
    if bootstrap:
        return Method(
            f"Harrell's bootstrap, {refits:,} refits",
            f"Harrell's bootstrap: the mean, over {refits:,} resamples stratified by class, of the "
            "refitted model's AUC on its resample less its AUC on all cases",
            "Harrell FE, Lee KL, Mark DB (1996). Multivariable prognostic models: issues in "
            "developing models, evaluating assumptions and adequacy, and measuring and reducing "
            "errors. Stat Med 15:361-387.",
        )
    return Method(
        f"cross-validation, {refits:,} refits",
        f"repeated cross-validation: {refits:,} times, a random {1 / _HELD_OUT:.0%} of each class "
        "(at least one case) was held out, and the AUC on those cases of the model refitted "
        "without them was subtracted from that of the model fitted to all",
        "Smith GCS, Seaman SR, Wood AM, Royston P, White IR (2014). Correcting for optimistic "
        "prediction in small data sets. Am J Epidemiol 180:318-324.",
    )


def corrected_auc(apparent: Counts, corrected: float, level: float, published: bool) -> Estimate:
    """The interval of a corrected AUC, from the curve on the fitted cases.

    Shifting both limits by the optimism would cover too rarely, since the optimism varies too.
    """
    share = Measured(to_design(apparent), Auc(), auc(apparent)).share
    if published:
        low, high = map(float, wald_bounds(corrected, share.variance, level))
        return Estimate(corrected, low, high, share.variance**0.5, level, _SHIFTED)
    # A lead that is all optimism is a chi-square's, whose variance is twice a normal deviate's.
    flattery, lead = max(share.value - corrected, 0), max(share.value - 0.5, 1e-9)
    shifted = share._replace(value=corrected, size=share.size / (1 + min(flattery / lead, 1)))
    ends = [each.estimate(level, _SPANNING) for each in (shifted, share)]
    low, high = min(end.low for end in ends), max(end.high for end in ends)
    return Estimate(corrected, low, high, None, level, _SPANNING)


def linear_scores(coefficients: Floats, terms: Floats) -> Floats:
    """The sum of coefficient x term. Unlike a matrix product, it gives equal rows equal scores."""
    scores: Floats = coefficients[..., 0, None] * terms[0]
    for place in range(1, len(terms)):
        scores += coefficients[..., place, None] * terms[place]
    return scores


def optimism(
    terms: Floats,
    positive: NDArray[np.bool_],
    coefficients: Floats,
    seed: int,
    refits: int,
    bootstrap: bool,
) -> float:
    """The apparent AUC less that to be expected on new cases. A seed gives every model one draw."""
    classes, size = (np.flatnonzero(positive), np.flatnonzero(~positive)), len(positive)
    at_once = max(_CELLS_AT_ONCE // size, 1)

    def refitted(amounts: Any) -> Floats:
        fits = fit_logistic(terms, positive, amounts, coefficients, tolerance=_TOLERANCE)
        return fits.coefficients

    def by_bootstrap(rng: np.random.Generator, count: int) -> Floats:
        drawn = np.hstack([rng.choice(own, (count, len(own))) for own in classes])
        times = np.array([np.bincount(own, minlength=size) for own in drawn])
        scores = linear_scores(refitted(times.astype(np.float64)), terms)
        return _aucs(scores, positive, times) - _aucs(scores, positive)

    def by_holding_out(rng: np.random.Generator, count: int) -> Floats:
        held = np.array([_held_out(rng, classes) for _ in range(count)])
        amounts = np.ones((count, size))
        np.put_along_axis(amounts, held, 0, axis=1)
        seen, unseen = (
            _aucs(linear_scores(own, terms[:, held]), positive[held[0]])
            for own in (coefficients, refitted(amounts))
        )
        return seen - unseen

    def batch(start: int) -> Floats:
        rng, count = np.random.default_rng([seed, start]), min(at_once, refits - start)
        return (by_bootstrap if bootstrap else by_holding_out)(rng, count)

    gaps = threads.map_threads(
        batch, range(0, refits, at_once), threads.thread_count(size * refits)
    )
    return float(np.concatenate(gaps).mean())


def _held_out(rng: np.random.Generator, classes: Sequence[NDArray[np.intp]]) -> NDArray[np.intp]:
    sizes = [max(len(own) // _HELD_OUT, 1) for own in classes]
    return np.concatenate([rng.choice(*each, False) for each in zip(classes, sizes, strict=True)])


def _aucs(scores: Floats, positive: NDArray[np.bool_], frequency: Any = None) -> Floats:
    return Curves(matrix_segments(scores, positive, "higher", None, frequency)).auc
