"""Build the counts table from a sample."""

from __future__ import annotations

import dataclasses
import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.sample import Sample
from rocline.ranking import threads
from rocline.ranking.counts import Counts, RankedRows, to_rates
from rocline.ranking.keys import SortedKeys, sorted_keys
from rocline.ranking.memory import new_array
from rocline.ranking.order import Ranking, gather, rank_positions
from rocline.ranking.repeats import merge_repeats
from rocline.ranking.threads import map_blocks

Arrays = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]


def _label_keys(sample: Sample) -> SortedKeys | None:
    """The sorted keys of a sample, if they are all that its curve needs."""
    if sample.weight is not None or sample.frequency is not None:
        return None
    return sorted_keys(sample.scores, sample.positive, aligned=True)


def tally(sample: Sample, *, keep_rows: bool = False) -> Counts:
    """The table of a sample with one or more rows, of one class or both."""
    if keep_rows:
        return tally_rows(sample, keep_rows=True)
    merged = merge_repeats(sample)
    ranked = None if merged else _label_keys(sample)
    if ranked is None:
        return _counts(sample, *_sum_rows(merged or sample))
    tp, fp, thresholds = _sum_keys(sample, ranked, as_rates=False)
    return _counts(sample, tp, fp, thresholds[1:])


def curve_arrays(sample: Sample) -> Arrays:
    """New arrays of TPR, FPR and thresholds, with no table in between where that can be spared."""
    merged = merge_repeats(sample)
    ranked = None if merged else _label_keys(sample)
    if ranked is None:
        counts = _counts(sample, *_sum_rows(merged or sample))
        return to_rates(counts.tp), to_rates(counts.fp), counts.new_thresholds()
    tpr, fpr, thresholds = _sum_keys(sample, ranked, as_rates=True)
    counts = Counts(tpr, fpr, thresholds[1:], sample.scores.levels, sample.scores.direction)
    if thresholds.dtype.kind != "f":
        return tpr, fpr, counts.new_thresholds()
    thresholds[0] = counts.threshold(0)
    return tpr, fpr, thresholds


def tally_rows(sample: Sample, *, keep_rows: bool = False) -> Counts:
    """The table of any sample, by way of its rows' positions."""
    if not keep_rows:
        return _counts(sample, *_sum_rows(sample))
    order = rank_positions(sample.scores)
    positive = gather(sample.positive, order.rows)
    weight, frequency, cluster = (
        None if column is None else gather(column, order.rows)
        for column in (sample.weight, sample.frequency, sample.cluster)
    )
    ranked = sample._replace(positive=positive, weight=weight, frequency=frequency)
    tp, fp, firsts = _at_changes(*_running_totals(ranked, None), order)
    counts = _counts(sample, tp, fp, _scores_at(sample, firsts))
    point = order.is_new[:-1].astype(np.int64)
    rows = RankedRows(order.rows, point.cumsum(out=point), positive, weight, frequency, cluster)
    if weight is None:
        return dataclasses.replace(counts, rows=rows)
    of_neg = weight * ranked.amounts(slice(None))
    of_pos = of_neg * positive
    of_neg -= of_pos
    if len(counts.tp) <= len(point):
        of_pos, of_neg = (np.bincount(point, each)[1:] for each in (of_pos, of_neg))
    return dataclasses.replace(counts, rows=rows, squares=(of_pos, of_neg))


def _counts(sample: Sample, tp: NDArray[Any], fp: NDArray[Any], scores: NDArray[Any]) -> Counts:
    n_pos, n_neg = tp.item(-1), fp.item(-1)
    if sample.weight is not None:
        positive, frequency = sample.positive, sample.frequency
        n_pos = int(np.count_nonzero(positive) if frequency is None else frequency.dot(positive))
        n_neg = (len(positive) if frequency is None else int(frequency.sum())) - n_pos
    _, levels, direction = sample.scores
    return Counts(tp, fp, scores, levels, direction, n_pos, n_neg, sample.weight_unit)


