"""Measure one score within each group of a store's rows.

Small groups are packed whole into bins, and each bin is measured as it would be in memory. A
large group is a curve of its own, and is cut into ranges of scores.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.roc import Roc
from rocline.analyses.groups.breakdown import Breakdown, GroupTotals, group_totals
from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.inputs.groups import Groups, to_groups
from rocline.inputs.sample import Sample
from rocline.phrasing import listed
from rocline.ranking.counts import RankedRows
from rocline.ranking.order import gather, rank_positions
from rocline.streaming.chunks import Chunk, Receipt
from rocline.streaming.cutting import Contest, called_positive
from rocline.streaming.ranges import CurveSummary
from rocline.streaming.stores import Store
from rocline.streaming.values import joined, rankable

Floats = NDArray[np.float64]
# Takes the distinct values of the grouping columns, and gives those to group by, such as months.
Regroup = Callable[[dict[str, Column]], dict[str, Column]]

MOST_GROUP_CURVES = 30  # with more groups than this, none keeps its curve


@dataclass(frozen=True, eq=False)
class ScanBreakdown(Breakdown):
    """A breakdown from sums, at one threshold."""

    groups: Groups
    metrics: GroupTotals
    pooled: Roc
    at_threshold: Floats
    kept_curves: Mapping[int, Roc] | None

    def cells(self, point: OperatingPoint) -> Floats:
        return self.at_threshold

    def curves(self) -> Mapping[Any, Roc]:
        if self.kept_curves is None:
            raise InputError(
                f"A scan keeps the curves of up to {MOST_GROUP_CURVES} groups, but there are "
                f"{len(self.names):,}. The table has each one's numbers."
            )
        names = self.names.tolist()
        return MappingProxyType({names[at]: curve for at, curve in self.kept_curves.items()})


class GroupCodes(NamedTuple):
    """The rows that have a group and some scores, and a number for each key of a group."""

    scores: tuple[str, ...]
    number_of: Mapping[Any, int]

    def rows(self, chunk: Chunk) -> tuple[Chunk, NDArray[np.intp]]:
        """Those rows of a chunk, and the number for each of its codes."""
        chunk = chunk.having(self.scores, group=True)
        assert chunk.group is not None
        return chunk, np.fromiter(
            map(self.number_of.__getitem__, chunk.group.levels or ()), np.intp
        )


@dataclass(frozen=True)
class Parts:
    """Cohorts of whole groups. In each, the codes of `group` count its own groups from 0."""

    numbering: GroupCodes
    part: NDArray[np.intp]  # of each key, or -1 to leave it out
    place: NDArray[np.intp]  # of each key's group within its part

    def __call__(self, chunk: Chunk) -> Iterator[tuple[int, Chunk]]:
        chunk, numbers = self.numbering.rows(chunk)
        assert chunk.group is not None
        codes, parts = chunk.group.values, self.part[numbers] + 1
        part = _narrow(parts).take(codes)
        order = part.argsort(kind="stable")  # a radix sort, for up to 65,536 parts
        sizes = np.bincount(part, minlength=1)
        group = Column(_narrow(self.place[numbers]).take(codes))
        chunk, edges = (
            chunk._replace(group=group).take(order[sizes[0] :]),
            sizes.cumsum() - sizes[0],
        )
        for own in np.flatnonzero(sizes[1:]).tolist():
            yield own, chunk.take(slice(edges[own], edges[own + 1]))


class GroupSizes(NamedTuple):
    """The groups that have rows, with their sums. Pairs have a row for positives and negatives."""

    numbering: GroupCodes
    groups: Groups
    group_of: NDArray[np.intp]  # of each key, or -1 if it has no rows
    rows: Floats
    cases: Floats
    weight: Floats
    squares: Floats  # the sums of the cases' squared shares of the weight, and of the cubes
    cubes: Floats
    at_threshold: Floats  # TN, FP, FN and TP

    def apart(self, large: NDArray[np.bool_]) -> Parts:
        """Each of some groups as a cohort, under its own number."""
        part = np.where(large, np.arange(len(large)), -1)
        return self._parts(part, np.zeros(len(large), np.intp))

    def binned(self, small: NDArray[np.bool_], rows_each: int) -> Parts:
        """Some groups in order, in bins of about so many rows."""
        bins = ((self.rows[small].cumsum() - self.rows[small] / 2) // rows_each).astype(np.intp)
        part, place = np.full(len(small), -1), np.zeros(len(small), np.intp)
        part[small], place[small] = bins, np.arange(len(bins)) - bins.searchsorted(bins)
        return self._parts(part, place)

    def _parts(self, part: NDArray[np.intp], place: NDArray[np.intp]) -> Parts:
        return Parts(self.numbering, np.r_[part, -1][self.group_of], place[self.group_of])


def take_census(
    store: Store,
    receipt: Receipt,
    by: Sequence[str],
    contests: Sequence[Contest],
    reached: Any,
    regroup: Regroup,
) -> GroupSizes:
    """One pass over the rows that have a group and each contest's score.

    `reached` is the first contest's laxest score that is called positive, or None.
    """
    keys, scores = list(receipt.keys), tuple(name for each in contests for name in each.positives)
    numbering = GroupCodes(scores, dict(zip(keys, itertools.count(), strict=False)))
    by_key = store.total(functools.partial(_sums, numbering, contests[0], reached))
    used = np.flatnonzero(by_key[0].any(axis=0))
    if not len(used):
        raise InputError(f"No row has a value of {listed(by)} as well as a label and a score.")
    values = zip(*keys, strict=True) if len(by) > 1 else [keys]
    columns = {
        name: _key_column(list(own), receipt.group_orders.get(name)).take(used)
        for name, own in zip(by, values, strict=True)
    }
    groups, group_of = to_groups(regroup(columns)), np.full(len(keys), -1)
    group_of[used] = groups.codes
    sums = np.apply_along_axis(lambda own: np.bincount(groups.codes, own[used]), 2, by_key)
    rows, cases, amounts, squares, cubes = (sums[min(at, len(sums) - 1)] for at in range(5))
    cases, weight, squares, cubes = (
        own[[2, 0]] + own[[3, 1]] for own in (cases, amounts, squares, cubes)
    )
    total = np.where(weight > 0, weight, 1.0)
    shares = squares / total**2, cubes / total**3
    return GroupSizes(
        numbering, groups, group_of, rows.sum(axis=0), cases, weight, *shares, amounts
    )


def map_bins(
    store: Store,
    bins: Parts,
    contests: Sequence[Contest],
    measure: Callable[[list[Sample], NDArray[np.intp]], Any],
) -> list[Any]:
    """`measure` of each bin in order, given its rows in each contest and their groups."""
    split = functools.partial(_into_bins, bins, contests)
    reduce, n_bins = functools.partial(_measure_bin, measure), int(bins.part.max()) + 1
    return [each for _, each in store.shuffle(split, reduce, n_keys=n_bins)] if n_bins else []


def bin_totals(samples: list[Sample], group: NDArray[np.intp]) -> GroupTotals:
    """The metrics of one bin's groups."""
    positive, scores, weight, frequency = samples[0][:4]
    order, is_new = rank_positions(scores)
    weight, frequency = (own if own is None else gather(own, order) for own in (weight, frequency))
    rows = RankedRows(order, is_new[:-1].cumsum(), gather(positive, order), weight, frequency, None)
    return group_totals(rows, gather(group, order))


