"""How a cutoff that was chosen on the data will do on new data."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inference import literature
from rocline.inference.confusion import Confusion
from rocline.inference.design import Design
from rocline.inference.estimate import Estimates, limits
from rocline.inference.p_values import critical_z
from rocline.inference.resampling import Bootstrap, Replicates, Rng
from rocline.measures.criteria import Closest, Criterion, Limited, Youden
from rocline.methods import Method
from rocline.phrasing import cell, ci_title
from rocline.ranking.counts import ROUNDING
from rocline.results import Result
from rocline.sections import Section

REPLICATES = 500
_IN_BAG = 1 - math.exp(-1)  # the share of cases that a replicate draws: Efron's 0.632


@dataclass(frozen=True, repr=False, eq=False)
class Validation(Result):
    """A cutoff's metrics on the data that chose it, and what to expect of it on new data.

    `threshold_low` to `threshold_high` is an interval for the best threshold under the rule.
    """

    rule: str
    threshold: Any
    threshold_low: Any
    threshold_high: Any
    _apparent: Mapping[str, float]
    corrected: Estimates
    level: float
    replicates: int
    method: Method
    notes: tuple[str, ...] = ()

    @property
    def apparent(self) -> Mapping[str, float]:
        """Each metric on the data that chose the cutoff."""
        return MappingProxyType(self._apparent)

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"apparent": self._apparent}

    def sections(self) -> Iterator[Section]:
        ci = ci_title(self.level)
        rows = [
            (name, cell(self.apparent.get(name)), cell(each.value), limits(each))
            for name, each in self.corrected.items()
            if name not in ("tpr", "fpr")
        ]
        ends = f"{self.threshold_low} to {self.threshold_high}"
        title = f"Threshold {self.threshold} ({ci} {ends}), {self.rule}"
        yield Section(title, ("", "Apparent", "Corrected", ci), rows, [f"Method: {self.method}."])


def validate(
    design: Design, criterion: Criterion, point: int, level: float, replicates: int, rng: Rng
) -> Validation:
    """Choose the cutoff again in each replicate, and try it on the cases left out."""
    counts = design.counts
    last = len(counts.tp) - 1
    bootstrap = Bootstrap(design, [counts], [np.arange(last + 1)])
    trials = bootstrap.run(lambda batch: _trials(batch, criterion), replicates, rng)
    if not len(trials) or not trials[:, 6:].sum(axis=0).all():
        raise InputError(
            f"Too few replicates allow the {criterion.name} to validate it. Use more of them."
        )
    chosen, laxer = trials[:, :2].T
    in_bag, hits, left_out = trials[:, 2:4], trials[:, 4:6], trials[:, 6:]
    optimism = _IN_BAG * (in_bag.mean(axis=0) - hits.sum(axis=0) / left_out.sum(axis=0))

    method = _method(bootstrap.method("out-of-bag", replicates))
    confusion = Confusion(design, point)
    apparent = confusion.intervals(level, criterion.prevalence)
    rates = np.array([apparent[name].value for name in ("sensitivity", "specificity")])
    sensitivity, specificity = np.clip(rates - optimism, 0.0, 1.0).tolist()
    corrected = confusion.intervals(level, criterion.prevalence, (sensitivity, specificity))

    # The correction is a mean. A sample that happened not to flatter must be covered as well.
    for name in corrected.keys() & apparent.keys():
        both = corrected[name], apparent[name]
        ends = {"low": min(each.low for each in both), "high": max(each.high for each in both)}
        corrected[name] = dataclasses.replace(corrected[name], **ends, method=method)  # type: ignore[arg-type]

    tail = (1 - level) / 2
    strict = min(int(np.quantile(chosen, tail, method="lower")), point)
    lax = max(int(np.quantile(laxer, 1 - tail, method="higher")), point)
    strict, lax = _widened(design, criterion, strict, lax, level)
    low, high = (lax, strict) if counts.direction == "higher" else (strict, lax)
    n_failed = replicates - len(trials)
    failed = f"No threshold met the limits in {n_failed:,} of {replicates:,} replicates."
    return Validation(
        criterion.name,
        counts.threshold(point),
        counts.threshold(low),
        counts.threshold(high),
        _apparent={name: metric.value for name, metric in apparent.items()},
        corrected=Estimates(corrected),
        level=level,
        replicates=replicates,
        method=method,
        notes=(failed,) * bool(n_failed) + design.notes,
    )


def _widened(
    design: Design, criterion: Criterion, strict: int, lax: int, level: float
) -> tuple[int, int]:
    """The ends of the threshold's interval, which replicates alone would keep within the data."""
    counts, last = design.counts, len(design.counts.tp) - 1
    # No replicate can tell thresholds apart before the next case that speaks against them.
    # Above every negative there is none, but a rule that values both rates alike calls some cases.
    strictest = (strict + 1) // 2 if isinstance(criterion, Youden | Closest) else 0
    strict = int(counts.fp.searchsorted(counts.fp[strict])) - 1 if counts.fp[strict] else strictest
    lax = min(int(counts.tp.searchsorted(counts.tp[lax], "right")), last)
    if isinstance(criterion, Limited):
        fpr = None if criterion.min_specificity is None else 1 - criterion.min_specificity
        limits = (counts.tpr, criterion.min_sensitivity), (counts.fpr, fpr)
        for (rates, limit), size in zip(limits, design.units, strict=True):
            if limit is not None:  # the threshold is a quantile of one class
                reach = critical_z(level) * math.sqrt(limit * (1 - limit) / size)
                strict = min(strict, max(int(rates.searchsorted(limit - reach, "right")) - 1, 0))
                lax = max(lax, min(int(rates.searchsorted(limit + reach, "right")), last))
                strict *= limit > reach
    return strict, lax


