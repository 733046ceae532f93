"""The breakdown of rows that are in memory."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.build import from_sample
from rocline.analyses.curve.collections import CurvesByName
from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.roc import Roc
from rocline.analyses.groups.breakdown import Breakdown, GroupTotals, group_totals, joined_totals
from rocline.errors import refuse_unknown
from rocline.inference.design import row_amounts
from rocline.inference.group_clusters import GroupClusters
from rocline.inference.variance import placement_sums
from rocline.inputs.bands import in_bands
from rocline.inputs.groups import Groups, key_columns, to_groups
from rocline.inputs.outcomes import LABEL_OPTIONS, to_label_choice
from rocline.inputs.rows import to_rows
from rocline.inputs.sample import Options, Sample, both_classes
from rocline.inputs.scores import to_scores
from rocline.measures import areas, shape
from rocline.measures.segments import Curves
from rocline.ranking.counts import Counts, RankedRows
from rocline.ranking.order import gather
from rocline.ranking.segments import group_order, map_groups, rows_of, split_groups
from rocline.ranking.tally import tally, tally_rows
from rocline.ranking.threads import map_threads, thread_count

Floats = NDArray[np.float64]

# From this size, groups are quicker to rank one by one than all at once.
_LARGE_GROUP = 10_000


def break_down(
    y_true: Any,
    y_score: Any,
    by: Any,
    name: str,
    options: Options,
    cluster: Any = None,
    bands: Any = None,
) -> RowBreakdown:
    """Check the inputs and form the groups. `name` is what messages call `by`."""
    refuse_unknown(options, Options.__optional_keys__)
    keys = key_columns(by, name)
    titles = [name] if len(keys) == 1 else [f"{name}[{key!r}]" for key in keys]
    shared: dict[str, Any] = dict(options)
    direction, order = shared.pop("direction", "higher"), shared.pop("order", None)
    choice = to_label_choice(**{key: shared.pop(key) for key in LABEL_OPTIONS if key in shared})
    inputs = {"y_true": y_true, "y_score": y_score} | dict(zip(titles, keys.values(), strict=True))
    inputs |= {} if cluster is None else {"cluster": cluster}
    rows = to_rows(inputs, choice=choice, **shared)
    positive, classes = both_classes(rows)
    scores = to_scores(rows.columns["y_score"], "y_score", direction, order)
    columns = {key: rows.columns[at] for key, at in zip(keys, titles, strict=True)}
    groups = to_groups(in_bands(columns, bands, rows.weight, rows.frequency))
    codes = None if cluster is None else rows.columns["cluster"].values
    amounts = rows.weight, rows.frequency, rows.weight_unit
    sample = Sample(positive, scores, *amounts, codes, classes, rows.notes)

    count = len(groups.keys[0].places)
    plain = all(own is None for own in (rows.weight, rows.frequency, codes))
    if plain and len(positive) >= _LARGE_GROUP * count:
        return LargeGroups(groups, *split_groups(sample, groups.codes, count))
    # A copy, since the caller may change the arrays before they are read.
    return RowBreakdown(groups, rows_of(sample, np.arange(len(positive))), groups.codes)


@dataclass(frozen=True, eq=False)
class RowBreakdown(Breakdown):
    """A breakdown that has its rows, and works out each part when it is first asked for."""

    groups: Groups
    rows: Sample
    group: NDArray[Any]  # of each row

    @property
    def sampling(self) -> dict[str, bool]:
        rows = self.rows
        return {"weighted": rows.weight is not None, "clustered": rows.cluster is not None}

    @cached_property
    def metrics(self) -> GroupTotals:  # type: ignore[override]
        return group_totals(*self._ranked[1:])

    @cached_property
    def pooled(self) -> Roc:  # type: ignore[override]
        counts = self._ranked[0]
        own = counts if any(self.sampling.values()) else dataclasses.replace(counts, rows=None)
        return Roc(own, self.rows.classes, self.rows.notes)

    @cached_property
    def clusters(self) -> GroupClusters | None:  # type: ignore[override]
        if self.rows.cluster is None:
            return None
        _, rows, group = self._ranked
        assert rows.cluster is not None
        influence = np.empty(len(group))
        parts = map_groups(lambda segments: Curves(segments).influence(), rows, group)
        influence[group_order(group)[0]] = np.concatenate(parts)
        sides = np.stack((rows.positive, ~rows.positive))
        return GroupClusters.of(group, rows.cluster, sides * row_amounts(rows), sides * influence)

    def curves(self) -> CurvesByName:
        places = np.flatnonzero(self.scored)
        named = zip(self.names[places].tolist(), places.tolist(), strict=True)
        return CurvesByName(dict(named), self.sample)

    def cells(self, point: OperatingPoint) -> Floats:
        rows, counts = self.rows, self.pooled._counts
        cells = 4 * self.group.astype(np.intp) + 2 * rows.positive.view(np.uint8)
        # An infinite score meets an infinite threshold, unless the cutoff calls no row at all.
        if (point.tpr or point.fpr) and (reached := counts.point_at(point.threshold)):
            assert counts.scores is not None
            meets = np.greater_equal if counts.direction == "higher" else np.less_equal
            cells += meets(rows.scores.values, counts.scores[reached - 1])
        totals = np.bincount(cells, rows.amounts(slice(None)), 4 * len(self.names))
        return totals.reshape(-1, 4).T.astype(np.float64)

    def sample(self, place: int) -> Sample:
        """The rows of one group."""
        order, edges = self._by_group
        return rows_of(self.rows, order[edges[place] : edges[place + 1]])._replace(notes=())

    @cached_property
    def _by_group(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return group_order(self.group)

    @cached_property
    def _ranked(self) -> tuple[Counts, RankedRows, NDArray[np.intp]]:
        counts = tally_rows(self.rows, keep_rows=True)
        assert counts.rows is not None
        return counts, counts.rows, gather(self.group, counts.rows.position)


class LargeGroups(RowBreakdown):
    """A few large groups of plain rows, which come in order of group."""

    @cached_property
    def auc(self) -> Floats:
        return np.array(self._each(areas.auc_up_to))

    @cached_property
    def metrics(self) -> GroupTotals:  # type: ignore[override]
        return joined_totals(self._each(_totals))

    @cached_property
    def pooled(self) -> Roc:  # type: ignore[override]
        return from_sample(self.rows)

    def sample(self, place: int) -> Sample:
        start, stop = self.group.searchsorted(np.array([place, place + 1], self.group.dtype))
        return rows_of(self.rows, slice(start, stop))._replace(notes=())

    def _each(self, work: Any) -> list[Any]:
        samples = list(map(self.sample, range(len(self.names))))
        return map_threads(work, samples, thread_count(len(self.group)))


def _totals(sample: Sample) -> GroupTotals:
    counts = tally(sample)
    tp, fp, pos, neg = counts.tp, counts.fp, counts.total_pos, counts.total_neg
    found = np.full((5, 1), np.nan)
    if pos and neg:
        auc, sums = areas.auc(counts), placement_sums(tp, fp)
        found[:3, 0] = auc, shape.ks(counts), np.diff(tp).dot(np.diff(fp)) / pos / neg
        found[3] = sums.positives.variance_about(1 - auc, pos, neg)
        found[4] = sums.negatives.variance_about(auc, neg, pos)
    cases = np.array([[pos], [neg]], np.float64)
    squares, cubes = (cases / np.maximum(cases, 1) ** power for power in (2, 3))
    return GroupTotals(found[0], found[1], found[2], cases, cases, squares, cubes, found[3:])
