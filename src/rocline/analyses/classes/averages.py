"""Averages of the classes' AUCs, and their variances.

The classes' AUCs come from the same rows and are correlated. So each row's influence on every AUC
is added up first, and the variance is the sum of the squares of those totals.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.classes.class_scores import ClassScores
from rocline.inference.influence import row_influence
from rocline.inference.variance import Spread, above_rounding, kish_size
from rocline.inputs.sample import Sample
from rocline.ranking.order import rank_positions
from rocline.ranking.segments import picked_from
from rocline.ranking.tally import require_weight, tally_rows

Floats = NDArray[np.float64]

# The micro average ranks this many scores at a time, besides those of all positives.
BATCH_CELLS = 1 << 21
_BY_CLASS = ("macro", "weighted")


class Sizes(NamedTuple):
    """The rows of each class, or those outside it."""

    cases: NDArray[Any]
    weight: Floats
    effective: Floats  # in cases of equal weight


class RowTerms(NamedTuple):
    """An average AUC, with each row's part in its error."""

    auc: float
    influence: Floats  # their squares add up to the variance
    unseen: float  # the variance of classes with a single case
    size: float  # 1 over the most that one case can move the average

    @property
    def spread(self) -> Spread:
        variance = above_rounding(float((self.influence**2).sum()) + self.unseen)
        return Spread(self.auc, variance, self.size, self.size)


def class_sizes(class_scores: ClassScores) -> tuple[Sizes, Sizes]:
    """The sizes of each class's positives and of its negatives."""
    amounts = class_scores.amounts
    squares = amounts if class_scores.weight is None else amounts * class_scores.weight  # type: ignore[operator]
    inside, outside = [], []
    for values in (class_scores.frequency, amounts, squares):
        inside.append(class_scores.totals(values).astype(np.float64))
        outside.append(class_scores.known_totals(values) - inside[-1])
    pos, neg = (
        Sizes(cases, weight, np.array(list(map(kish_size, weight, square))).clip(1, cases))
        for cases, weight, square in (inside, outside)
    )
    return pos, neg


def class_shares(class_scores: ClassScores, average: str) -> Floats:
    """What each class counts for in a "macro" or "weighted" average."""
    weights = (
        class_scores.totals(class_scores.amounts)
        if average == "weighted"
        else np.ones(len(class_scores.labels))
    )
    return weights / weights.sum()  # type: ignore[no-any-return]


def mean(values: Floats, shares: Floats) -> float:
    """A weighted mean that is exactly 1 if every value is."""
    return float((values * shares).sum() / shares.sum())


def mean_area(class_scores: ClassScores, area: Callable[[Sample], float], average: str) -> float:
    """A "macro", "weighted" or "micro" average of any area, of each class against the rest."""
    if average == "micro":
        return area(class_scores.stacked())
    areas = np.array(class_scores.map_classes(lambda place: area(class_scores.sample(place))))
    shares = class_shares(class_scores, average)
    return mean(np.where(shares > 0, areas, 0), shares)  # a class without rows may have no area


def one_vs_rest_terms(class_scores: ClassScores, aucs: Floats) -> dict[str, RowTerms]:
    """The terms of the macro and weighted averages of the classes' `aucs`."""
    shares = {average: class_shares(class_scores, average) for average in _BY_CLASS}
    pos, neg = class_sizes(class_scores)

    def add_up(places: range) -> Floats:
        sums = np.zeros((len(shares), 3, class_scores.scores.shape[1]))
        for place in places:
            sample = class_scores.sample(place)
            sides = np.stack([_row_factors(side, place) for side in (neg, pos)], axis=1)
            terms = sides.take(sample.positive.view(np.uint8), axis=1)
            terms[0] *= row_influence(tally_rows(sample, keep_rows=True), aucs[place])
            rows = class_scores.own_rows(place)
            for total, share in zip(sums, shares.values(), strict=True):
                total[:, rows] += share[place] * terms
        return sums

    sums = sum(class_scores.map_batches(add_up), np.zeros(1))
    return {
        average: _average_terms(class_scores, aucs, average, *terms)
        for average, terms in zip(shares, sums, strict=True)
    }


def pair_aucs(class_scores: ClassScores) -> Floats:
    """Row i, column j: the AUC of score i for class i against class j. The diagonal is 0.5."""
    amounts = class_scores.amounts
    weights = class_scores.totals(amounts)
    require_weight(class_scores.truth == weights.argmin(), weights.min(), weights.max())

    def against_each(place: int) -> Floats:
        rows, is_new = rank_positions(class_scores.sample(place).scores)
        truth, own = class_scores.truth.take(rows), picked_from(amounts, rows)
        tp = np.concatenate(([0], truth == place if own is None else own * (truth == place)))
        tp = tp.cumsum(out=tp) if is_new.all() else tp.cumsum().compress(is_new)
        doubled = np.add(tp[1:], tp[:-1], dtype=np.float64)
        if len(doubled) < len(rows):
            doubled = doubled.repeat(np.diff(is_new.nonzero()[0]))
        won = np.bincount(truth, doubled if own is None else doubled * own, len(weights))
        return np.minimum(won / (2.0 * tp[-1] * weights), 1.0)  # type: ignore[no-any-return]

    return np.array(class_scores.map_classes(against_each))


def mean_pair_aucs(pairs: Floats) -> Floats:
    """Each class's mean AUC against each other class, scored from both sides."""
    others = ~np.eye(len(pairs), dtype=np.bool_)
    return (pairs + pairs.T).mean(axis=1, where=others) / 2  # type: ignore[no-any-return]


