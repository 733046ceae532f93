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

_CASES_AT_ONCE = 1 << 15
_MOST_CASES = 10**7  # counted rows are expanded


def venkatraman(first: Counts, second: Counts, replicates: int, rng: Rng) -> tuple[float, float]:
    """The statistic E and its p-value. Both tables have kept the same rows, without weights."""
    size = first.total_pos + first.total_neg
    if size > _MOST_CASES:
        raise InputError(f"Venkatraman's test takes up to {_MOST_CASES:,} cases. Compare the AUCs.")
    require_few_draws(size, replicates)
    ranks, places = np.unique([_doubled_ranks(first), _doubled_ranks(second)], return_inverse=True)
    rows = first.rows
    assert rows is not None
    positive = np.empty(len(rows.position), np.intp)
    positive[rows.position] = rows.positive
    cells = 2 * places.reshape(2, -1) + positive
    if rows.frequency is not None:
        cells = cells[:, rows.position].repeat(rows.frequency, axis=1)
    # In this order, a seed gives one answer however the rows are listed.
    own, other = cells[:, np.lexsort(cells)]
    width = 2 * len(ranks)
    pooled = np.bincount(own, minlength=width) + np.bincount(other, minlength=width)

    def statistics(swapped: NDArray[Any]) -> NDArray[np.float64]:
        chosen = swapped * (other - own)
        chosen += own
        chosen += np.arange(0, len(swapped) * width, width)[:, None]
        table = np.bincount(chosen.ravel(), minlength=len(swapped) * width).reshape(-1, width)
        gaps = (_by_rank(table) - _by_rank(pooled - table)).reshape(len(swapped), size)
        return 2 * np.abs(gaps.cumsum(axis=1, out=gaps), out=gaps).sum(axis=1)  # type: ignore[no-any-return]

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
        return sum(int(np.count_nonzero(each >= observed * (1 - 1e-9) - 1e-9)) for each in found)

    n_threads = threads.thread_count(size * replicates)
    extreme = sum(threads.map_threads(as_extreme, range(n_streams), n_threads))
    return round(observed, 9), (extreme + 1) / (replicates + 1)


def venkatraman_method(replicates: int) -> Method:
    """How the test was made."""
    return Method(
        f"Venkatraman's test, {replicates:,} permutations",
        f"Venkatraman and Begg's (1996) test with {replicates:,} permutations, in which tied cases "
        "were spread evenly over their ranks",
        literature.VENKATRAMAN,
    )


def _doubled_ranks(counts: Counts) -> NDArray[np.int64]:
    """Twice each row's mid-rank, in the order of the sample."""
    rows, totals = counts.rows, counts.tp + counts.fp
    assert rows is not None
    ranks = np.empty(len(rows.point), np.int64)
    ranks[rows.position] = totals[rows.point] + totals[rows.point - 1]
    return ranks


def _by_rank(table: NDArray[Any]) -> NDArray[np.float64]:
    """The positives' share of each rank, from the negatives and positives at each score."""
    negatives, positives = table.reshape(-1, 2).T
    cases = negatives + positives
    return (positives / np.maximum(cases, 1)).repeat(cases)  # type: ignore[no-any-return]
