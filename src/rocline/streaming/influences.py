"""Bring each row's influence on several AUCs together, for their covariances.

A row's placement on a curve is found in the range of scores that holds it. So each row takes its
number there, and its influence comes back to the chunk that it came from.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.inference.areas import Area, Auc
from rocline.inference.design import at_rows
from rocline.inference.influence import row_influence
from rocline.inputs.sample import Sample
from rocline.ranking.counts import Counts, RankedRows
from rocline.ranking.order import gather, rank_positions
from rocline.ranking.tally import tally_rows
from rocline.streaming.chunks import Chunk
from rocline.streaming.cutting import CurveKey, Plan
from rocline.streaming.ranges import among_others
from rocline.streaming.stores import Store
from rocline.streaming.values import joined, rankable

# Takes a cohort's rows in one chunk, without their scores, and their terms in each contest.
Measure = Callable[[int, Chunk, list[NDArray[np.float64]]], Any]
# Takes a range within its whole curve, and its ranked rows. It gives a value for each row.
RowTerms = Callable[[Counts, RankedRows], NDArray[np.float64]]

_NO_CONTEST = -1


class _Piece(NamedTuple):
    """One chunk's rows in one range."""

    chunk: Any
    rows: Any  # their places in the chunk
    scores: Any
    positive: Any
    weight: Any
    frequency: Any


def influence_on(area: Area, value: float, kept: Counts) -> RowTerms:
    """Each row's influence on the AUC or a partial area, given the curve's kept points."""
    if isinstance(area, Auc):
        return functools.partial(_on_auc, value)
    return functools.partial(_on_partial_area, area, value, kept.tp, kept.fp)


def ranks(curve: Counts, rows: RankedRows) -> NDArray[np.float64]:
    """How many cases are at or beyond each row's score."""
    return _in_given_order((curve.tp + curve.fp)[rows.point], rows)


def _on_auc(auc: float, curve: Counts, rows: RankedRows) -> NDArray[np.float64]:
    return row_influence(dataclasses.replace(curve, rows=rows), auc)


def _on_partial_area(
    area: Area, value: float, tp: NDArray[Any], fp: NDArray[Any], curve: Counts, rows: RankedRows
) -> NDArray[np.float64]:
    # The kept points on either side of the range show where the area's ends are.
    spliced = Counts(
        *(
            np.r_[np.minimum(kept, own[1]), own[1:-1], np.maximum(kept, own[-2])]
            for kept, own in ((tp, curve.tp), (fp, curve.fp))
        )
    )
    hidden, own = value - area.value(spliced), slice(len(tp) - 1, None)
    pos, neg = area.influence(spliced, value)
    values = at_rows((pos[own] - hidden / tp[-1], neg[own] - hidden / fp[-1]), rows)
    return _in_given_order(values if rows.weight is None else values * rows.weight, rows)


def _in_given_order(values: NDArray[Any], rows: RankedRows) -> NDArray[np.float64]:
    ordered = np.empty(len(values))
    ordered[rows.position] = values
    return ordered


def sum_over_rows(
    store: Store, plan: Plan, terms: Mapping[CurveKey, RowTerms], measure: Measure
) -> dict[int, Any]:
    """For each cohort, the sum of `measure` over the chunks."""
    split = functools.partial(_cut_rows, plan)
    reducers = functools.partial(_place, plan, terms), functools.partial(_rejoin, plan, measure)
    sums: dict[int, Any] = {}
    for cohort, own in store.shuffle(split, *reducers, n_keys=plan.n_ranges):
        sums[cohort] = sums[cohort] + own if cohort in sums else own
    return sums


def _cut_rows(plan: Plan, name: Any, chunk: Chunk) -> Iterator[tuple[Hashable, Any]]:
    for cohort, rows in plan.cohorts(chunk):
        if not rows.size or (cohort, 0) not in plan.curves:
            continue
        yield (cohort, _NO_CONTEST, 0, name), (name, rows._replace(scores={}, group=None))
        for place, contest in enumerate(plan.contests):
            sample, cuts = contest.sample(rows), plan.curves[cohort, place].cuts
            order = rank_positions(rankable(sample.scores.values, "lower")).rows
            given = (sample.scores.values, sample.positive, sample.weight, sample.frequency)
            columns: list[Any] = [
                order.astype(np.int32),
                *(c if c is None else gather(c, order) for c in given),
            ]
            for number, entries in cuts.slices(columns[1]):
                # Any number of rows may tie, but then each chunk's can be placed alone.
                key = (cohort, place, number, *[name] * cuts.is_one_score(number))
                yield key, _Piece(name, *(c if c is None else c[entries] for c in columns))


def _place(
    plan: Plan, terms: Mapping[CurveKey, RowTerms], key: tuple[Any, ...], pieces: list[Any]
) -> Iterator[tuple[Hashable, Any]]:
    cohort, place, number = key[:3]
    if place == _NO_CONTEST:
        ((name, rows),) = pieces
        yield (cohort, name), (place, None, rows)
        return
    cuts, totals, whole = plan.curves[cohort, place]
    scores, positive, weight, frequency = (
        None if columns[0] is None else joined(columns)
        for columns in list(zip(*pieces, strict=True))[2:]
    )
    assert scores is not None
    assert positive is not None
    sample = Sample(positive, rankable(scores, whole.direction), weight, frequency)
    own = tally_rows(sample, keep_rows=True)
    rows = own.rows
    assert rows is not None
    if cuts.is_one_score(number):
        own = Counts(*(totals[number : number + 2] - totals[number]).T)
    curve = among_others(own, totals[number].tolist(), whole)
    np.add(rows.point, 1, out=rows.point)
    influence = terms[cohort, place](curve, rows)
    ends = np.cumsum([len(piece.rows) for piece in pieces])
    for piece, values in zip(pieces, np.split(influence, ends[:-1]), strict=True):
        yield (cohort, piece.chunk), (place, piece.rows, values)


def _rejoin(
    plan: Plan, measure: Measure, key: tuple[int, Any], pieces: list[Any]
) -> Iterator[tuple[int, Any]]:
    (chunk,) = (rows for place, _, rows in pieces if place == _NO_CONTEST)
    influences = [np.zeros(chunk.size * len(contest.positives)) for contest in plan.contests]
    for place, rows, values in pieces:
        if place != _NO_CONTEST:
            influences[place][rows] = values
    summed = [
        v if len(v) == chunk.size else v.reshape(-1, chunk.size).sum(axis=0) for v in influences
    ]
    yield key[0], measure(key[0], chunk, summed)
