"""The precision-recall curve and its step-wise area."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.measures.confusion import class_scales
from rocline.measures.criteria import prevalence_needed
from rocline.phrasing import cell, counted, percent
from rocline.ranking.counts import Counts
from rocline.ranking.threads import map_blocks
from rocline.results import OneLine, read_only

RARE_PREVALENCE = 0.05


@dataclass(frozen=True, repr=False, eq=False)
class PrecisionRecall(OneLine):
    """A point per distinct score. No point is invented at recall 0, where precision is 0/0."""

    recall: NDArray[np.float64]
    precision: NDArray[np.float64]
    thresholds: NDArray[Any] | None
    average_precision: float
    prevalence: float
    notes: tuple[str, ...]

    @property
    def sentence(self) -> str:
        return (
            f"Precision-recall curve of {counted(len(self.recall), 'point')}: average precision "
            f"{cell(self.average_precision)} at prevalence {percent(self.prevalence)}"
        )


def precision_recall(counts: Counts, prevalence: float | None = None) -> PrecisionRecall:
    """The curve at the observed prevalence, or at a given one."""
    share = prevalence or counts.prevalence
    if share is None:
        raise prevalence_needed("precision")
    area = average_precision(counts, prevalence)
    return PrecisionRecall(
        counts.tpr[1:],
        read_only(_precision(counts, slice(None), prevalence)),
        None if counts.thresholds is None else counts.thresholds[1:],
        area,
        share,
        rarity_notes(share),
    )


def average_precision(counts: Counts, prevalence: float | None = None) -> float:
    """The sum of each gain in recall times the precision at which it comes."""

    def area_and_width(steps: slice) -> tuple[float, float]:
        gained = counts.tp[1:][steps] - counts.tp[:-1][steps]
        return float((gained * _precision(counts, steps, prevalence)).sum()), float(gained.sum())

    # Summed alike, the two round alike, so that a perfect curve gives exactly 1.
    area, width = np.sum(map_blocks(area_and_width, len(counts.tp) - 1), axis=0)
    return float(area / width)


def rarity_notes(prevalence: float | None) -> tuple[str, ...]:
    """A warning where the ROC curve hides how many alarms are false."""
    if prevalence is None or prevalence >= RARE_PREVALENCE:
        return ()
    return (
        f"Positives are rare ({percent(prevalence)}), so the ROC curve can flatter: a small false "
        "positive rate still means many false alarms. See precision and average precision too.",
    )


def _precision(counts: Counts, steps: slice, prevalence: float | None) -> NDArray[np.float64]:
    per_pos, per_neg = class_scales(counts.total_pos, counts.total_neg, prevalence)
    found = counts.tp[1:][steps] * float(per_pos)
    called = found + counts.fp[1:][steps] * float(per_neg)
    # Only weights that underflow leave nothing called, and they gain no recall either.
    return found / np.maximum(called, np.finfo(np.float64).smallest_subnormal)  # type: ignore[no-any-return]
