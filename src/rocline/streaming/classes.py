"""Each class against the rest, from a store's rows."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.classes import averages
from rocline.analyses.classes.class_scores import ClassScores
from rocline.analyses.classes.columns import logit_notes
from rocline.analyses.classes.multiclass import multiclass
from rocline.analyses.classes.results import Multiclass
from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError
from rocline.inference.areas import Auc
from rocline.inference.design import Design
from rocline.inference.variance import Spread, above_rounding
from rocline.ranking.counts import Counts
from rocline.results import Table, read_only
from rocline.streaming.chunks import Chunk
from rocline.streaming.cutting import Plan
from rocline.streaming.influences import influence_on, sum_over_rows
from rocline.streaming.result import Scan
from rocline.streaming.stores import Store

Floats = NDArray[np.float64]

_BY_CLASS = ("macro", "weighted")


@dataclass(frozen=True, repr=False, eq=False)
class ScanMulticlass(Multiclass):
    """`Multiclass` from a scan, for each class against the rest. Its curves are thinned."""

    _SCHEMES: ClassVar[tuple[str, ...]] = ("ovr",)

    _curves: Sequence[Scan] = field(kw_only=True)  # of each class, and then of all pooled
    _spreads: Mapping[str, Spread] = field(kw_only=True)

    @property
    def per_class(self) -> Mapping[Any, Roc]:
        return MappingProxyType(dict(zip(self.labels, self._curves, strict=False)))

    @property
    def pairs(self) -> Table:
        raise InputError("Pairs of classes need the rows in memory. Use rocline.multiclass.")

    @property
    def _pooled(self) -> Roc:
        return self._curves[-1]

    def _counts_of(self, place: int) -> Counts:
        return self._curves[place]._counts

    def _metrics_of(self, place: int) -> tuple[float, ...]:
        curve = self._curves[place]
        n_cases, spread = _sizes(curve)[0].astype(int), Spread(curve.auc, np.nan, np.nan, np.nan)
        if n_cases.min() > 1:
            spread = Spread(curve.auc, curve._measured_auc.variance, *curve._design.sizes)
        return (*n_cases, curve.ks, curve.average_precision, *spread)

    @cached_property
    def _aucs(self) -> Floats:
        return read_only(np.array([curve.auc for curve in self._curves[:-1]]))

    @property
    def _micro_auc(self) -> float:
        return self._pooled.auc

    @property
    def _ovr_spreads(self) -> Mapping[str, Spread]:
        return self._spreads

    @property
    def _micro_spread(self) -> Spread:
        return self._spreads["micro"]


def match_classes(
    seen: Sequence[Any], scores: Sequence[str], labels: Any, skip_empty: bool
) -> tuple[ClassScores, list[str]]:
    """One row that stands for each class, and each class's score, by the rules of `multiclass`."""
    # A column that holds its own place shows where it went.
    places = {name: np.full(len(seen), at / len(scores)) for at, name in enumerate(scores)}
    matched = multiclass(list(seen), places, labels, skip_empty=skip_empty)._class_scores
    kept = (matched.scores[:, 0] * len(scores)).round().astype(int)
    return dataclasses.replace(matched, truth=np.arange(len(kept))), [scores[at] for at in kept]


def with_sizes(
    stand_ins: ClassScores, curves: Sequence[Scan], notes: tuple[str, ...]
) -> ClassScores:
    """The rows, each counting for all cases of its class."""
    counts = [curve._counts for curve in curves[:-1]]
    cases = np.array([each.n_pos for each in counts])
    weight = None if counts[0].exact else np.array([each.total_pos for each in counts]) / cases
    pooled = curves[-1]._summary.counts
    assert pooled.scores is not None
    notes += stand_ins.notes + logit_notes(pooled.scores[None, [0, -1]])
    return dataclasses.replace(stand_ins, frequency=cases, weight=weight, notes=notes)


def average_spreads(
    store: Store, plan: Plan, stand_ins: ClassScores, curves: Sequence[Scan]
) -> dict[str, Spread]:
    """The spread of each average, whose variance sums each row's influence on all its AUCs."""
    aucs, count = np.array([curve.auc for curve in curves]), len(curves) - 1
    cases, effective = np.array([_sizes(curve) for curve in curves[:-1]]).transpose(1, 2, 0)
    # Row k, column c: what holds on the curve of class k for a case of class c.
    side_cases, side_sizes = (
        np.where(np.eye(count), own[0][:, None], own[1][:, None]) for own in (cases, effective)
    )
    shares = np.array([averages.class_shares(stand_ins, average) for average in _BY_CLASS])
    values = [averages.mean(aucs[:-1], own) for own in shares]
    factors = shares[:, :, None] * np.sqrt(side_cases / np.maximum(side_cases - 1, 1))
    # The classes' weights in the weighted average are estimates too.
    gaps = (aucs[:-1] - values[1]) / stand_ins.totals(stand_ins.amounts).sum()
    measure = functools.partial(_squares, stand_ins.labels, factors, gaps, plan.contests[0].unit)
    terms = {(0, k): influence_on(Auc(), own.auc, own._counts) for k, own in enumerate(curves)}
    squares = sum_over_rows(store, plan, terms, measure)[0]

    spreads = {}
    for name, own, value, variance in zip(_BY_CLASS, shares, values, squares, strict=False):
        alone = (own @ (side_cases == 1)) ** 2 @ cases[0] * value * (1 - value)
        size = 1 / (own @ (1 / side_sizes)).max()
        spreads[name] = Spread(value, above_rounding(float(variance + alone)), size, size)
    total, size = cases[0].sum(), 1 / (1 / effective[0].sum() + (count - 1) / effective[1].sum())
    variance = above_rounding(float(squares[-1] * total / (total - 1)))
    return spreads | {"micro": Spread(float(aucs[-1]), variance, size, size)}


def _sizes(curve: Scan) -> Floats:
    """Both classes' cases, and then their effective numbers."""
    whole = curve._summary.whole
    return np.array(
        [(whole.n_pos, whole.n_neg), Design(curve._counts, (whole.n_pos, whole.n_neg)).sizes]
    )


def _squares(
    labels: Sequence[Any],
    factors: Floats,
    gaps: Floats,
    unit: float,
    _: int,
    rows: Chunk,
    influences: list[Floats],
) -> Floats:
    """The sums of the rows' squared influence on the macro, weighted and micro averages."""
    truth = np.array([labels.index(label) for label in rows.label.levels or ()])[rows.label.values]
    macro, weighted = (
        sum(own.take(truth) * each for own, each in zip(table, influences, strict=False))
        for table in factors
    )
    weighted += gaps[truth] * (1 if rows.weight is None else rows.weight * (rows.unit / unit))
    squares = np.array([macro, weighted, influences[-1]]) ** 2
    return np.asarray((squares if rows.frequency is None else squares * rows.frequency).sum(axis=1))