def one_vs_one_terms(class_scores: ClassScores, pairs: Floats) -> dict[str, RowTerms]:
    """The terms of the macro and weighted averages of the pairs' AUCs."""
    shares = {average: class_shares(class_scores, average) for average in _BY_CLASS}
    sizes, count = class_sizes(class_scores)[0], len(pairs)
    weight = 1.0 if class_scores.weight is None else class_scores.weight
    each = 1 if class_scores.frequency is None else class_scores.frequency

    def add_up(places: range) -> Floats:
        sums = np.zeros((len(shares), class_scores.scores.shape[1]))
        for place in places:
            sample = class_scores.sample(place)
            counts = tally_rows(sample, keep_rows=True)
            rows = counts.rows
            assert rows is not None
            classes, amounts = class_scores.truth.take(rows.position), sample.amounts(rows.position)
            for total, share in zip(sums, shares.values(), strict=True):
                # A class's pairs make one curve, once each other class is weighted as its pair is.
                scale = (share + share[place]) / (2 * (count - 1) * sizes.weight)
                scale[place] = 0
                scaled = scale.take(classes)
                steps = np.bincount(rows.point, scaled if amounts is None else scaled * amounts)
                mixed = dataclasses.replace(
                    counts, fp=steps.cumsum(), rows=rows._replace(weight=scaled + rows.positive)
                )
                total += mixed.total_neg * row_influence(mixed, 0.0)
        return sums

    found = {}
    factors = _row_factors(sizes, slice(None)).take(class_scores.truth, axis=1)
    sums = sum(class_scores.map_batches(add_up), np.zeros(1))
    for average, raw in zip(shares, sums, strict=True):
        centred = raw - (class_scores.totals(raw * weight * each) / sizes.weight).take(
            class_scores.truth
        )
        share = shares[average]
        # A class takes part in its own score's pairs, and as much again in the others'.
        parts = (share + (1 - share) / (count - 1)).take(class_scores.truth)
        terms = (centred * weight * factors[0], *(factors[1:] * parts))
        found[average] = _average_terms(class_scores, mean_pair_aucs(pairs), average, *terms)
    return found


def micro_terms(class_scores: ClassScores, auc: float) -> RowTerms:
    """The terms of the AUC of all scores pooled, among which each row has several."""
    count, size = class_scores.scores.shape
    pos, neg = class_sizes(class_scores)
    hits = class_scores.positive(slice(None))
    all_misses = ~hits if class_scores.known is None else class_scores.known & ~hits
    hit_rows, hit_scores = hits.nonzero()[1], class_scores.scores[hits]
    influence = np.zeros(size)
    step = max(max(BATCH_CELLS, len(hit_rows)) // size, 1)
    for start in range(0, count, step):
        # The pooled AUC is a weighted mean of those of all positives against each batch.
        batch = slice(start, start + step)
        misses = all_misses[batch]
        rows = np.concatenate((hit_rows, misses.nonzero()[1]))
        values = np.concatenate((hit_scores, class_scores.scores[batch][misses]))
        weight, frequency = (
            picked_from(class_scores.weight, rows),
            picked_from(class_scores.frequency, rows),
        )
        scores = class_scores.sample(0).scores._replace(values=values)
        sample = Sample(np.arange(len(rows)) < len(hit_rows), scores, weight, frequency)
        terms = row_influence(tally_rows(sample, keep_rows=True), auc)
        influence += np.bincount(rows, terms, size) * (neg.weight[batch].sum() / neg.weight.sum())
    reach = hits.sum(axis=0) / pos.effective.sum() + all_misses.sum(axis=0) / neg.effective.sum()
    each = 1 if class_scores.frequency is None else class_scores.frequency
    cases = np.sum((reach > 0) * each)
    return _row_terms(
        class_scores, auc, influence * (cases / (cases - 1)) ** 0.5, reach, np.zeros(1)
    )


def _row_factors(sizes: Sizes, classes: int | slice) -> Floats:
    """For a row of each class: the root of Bessel's correction, its reach, and whether it is alone.

    The reach is the most by which one case can move an AUC.
    """
    cases = sizes.cases[classes]
    correction = np.sqrt(cases / np.maximum(cases - 1, 1))
    return np.array([correction, 1 / sizes.effective[classes], cases == 1])


def _average_terms(
    class_scores: ClassScores,
    aucs: Floats,
    average: str,
    influence: Floats,
    reach: Floats,
    alone: Floats,
) -> RowTerms:
    value = mean(aucs, class_shares(class_scores, average))
    if average == "weighted":  # the classes' weights are estimates too
        gaps = (aucs - value) / class_scores.totals(class_scores.amounts).sum()
        own = (
            gaps[class_scores.truth]
            if class_scores.truth.ndim == 1
            else np.einsum("c,cr", gaps, class_scores.truth)
        )
        influence = influence + (own if class_scores.weight is None else own * class_scores.weight)
    return _row_terms(class_scores, value, influence, reach, alone)


def _row_terms(
    class_scores: ClassScores, auc: float, influence: Floats, reach: Floats, alone: Floats
) -> RowTerms:
    if class_scores.frequency is not None:
        influence = influence * np.sqrt(class_scores.frequency)
    # The only case of a class shows no spread, so it is given the most that a placement can have.
    unseen = float((alone**2).sum() * auc * (1 - auc))
    return RowTerms(auc, influence, unseen, 1 / float(reach.max()))
