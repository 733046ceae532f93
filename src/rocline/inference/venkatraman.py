"""Venkatraman and Begg's permutation test that two markers of the same cases have one curve.

At each rank, both markers call the same number of cases positive, and the statistic adds up how
far their errors differ. Tied cases are spread evenly over their ranks, so row order plays no part.
Large samples are permuted in bands of ranks, whose cases count as tied.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inference import literature
from rocline.inference.resampling import Rng, to_generator
from rocline.methods import Method
from rocline.ranking import threads
from rocline.ranking.counts import Counts

_CELLS_AT_ONCE = 1 << 14
_MOST_CASES = 10**7  # E visits every rank, however the rows are counted
_MOST_UNBANDED = 5000
_SHARES = 50  # of all cases, and again of the positives, at which bands end
_MOST_WORK = 10**9  # about a minute
_BITS = 64


def require_quick(size: int, permutations: int) -> None:
    """Refuse too many cases, or too many permutations of them over all pairs of markers."""
    if size > _MOST_CASES:
        raise InputError(f"Venkatraman's test takes up to {_MOST_CASES:,} cases. Compare the AUCs.")
    most = _MOST_WORK // max(min(size, _MOST_UNBANDED), size // 500)
    if permutations > most:
        raise InputError(
            f"Venkatraman's test of {size:,} cases takes up to {most:,} permutations over all "
            f"pairs, not {permutations:,}. Lower {option('replicates')}, or test fewer pairs with "
            f"{option('reference')}."
        )


def venkatraman(first: Counts, second: Counts, replicates: int, rng: Rng) -> tuple[float, float]:
    """The statistic E and its p-value. Both tables have kept the same rows, without weights."""
    size, tables = int(first.total_pos + first.total_neg), (first, second)
    ranks, ends = np.arange(size + 1.0), [counts.tp + counts.fp for counts in tables]
    hits = [np.interp(ranks, own, counts.tp) for own, counts in zip(ends, tables, strict=True)]
    statistic = round(2 * float(np.abs(hits[0] - hits[1]).sum()), 7)
    points = [np.arange(len(own)) for own in ends]
    if size > _MOST_UNBANDED:
        ranks = _band_edges(hits[0] + hits[1])
        points = [
            np.unique(np.interp(ranks, e, np.arange(len(e))).round()).astype(int) for e in ends
        ]
        ends = [own[kept] for own, kept in zip(ends, points, strict=True)]
    spans = np.gradient(ranks)[1:]
    # Each stretch of ranks between the scores of either marker lies within one score of each.
    edges = np.union1d(*ends)
    scores = [own.searchsorted(edges[1:]) - 1 for own in ends]
    shares = [np.diff(edges) / np.diff(own)[at] for own, at in zip(ends, scores, strict=True)]
    cells, held = _cells(first, second, points)
    masks = np.uint64(2**_BITS - 1) >> (_BITS - held).astype(np.uint64)
    wholes = [np.bincount(own, held, 2 * len(e) - 2) for own, e in zip(cells, ends, strict=True)]

    def spread(table: NDArray[Any], marker: int) -> NDArray[np.float64]:
        """The negatives and the positives in each stretch, from those at each score."""
        by_score = table.reshape(len(table), 2, -1)
        return by_score.take(scores[marker], axis=2) * shares[marker]  # type: ignore[no-any-return]

    pooled = spread(wholes[0][None], 0) + spread(wholes[1][None], 1)

    def statistics(swapped: NDArray[Any]) -> NDArray[np.float64]:
        one = np.zeros((len(swapped), *pooled.shape[1:]))
        for marker, taken in enumerate((held - swapped, swapped)):
            width = len(wholes[marker])
            places = cells[marker] + np.arange(0, len(swapped) * width, width)[:, None]
            table = np.bincount(places.ravel(), taken.ravel(), len(swapped) * width)
            one += spread(table.reshape(-1, width), marker)
        gaps = _found(one, ranks) - _found(pooled - one, ranks)
        return 2 * np.einsum("rk,k->r", np.abs(gaps, out=gaps), spans)  # type: ignore[no-any-return]

    observed = statistics(np.zeros((1, len(held)), np.uint8)).item()
    work = max(len(held), len(ranks))
    step = max(_CELLS_AT_ONCE // work, 1)
    generator, n_streams = to_generator(rng), min(8, replicates)
    seeds = generator.integers(2**63, size=n_streams).tolist()

    def as_extreme(stream: int) -> int:
        bits = np.random.SFC64(seeds[stream]).random_raw
        count = len(range(stream, replicates, n_streams))
        shapes = ((min(step, count - done), len(held)) for done in range(0, count, step))
        # Each case has one random bit, which says whether its ranks are swapped.
        found = (statistics(np.bitwise_count(bits(shape) & masks)) for shape in shapes)
        return sum(int(np.count_nonzero(each >= observed - 1e-7 * size)) for each in found)

    n_threads = threads.thread_count(work * replicates)
    extreme = sum(threads.map_threads(as_extreme, range(n_streams), n_threads))
    return statistic, (extreme + 1) / (replicates + 1)


def venkatraman_method(replicates: int, tied: bool, size: int) -> Method:
    """How the test was made. Its rule for ties and its bands are not the paper's."""
    banded = size > _MOST_UNBANDED
    ties = ", in which tied cases stayed spread evenly over their ranks" * tied
    bands = (
        f"; for the p-value, the ranks were grouped at {_SHARES} equal shares of all cases and "
        f"{_SHARES} of the positives, and E was summed over those bands by the trapezoid rule"
    ) * banded
    return Method(
        f"Venkatraman's test, {replicates:,} permutations" + " of bands of ranks" * banded,
        f"Venkatraman and Begg's (1996) test with {replicates:,} permutations{ties}{bands}",
        literature.VENKATRAMAN,
        published=not (tied or banded),
    )