def _sum_keys(sample: Sample, ranked: SortedKeys, *, as_rates: bool) -> Arrays:
    """Running totals or rates, and the scores after one unset place; uses up the keys."""
    keys = ranked.keys
    is_last, labels = np.ones(len(keys), np.bool_), np.empty(len(keys), np.uint8)

    def survey(rows: slice) -> tuple[int, int]:
        block = keys[rows.start : rows.stop + 1]
        np.greater(block[1:], block[:-1] | 1, out=is_last[rows][: len(block) - 1])
        np.bitwise_and(keys[rows].astype(np.uint8), 1, out=labels[rows])
        return int(np.count_nonzero(is_last[rows])), int(np.count_nonzero(labels[rows]))

    points_before, pos_before = (
        [0, *itertools.accumulate(sizes)]
        for sizes in zip(*map_blocks(survey, len(keys)), strict=True)
    )
    n_pos, n_points = pos_before[-1], points_before[-1] + 1
    tp, fp = (new_array(n_points, np.float64 if as_rates else np.int64) for _ in range(2))
    tp[0] = fp[0] = 0
    score_type = sample.scores.values.dtype
    in_place = n_points > len(keys) and score_type.itemsize == keys.itemsize
    scores = ranked.store.view(score_type) if in_place else new_array(n_points, score_type)
    ranks = np.arange(1, min(len(keys), threads.BLOCK_ROWS) + 1, dtype=tp.dtype)

    def fill(rows: slice) -> None:
        place = rows.start // threads.BLOCK_ROWS
        points = slice(points_before[place] + 1, points_before[place + 1] + 1)
        block, positives = keys[rows], labels[rows].astype(np.int64)
        positives[0] += pos_before[place]
        positives, seen = positives.cumsum(), ranks[: len(block)]
        if points.stop - points.start < len(block):
            ends = is_last[rows].nonzero()[0]
            block, positives, seen = block.take(ends), positives.take(ends), ends + 1
        tp[points] = positives
        np.add(seen, rows.start, out=fp[points])
        fp[points] -= tp[points]
        if as_rates:
            tp[points] /= n_pos
            fp[points] /= len(keys) - n_pos
        scores[points] = ranked.scores_of(block)

    map_blocks(fill, len(keys))
    return tp, fp, scores


def class_totals(sample: Sample) -> tuple[NDArray[Any], NDArray[Any]]:
    """`tp` and `fp` of the table, without the cost of its scores."""
    ranking = rank_positions(sample.scores)
    tp, fp, _ = _at_changes(*_running_totals(sample, ranking.rows), ranking)
    return tp, fp


def _sum_rows(sample: Sample) -> Arrays:
    """Each class's running total, and the distinct scores."""
    ranking = rank_positions(sample.scores)
    tp, fp, firsts = _at_changes(*_running_totals(sample, ranking.rows), ranking)
    return tp, fp, _scores_at(sample, firsts)


def _at_changes(tp: NDArray[Any], fp: NDArray[Any], ranking: Ranking) -> Arrays:
    """The totals wherever the score changes, and a row of each score."""
    if ranking.is_new.all():
        return tp, fp, ranking.rows
    edges = ranking.is_new.nonzero()[0]
    return gather(tp, edges), gather(fp, edges), gather(ranking.rows, edges[:-1])


def _scores_at(sample: Sample, rows: NDArray[np.int64]) -> NDArray[Any]:
    scores = gather(sample.scores.values, rows)
    if scores.dtype.kind == "f":
        scores += 0.0  # -0.0 and 0.0 are one threshold
    return scores


def _running_totals(
    sample: Sample, order: NDArray[np.int64] | None
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each class's total after 0, 1, 2... rows. Summing by block keeps rounding small."""
    size = len(sample.positive)
    tp, fp = (new_array(size + 1, np.int64 if sample.weight is None else float) for _ in range(2))
    tp[0] = fp[0] = 0

    def sum_block(rows: slice) -> tuple[Any, Any]:
        picked = rows if order is None else order[rows]
        amounts = sample.amounts(picked)
        positive = sample.positive[picked]
        if sample.weight is None:
            found = positive.astype(np.int64) if amounts is None else amounts * positive
            seen = np.arange(1, len(found) + 1) if amounts is None else amounts.cumsum()
            np.subtract(seen, found.cumsum(out=tp[1:][rows]), out=fp[1:][rows])
        else:
            assert amounts is not None
            both = np.empty((len(amounts), 2))
            np.multiply(positive, amounts, out=both[:, 0])
            np.subtract(amounts, both[:, 0], out=both[:, 1])
            # Each float addition waits for the last, so two at once, as a complex sum, are free.
            sums = both.view(np.complex128).cumsum()
            tp[1:][rows], fp[1:][rows] = sums.real, sums.imag
        return tp[rows.stop], fp[rows.stop]

    totals = map_blocks(sum_block, size)
    if len(totals) > 1:
        before = np.cumsum([(0, 0), *totals], axis=0)

        def carry(rows: slice) -> None:
            tp_before, fp_before = before[rows.start // threads.BLOCK_ROWS]
            tp[1:][rows] += tp_before
            fp[1:][rows] += fp_before

        map_blocks(carry, size)
    require_weight(sample.positive, tp[-1], fp[-1])
    return tp, fp


def require_weight(positive: NDArray[np.bool_], total_pos: Any, total_neg: Any) -> None:
    """Refuse a class that has rows, but weights too small to add up to anything."""
    if (not total_pos and positive.any()) or (not total_neg and not positive.all()):
        raise InputError("One class's weights vanish beside the other's. Rescale that class.")
