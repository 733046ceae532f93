"""The Mann-Whitney p-values of thousands of markers at once."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from rocline.inference import literature, mann_whitney
from rocline.inference.p_values import Alternative, normal_p
from rocline.inference.variance import ROUNDING_VARIANCE
from rocline.measures.segments import Curves
from rocline.methods import Method

Floats = NDArray[np.float64]

MOST_EXACT = 100  # markers with ties, each of which takes its own enumeration


def first_p_values(
    curves: Curves, alternative: Alternative, weighted: bool
) -> tuple[Floats, NDArray[np.bool_]]:
    """Each curve's p-value, and whether `exact_p` might improve on it."""
    auc, cases, squares, spread = curves.auc, curves.cases, curves.squares, curves.rank_variance()
    total, tied = cases.sum(axis=0), 1 - 12 * spread
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = spread * squares.sum(axis=0) * total / (total - 1)
        z = mann_whitney.deviate(auc, variance, cases.prod(axis=0), alternative)
        sizes = 1 / squares if weighted else cases
        rough = (spread > ROUNDING_VARIANCE) & mann_whitney.is_rough(sizes[0], sizes[1], tied)
    # A constant marker gives this result under every permutation.
    p_value = np.where(spread < ROUNDING_VARIANCE, 1.0, normal_p(z, alternative))
    if not rough.any():
        return p_value, rough

    steps, lengths = curves.pos.step + curves.neg.step, curves.lengths
    untied = rough & (np.maximum.reduceat(steps, lengths.cumsum() - lengths) <= 1) & (not weighted)
    for n_pos, n_neg in np.unique(cases[:, untied], axis=1).T.astype(np.int64).tolist():
        alike = untied & (cases[0] == n_pos) & (cases[1] == n_neg)
        if (exact := mann_whitney.untied_p(auc[alike], n_pos, n_neg, alternative)) is not None:
            p_value[alike], rough[alike] = exact, False
    if rough.any():
        own, lengths = rough.repeat(lengths), lengths[rough]
        worth = (sizes[:, rough] / cases[:, rough]).repeat(lengths, axis=1)
        steps = curves.pos.step[own] * worth[0] + curves.neg.step[own] * worth[1]
        lengths = np.add.reduceat(steps > 0, lengths.cumsum() - lengths, dtype=np.intp)
        n_pos, n_neg = sizes[:, rough]
        p_value[rough] = mann_whitney.saddlepoint_p(
            auc[rough], n_pos, n_neg, steps[steps > 0], lengths.cumsum() - lengths, alternative
        )
    return p_value, rough & (not weighted)


def exact_p(curve: Curves, alternative: Alternative) -> float | None:
    """The exact p-value of a single curve, unless that would take long."""
    n_pos, n_neg = map(int, curve.cases[:, 0])
    steps = curve.pos.step + curve.neg.step
    return mann_whitney.tied_p(curve.auc.item(), n_pos, n_neg, steps, alternative)


def false_discovery(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment. SciPy's takes a second to import, and refuses NaN."""
    count = np.count_nonzero(~np.isnan(p_values))
    falling = np.argsort(p_values)[:count][::-1]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[falling] = np.minimum.accumulate(p_values[falling] * count / np.arange(count, 0, -1))
    return adjusted


def screening_method(weighted: bool) -> Method:
    """How the p-values and q-values are found."""
    if weighted:
        refined = "with sampling weights taken as Kish's (1965) effective sizes, and by"
    else:
        refined = f"exactly (given ties, for the {MOST_EXACT} smallest p-values) or by"
    return Method(
        "Mann-Whitney",
        f"{mann_whitney.NORMAL.wording} or, where a class was small or the scores sparse, "
        f"{refined} Skovgaard's (1987) saddlepoint approximation; q-values are Benjamini and "
        "Hochberg's (1995)",
        *mann_whitney.SADDLEPOINT.references,
        literature.BENJAMINI,
        *[literature.KISH] * weighted,
        published=not weighted,
    )
