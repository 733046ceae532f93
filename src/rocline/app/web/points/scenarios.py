"""Several published curves side by side."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocline.analyses.curve.roc import Roc
from rocline.app.points import PointsAnalysis
from rocline.app.web.blocks import Block, signed, table
from rocline.measures.areas import height_range
from rocline.ranking.counts import ROUNDING


class Scenario(NamedTuple):
    name: str
    colour: int
    analysis: PointsAnalysis


def differences(scenarios: Sequence[Scenario]) -> Block:
    """Each scenario's figures, and how they differ from the first one's."""
    first = scenarios[0].analysis
    head = ["Scenario", "AUC", "Δ AUC", "Gini", "Best J", "Δ J"]
    if first.target is not None:
        head += [f"TPR at FPR {first.target.fpr:g}", "Δ TPR"]
    rows = []
    for name, _, own in scenarios:
        row = [
            name,
            *_beside(own.curve.auc, first.curve.auc, own is first),
            f"{own.curve.gini:.4f}",
            *_beside(own.cutoff.youden, first.cutoff.youden, own is first),
        ]
        if first.target is not None:
            at = first.target.fpr
            row += _beside(_height(own.curve, at), _height(first.curve, at), own is first)
        rows.append([*row, "reference" if own is first else standing(own.curve, first.curve)])
    return table(
        [*head, "Curve"],
        rows,
        colours=[scenario.colour for scenario in scenarios],
        note=(
            f"Differences are from {scenarios[0].name}. Points carry no sample size, so they "
            "cannot show whether a difference is more than chance."
        ),
    )


def standing(curve: Roc, reference: Roc) -> str:
    """Whether one curve is the better at every FPR, which a larger AUC does not promise."""
    # Along the chance diagonal, even a vertical step has a single height.
    along, reference_along = curve.fpr + curve.tpr, reference.fpr + reference.tpr
    corners = np.union1d(along, reference_along)
    gaps = np.interp(corners, along, curve.tpr) - np.interp(corners, reference_along, reference.tpr)
    above, below = gaps.max() > ROUNDING, gaps.min() < -ROUNDING
    if above and below:
        return "crosses it"
    return "never below it" if above else "never above it" if below else "the same"


def _height(curve: Roc, fpr: float) -> float:
    return height_range(curve.fpr, curve.tpr, fpr)[1]


def _beside(value: float, reference: float, is_reference: bool) -> tuple[str, str]:
    return f"{value:.4f}", "" if is_reference else signed(value - reference)
