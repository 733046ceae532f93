"""Several published curves side by side."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rocline.analyses.curve.roc import Roc
from rocline.app.published.curve import Published
from rocline.inference.estimate import limits
from rocline.measures.areas import height_range
from rocline.phrasing import cell, ci_title, fixed
from rocline.ranking.counts import ROUNDING
from rocline.sections import Section


def differences(curves: Sequence[Published]) -> Section:
    """Each curve's numbers, and how they differ from the first one's."""
    first = curves[0]
    target = first.settings.target
    head = ["Curve", "AUC", "Δ AUC", ci_title(first.settings.level) + " of AUC", "Best J", "Δ J"]
    if target is not None:
        head += [f"TPR at FPR {target[0]:g}", "Δ TPR"]
    rows = []
    for own in curves:
        row = [
            own.name,
            *_beside(own.curve.auc, first.curve.auc, own is first),
            limits(own.auc_interval),
            *_beside(own.best.youden, first.best.youden, own is first),
        ]
        if target is not None:
            height, base = (
                height_range(c.fpr, c.tpr, target[0])[1] for c in (own.curve, first.curve)
            )
            row += _beside(height, base, own is first)
        rows.append([*row, "reference" if own is first else standing(own.curve, first.curve)])
    untested = ", ".join(own.name for own in curves if own.auc_interval is None)
    return Section("Curves side by side", [*head, "Standing"], rows).saying(
        f"Differences are from {first.name}.",
        untested
        and "To test whether a difference is more than chance, give the numbers of positives and "
        f"negatives behind {untested}.",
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


def _beside(value: float, reference: float, is_reference: bool) -> tuple[str, str]:
    # A small difference has lost the last digits by which `fixed` knows a half.
    gap = fixed(round(value - reference, 12), 4)
    signed = f"+{gap}" if float(gap) > 0 else gap.replace("-", "\u2212")
    return cell(value), "" if is_reference else signed