def all_totals(
    census: GroupSizes,
    small: NDArray[np.bool_],
    of_bins: Sequence[GroupTotals],
    curves: Mapping[int, CurveSummary],
) -> GroupTotals:
    """The metrics of all groups, from those of the bins and the curves of the other groups."""
    auc, ks, tied, *scatter = found = np.full((5, len(small)), np.nan)
    if of_bins:
        found[:, small] = np.hstack([[b.auc, b.ks, b.tied, *b.scatter] for b in of_bins])
    for place, curve in curves.items():
        pos, neg, moments = curve.whole.total_pos, curve.whole.total_neg, curve.placements
        auc[place], ks[place] = curve.auc, curve.ks
        tied[place] = sum(each.tied_pairs for each in curve.sums) / pos / neg
        scatter[0][place] = moments.positives.variance_about(1 - curve.auc, pos, neg)
        scatter[1][place] = moments.negatives.variance_about(curve.auc, neg, pos)
    sides = census.cases, census.weight, census.squares, census.cubes
    return GroupTotals(auc, ks, tied, *sides, found[3:])


def _narrow(numbers: NDArray[np.intp]) -> NDArray[Any]:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def _key_column(values: list[Any], order: Sequence[Any] | None) -> Column:
    """Values as a column of codes, as a file's labels are read."""
    if not order and any(issubclass(kind, str) for kind in set(map(type, values))):
        values = list(map(str, values))  # of one type, so that they can be sorted
    place_of = dict(zip(order or dict.fromkeys(values), itertools.count(), strict=False))
    codes = np.fromiter(map(place_of.__getitem__, values), np.intp)
    return Column(codes, None, list(place_of), bool(order))


def _sums(numbering: GroupCodes, contest: Contest, reached: Any, chunk: Chunk) -> Floats:
    """Rows; with frequencies, cases; with weights, their first three powers. By cell and key."""
    chunk, numbers = numbering.rows(chunk)
    assert chunk.group is not None
    sample = contest.sample(chunk)
    cells = 2 * sample.positive.view(np.uint8) + called_positive(sample.scores, reached)
    index = chunk.group.values * np.intp(4) + cells
    amounts: list[Any] = [None, *[sample.frequency] * (sample.frequency is not None)]
    if sample.weight is not None:
        amount: Any = sample.amounts(slice(None))
        amounts = [None, sample.frequency, *(amount * sample.weight**power for power in range(3))]
    sums = np.zeros((len(amounts), 4, len(numbering.number_of)))
    for total, each in zip(sums, amounts, strict=True):
        total[:, numbers] = np.bincount(index, each, 4 * len(numbers)).reshape(-1, 4).T
    return sums


def _into_bins(
    bins: Parts, contests: Sequence[Contest], _: Hashable, chunk: Chunk
) -> Iterator[tuple[tuple[int], Any]]:
    for number, rows in bins(chunk):
        assert rows.group is not None
        yield (number,), ([contest.sample(rows) for contest in contests], rows.group.values)


def _measure_bin(measure: Callable[..., Any], key: Any, pieces: list[Any]) -> Iterator[Any]:
    def pooled(parts: Sequence[Sample]) -> Sample:
        positive, weight, frequency = (
            None if getattr(parts[0], name) is None else joined([getattr(p, name) for p in parts])
            for name in ("positive", "weight", "frequency")
        )
        assert positive is not None
        scores = rankable(joined([p.scores.values for p in parts]), parts[0].scores.direction)
        return Sample(positive, scores, weight, frequency, parts[0].weight_unit)

    group = np.concatenate([own for _, own in pieces], dtype=np.intp)
    samples = list(map(pooled, zip(*(own for own, _ in pieces), strict=True)))
    pieces.clear()
    yield key, measure(samples, group)