def _method(drawn: Method) -> Method:
    return Method(
        drawn,
        f"choosing the cutoff again in {drawn.wording}, and lowering sensitivity and specificity "
        "each by 0.632 times the gap between its mean on the cases drawn and on those left out, a "
        "weight taken from Efron (1983); each corrected interval spans those around the apparent "
        "and the lowered rates, and the threshold's spans the percentiles of the chosen "
        "thresholds, out to the next negative and positive and, for a limited rate, to that "
        "rate's binomial limits; with no negative left, that of Youden's or the closest cutoff "
        "runs halfway through the remaining scores",
        *drawn.references,
        literature.EFRON_1983,
        published=False,
    )


def _trials(batch: Replicates, criterion: Criterion) -> NDArray[np.float64]:
    """A row for each replicate that has a cutoff.

    It holds the chosen point and the next one, then pairs for positives and negatives: the rates
    in the bag, the amounts called correctly out of it, and all amounts out of it.
    """
    tp, fp = map(_running, batch.in_bag())
    merit = criterion.merit(tp, fp, tp[:, -1:], fp[:, -1:], ROUNDING)
    best = merit.max(axis=1, keepdims=True)
    is_best = merit >= best - ROUNDING
    if isinstance(criterion, Limited) and not criterion.seeks_sensitivity:
        is_best &= tp == np.where(is_best, tp, 0).max(axis=1, keepdims=True)
    each, chosen = np.arange(len(tp)), is_best.argmax(axis=1)
    # Any threshold short of the next drawn score would have done as well.
    called = tp + fp
    laxer = np.count_nonzero(called <= called[each, chosen, None], axis=1)

    def correct(pos: NDArray[Any], neg: NDArray[Any]) -> NDArray[Any]:
        return np.column_stack([pos[each, chosen], neg[:, -1] - neg[each, chosen]])

    left_pos, left_neg = map(_running, batch.out_of_bag())
    rows = np.c_[
        chosen,
        np.minimum(laxer, tp.shape[1] - 1),
        correct(tp, fp) / np.c_[tp[:, -1], fp[:, -1]],
        correct(left_pos, left_neg),
        left_pos[:, -1],
        left_neg[:, -1],
    ]
    return rows[np.isfinite(best[:, 0])]  # type: ignore[no-any-return]


def _running(amounts: NDArray[Any]) -> NDArray[np.float64]:
    totals = np.zeros((len(amounts), amounts.shape[1] + 1))
    np.cumsum(amounts, axis=1, out=totals[:, 1:])
    return totals
