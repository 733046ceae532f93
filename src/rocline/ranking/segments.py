"""Rank the rows of many curves at once, and lay the curves end to end in flat arrays."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rocline.inputs.column import Column
from rocline.inputs.groups import distinct
from rocline.inputs.sample import Sample
from rocline.inputs.scores import Direction
from rocline.ranking import threads
from rocline.ranking.counts import RankedRows
from rocline.ranking.memory import new_array
from rocline.ranking.threads import map_threads, sort_in_place, thread_count

ResultT = TypeVar("ResultT")


class Segments(NamedTuple):
    """The rows of consecutive curves, each from its strictest score. No segment is empty."""

    starts: NDArray[np.intp]
    positive: NDArray[np.bool_]
    is_new: NDArray[np.bool_]  # whether a row starts a segment, or differs in score from the last
    weight: NDArray[np.float64] | None
    frequency: NDArray[np.int64] | None  # 0 for a missing row


def group_order(group: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows by group and otherwise as they come, and where each group starts and ends."""
    place_bits = (len(group) - 1).bit_length()
    order = group << place_bits
    order += np.arange(len(group))
    sort_in_place(order)
    order &= (1 << place_bits) - 1
    return order, np.concatenate(([0], np.bincount(group).cumsum()))


def map_groups(
    work: Callable[[Segments], ResultT], rows: RankedRows, group: NDArray[np.intp]
) -> list[ResultT]:
    """`work` on batches of whole groups, in order. `group` numbers the rows' groups from 0."""
    size = len(group)
    order, edges = group_order(group)
    cuts = np.union1d(edges.searchsorted(np.arange(0, size, threads.BLOCK_ROWS)), [len(edges) - 1])

    def batch(groups: tuple[int, int]) -> ResultT:
        bounds = edges[groups[0] : groups[1] + 1]
        picked = order[bounds[0] : bounds[-1]]
        starts = bounds[:-1] - bounds[0]
        amounts = picked_from(rows.weight, picked), picked_from(rows.frequency, picked)
        is_new = _changes(rows.point[picked], starts)
        return work(Segments(starts, rows.positive[picked], is_new, *amounts))

    return map_threads(batch, list(itertools.pairwise(cuts.tolist())), thread_count(size))


def matrix_segments(
    scores: NDArray[Any],
    positive: NDArray[np.bool_],
    direction: Direction,
    weight: NDArray[np.float64] | None = None,
    frequency: NDArray[np.int64] | None = None,
) -> Segments:
    """A segment for each row of `scores`. The other arrays have its shape, or that of one row."""
    if scores.itemsize < 4:  # only wider types have a vectorised argsort
        scores = scores.astype(np.float32)
    order = scores.argsort(axis=1)
    starts = np.arange(0, scores.size, scores.shape[1])
    places = (order[:, ::-1] if direction == "higher" else order).ravel()
    cells = (places.reshape(scores.shape) + starts[:, None]).ravel()

    def ranked(values: Any) -> Any:
        return None if values is None else values.take(places if values.ndim == 1 else cells)

    is_new = _changes(ranked(scores), starts)
    return Segments(starts, ranked(positive), is_new, ranked(weight), ranked(frequency))


def split_groups(sample: Sample, group: NDArray[Any], count: int) -> tuple[Sample, NDArray[Any]]:
    """A copy of plain rows in order of group, and each one's group. There are few groups."""
    narrow = np.min_scalar_type(count)

    def sort(block: slice) -> tuple[NDArray[Any], NDArray[Any], list[int]]:
        own = group[block].astype(narrow)
        order = own.argsort(kind="stable")  # a radix sort, within the cache
        edges = own.searchsorted(np.arange(count + 1, dtype=narrow), sorter=order).tolist()
        return sample.positive[block].take(order), sample.scores.values[block].take(order), edges

    blocks = threads.map_blocks(sort, len(group))
    runs = [(own, slice(*own[2][at : at + 2])) for at in range(count) for own in blocks]
    positive, values = (
        np.concatenate([own[part][run] for own, run in runs], out=new_array(len(group), kind))
        for part, kind in enumerate((np.dtype(np.bool_), sample.scores.values.dtype))
    )
    sizes = np.diff([edges for *_, edges in blocks]).sum(axis=0)
    rows = sample._replace(positive=positive, scores=sample.scores._replace(values=values))
    return rows, np.arange(count, dtype=narrow).repeat(sizes)


def rows_of(sample: Sample, rows: Any) -> Sample:
    """Some rows of a sample. Clusters are numbered afresh, so that their sums stay as short."""
    cluster = picked_from(sample.cluster, rows)
    return sample._replace(
        positive=sample.positive[rows],
        scores=sample.scores._replace(values=sample.scores.values[rows]),
        weight=picked_from(sample.weight, rows),
        frequency=picked_from(sample.frequency, rows),
        cluster=None if cluster is None else distinct(Column(cluster))[0],
    )


def picked_from(column: NDArray[Any] | None, rows: NDArray[Any]) -> NDArray[Any] | None:
    """Some rows of a column that may be absent."""
    return None if column is None else column[rows]


def _changes(scores: NDArray[Any], starts: NDArray[np.intp]) -> NDArray[np.bool_]:
    is_new = np.empty(len(scores), np.bool_)
    np.not_equal(scores[1:], scores[:-1], out=is_new[1:])
    is_new[starts] = True
    return is_new