def _band_edges(hits: NDArray[np.float64]) -> NDArray[np.float64]:
    """Ranks at equal shares of the cases, and of both markers' `hits`, which no swap changes."""
    shares = np.linspace(0, 1, _SHARES + 1)
    return np.union1d((shares * (len(hits) - 1)).round(), hits.searchsorted(shares * hits[-1]))


def _cells(
    first: Counts, second: Counts, points: list[NDArray[Any]]
) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Sets of up to 64 like cases: each set's place in each marker's table, and its size.

    A table has the negatives between each two of its `points`, and then the positives.
    """
    assert first.rows is not None
    places = np.empty((2, len(first.rows.point)), np.intp)
    for own, counts, kept in zip(places, (first, second), points, strict=True):
        rows = counts.rows
        assert rows is not None
        own[rows.position] = kept.searchsorted(rows.point) - 1 + rows.positive * (len(kept) - 1)
    width = 2 * len(points[1])
    # In this order, a seed gives one answer however the rows are listed.
    kinds, kind = np.unique(places[0] * width + places[1], return_inverse=True)
    sizes = np.bincount(kind[first.rows.position], first.rows.frequency).astype(np.int64)
    n_sets = -(-sizes // _BITS)
    held = np.full(n_sets.sum(), _BITS)
    held[n_sets.cumsum() - 1] = sizes - _BITS * (n_sets - 1)
    return np.array(np.divmod(kinds.repeat(n_sets), width)), held


def _found(amounts: NDArray[np.float64], ranks: NDArray[np.float64]) -> NDArray[np.float64]:
    """The running total of positives at each rank past 0, through one permutation after another."""
    negatives, positives = amounts[:, 0], amounts[:, 1]
    called, found = (
        np.cumulative_sum(each.ravel(), include_initial=True)
        for each in (negatives + positives, positives)
    )
    return np.interp(ranks[1:] + ranks[-1] * np.arange(len(amounts))[:, None], called, found)  # type: ignore[no-any-return]
