"""Venkatraman and Begg's permutation test that two markers of the same cases have one curve.

At each rank, both markers call the same number of cases positive, and the statistic adds up how
far their errors differ. Tied cases are spread evenly over their ranks, so row order plays no part.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inference import literature
from rocline.inference.resampling import Rng, require_few_draws, to_generator
from rocline.methods import Method
from rocline.ranking import threads
from rocline.ranking.counts import Counts

_CASES_AT_ONCE = 1 << 13
_MOST_CASES = 10**7  # counted rows are expanded


def venkatraman(first: Counts, second: Counts, replicates: int, rng: Rng) -> tuple[float, float]:
    """The statistic E and its p-value. Both tables have kept the same rows, without weights."""
    size = first.total_pos + first.total_neg
    if size > _MOST_CASES:
        raise InputError(f"Venkatraman's test takes up to {_MOST_CASES:,} cases. Compare the AUCs.")
    require_few_draws(size, replicates)
    ends = [counts.tp + counts.fp for counts in (first, second)]
    # Each stretch of ranks between the scores of either marker lies within one score of each.
    edges = np.union1d(*ends)
    scores = [own.searchsorted(edges[1:]) - 1 for own in ends]
    shares = [np.diff(edges) / np.diff(own)[at] for own, at in zip(ends, scores, strict=True)]
    cells = _cells(first, second)
    wholes = [
        np.bincount(own, minlength=2 * len(e) - 2) for own, e in zip(cells, ends, strict=True)
    ]

    def spread(table: NDArray[Any], marker: int) -> NDArray[np.float64]:
        """The negatives and the positives in each stretch, from those at each score."""
        by_score = table.reshape(len(table), 2, -1)
        return by_score.take(scores[marker], axis=2) * shares[marker]  # type: ignore[no-any-return]

    pooled = spread(wholes[0][None], 0) + spread(wholes[1][None], 1)

    def statistics(swapped: NDArray[Any]) -> NDArray[np.float64]:
        one = np.zeros((len(swapped), *pooled.shape[1:]))
        for marker, taken in enumerate((1 - swapped, swapped)):
            width = len(wholes[marker])
            places = cells[marker] + np.arange(0, len(swapped) * width, width)[:, None]
            table = np.bincount(places.ravel(), taken.ravel(), len(swapped) * width)
            one += spread(table.reshape(-1, width), marker)
        gaps = _found(one, size) - _found(pooled - one, size)
        return 2 * np.abs(gaps, out=gaps).reshape(-1, size).sum(axis=1)  # type: ignore[no-any-return]

    observed = statistics(np.zeros((1, size), np.uint8)).item()
    step = max(_CASES_AT_ONCE // size, 1)
    generator, n_streams = to_generator(rng), min(8, replicates)
    seeds = generator.integers(2**63, size=n_streams).tolist()

    def as_extreme(stream: int) -> int:
        own_rng, count = (
            np.random.default_rng(seeds[stream]),
            len(range(stream, replicates, n_streams)),
        )
        shapes = ((min(step, count - done), size) for done in range(0, count, step))
        found = (statistics(own_rng.integers(2, size=shape, dtype=np.uint8)) for shape in shapes)
        return sum(int(np.count_nonzero(each >= observed - 1e-7 * size)) for each in found)

    n_threads = threads.thread_count(size * replicates)
    extreme = sum(threads.map_threads(as_extreme, range(n_streams), n_threads))
    return round(observed, 7), (extreme + 1) / (replicates + 1)


def venkatraman_method(replicates: int, tied: bool) -> Method:
    """How the test was made. Its rule for ties is not the paper's."""
    ties = ", in which tied cases stayed spread evenly over their ranks" * tied
    return Method(
        f"Venkatraman's test, {replicates:,} permutations",
        f"Venkatraman and Begg's (1996) test with {replicates:,} permutations{ties}",
        literature.VENKATRAMAN,
        published=not tied,
    )


def _cells(first: Counts, second: Counts) -> NDArray[np.intp]:
    """Each case's place in each marker's table: negatives by score, and then positives."""
    assert first.rows is not None
    cells = np.empty((2, len(first.rows.point)), np.intp)
    for own, counts in zip(cells, (first, second), strict=True):
        rows = counts.rows
        assert rows is not None
        own[rows.position] = rows.point - 1 + rows.positive * (len(counts.tp) - 1)
    if first.rows.frequency is not None:
        cells = cells[:, first.rows.position].repeat(first.rows.frequency, axis=1)
    # In this order, a seed gives one answer however the rows are listed.
    return cells[:, np.lexsort(cells)]


def _found(amounts: NDArray[np.float64], size: int) -> NDArray[np.float64]:
    """The running total of positives at each rank, through one permutation after another."""
    negatives, positives = amounts[:, 0], amounts[:, 1]
    called, found = (np.r_[0, each.cumsum()] for each in (negatives + positives, positives))
    return np.interp(np.arange(1.0, len(amounts) * size + 1), called, found)  # type: ignore[no-any-return]
