"""Thresholds whose error rate on new data has a bound, whatever the scores' distribution."""

from __future__ import annotations

import bisect
import math
from typing import NamedTuple

from rocline.errors import InputError, option
from rocline.inference.design import Design
from rocline.inference.estimate import to_level
from rocline.inputs.numbers import to_rate
from rocline.phrasing import counted, level_text, percent


class Guarantee(NamedTuple):
    point: int
    rule: str
    bound: float  # on the FPR or the sensitivity: as good as was asked for, or better
    notes: tuple[str, ...]


def guarantee(
    design: Design, max_fpr: float | None, min_sensitivity: float | None, confidence: float
) -> Guarantee:
    """The point that does best in one rate while it guarantees the other."""
    from scipy import special

    confidence = to_level(confidence, "confidence")
    if max_fpr is not None and min_sensitivity is None:
        risk = to_rate(max_fpr, "max_fpr", ends=False)
        side, noun, claim = 1, "negative", f"FPR at most {percent(risk)}"
    elif min_sensitivity is not None and max_fpr is None:
        risk = 1 - to_rate(min_sensitivity, "min_sensitivity", ends=False)
        side, noun, claim = 0, "positive", f"sensitivity at least {percent(1 - risk)}"
    else:
        raise InputError(
            f"A guarantee takes one limit: {option('min_specificity', '0.95')} or "
            f"{option('min_sensitivity', '0.9')}."
        )
    rule = f"{claim} with {level_text(confidence)} confidence"
    size = design.n_cases[side]
    if not math.isclose(design.units[side], size, rel_tol=1e-9):
        raise InputError(
            f"A guarantee needs independent {noun}s of equal weight, and these are weighted or "
            "clustered. Use one case of each cluster, or the intervals of an ordinary cutoff."
        )

    def too_many(errors: int) -> bool:
        return bool(special.betaincc(errors + 1, size - errors, risk) > 1 - confidence)

    errors = bisect.bisect_left(range(size), True, key=too_many) - 1
    if errors < 0:
        needed = max(math.ceil(math.log1p(-confidence) / math.log1p(-risk)), size + 1)
        raise InputError(
            f"{rule[0].upper()}{rule[1:]} takes at least {counted(needed, noun)}, and this curve "
            f"has {size:,}. Collect more, or ask for less."
        )
    bound = float(special.betaincinv(errors + 1, size - errors, confidence))
    counts = design.counts
    # Half a case of room absorbs the rounding in totals of equal weights.
    allowed = (errors + 0.5) / size
    if side:
        point = int(counts.fpr.searchsorted(allowed)) - 1
    else:
        point, bound = int(counts.tpr.searchsorted(1 - allowed)), 1 - bound
    extreme = counts.calls_alike(point)
    useless = f"This point calls {extreme} case positive: no other keeps the guarantee."
    return Guarantee(point, rule, bound, (useless,) if extreme else ())
