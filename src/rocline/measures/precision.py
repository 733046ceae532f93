"""The precision-recall curve and its step-wise area."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inputs.sample import Sample
from rocline.measures.confusion import class_scales
from rocline.measures.criteria import prevalence_needed
from rocline.phrasing import cell, counted, percent
from rocline.ranking.counts import Counts
from rocline.ranking.keys import sorted_keys
from rocline.ranking.repeats import merge_repeats
from rocline.ranking.tally import class_totals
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
        read_only(precisions(counts, slice(None), prevalence)),
        None if counts.thresholds is None else counts.thresholds[1:],
        area,
        share,
        rarity_notes(share),
    )


def average_precision(counts: Counts, prevalence: float | None = None) -> float:
    """The sum of each gain in recall times the precision at which it comes."""

    def area_and_width(steps: slice) -> tuple[float, float]:
        gained = counts.tp[1:][steps] - counts.tp[:-1][steps]
        return float((gained * precisions(counts, steps, prevalence)).sum()), float(gained.sum())

    # Summed alike, the two round alike, so that a perfect curve gives exactly 1.
    area, width = np.sum(map_blocks(area_and_width, len(counts.tp) - 1), axis=0)
    return float(area / width)


def sample_average_precision(sample: Sample) -> float:
    """Average precision by the quickest way, which builds no curve; 0 without positives."""
    if not np.count_nonzero(sample.positive):
        return 0.0
    sample = merge_repeats(sample) or sample
    plain = sample.weight is None and sample.frequency is None
    ranked = sorted_keys(sample.scores, sample.positive) if plain else None
    if ranked is None:
        return average_precision(Counts(*class_totals(sample)))
    keys = ranked.keys
    # Positives come last within a score, so the last of each run of them ends a step.
    ends_step = np.ones(len(keys), np.bool_)

    def find(rows: slice) -> tuple[NDArray[np.intp], NDArray[np.intp], int]:
        block = keys[rows.start : rows.stop + 1]
        np.not_equal(block[1:], block[:-1], out=ends_step[rows][: len(block) - 1])
        places = (keys[rows].astype(np.uint8) & 1).view(np.bool_).nonzero()[0]
        last = ends_step[rows].take(places).nonzero()[0]
        return last + 1, places.take(last) + (rows.start + 1), len(places)

    area, found, stepped = 0.0, 0, 0
    for tp, called, count in map_blocks(find, len(keys)):
        if len(tp):
            tp += found
            gained = tp - np.concatenate(([stepped], tp[:-1]))
            area, stepped = area + float(np.add.reduce(tp / called * gained)), tp.item(-1)
        found += count
    return area / found


def rarity_notes(prevalence: float | None) -> tuple[str, ...]:
    """A warning where the ROC curve hides how many alarms are false."""
    if prevalence is None or prevalence >= RARE_PREVALENCE:
        return ()
    return (
        f"Positives are rare ({percent(prevalence)}), so the ROC curve can flatter: a small false "
        "positive rate still means many false alarms. See precision and average precision too.",
    )


def precisions(counts: Counts, steps: slice, prevalence: float | None) -> NDArray[np.float64]:
    """The precision at the end of some steps of the curve."""
    per_pos, per_neg = class_scales(counts.total_pos, counts.total_neg, prevalence)
    found = counts.tp[1:][steps] * float(per_pos)
    called = found + counts.fp[1:][steps] * float(per_neg)
    # Only weights that underflow leave nothing called, and they gain no recall either.
    return found / np.maximum(called, np.finfo(np.float64).smallest_subnormal)  # type: ignore[no-any-return]
