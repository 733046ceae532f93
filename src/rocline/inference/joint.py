"""The covariance of several areas, of the same cases or of separate samples."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inference.areas import Auc
from rocline.inference.design import at_rows
from rocline.inference.differences import Joint
from rocline.inference.influence import covariance, row_influence
from rocline.inference.intervals import Measured
from rocline.inference.resampling import Bootstrap, Replicates, Rng, to_generator
from rocline.inference.variance import ROUNDING_VARIANCE
from rocline.inputs.sample import Sample
from rocline.methods import Method

Matrix = NDArray[np.float64]

# A difference this much steadier than its terms would lose its digits by subtraction.
_CANCELLATION = 1e-5


def by_influence(measured: Sequence[Measured], sample: Sample) -> Joint:
    """DeLong's method. `sample` gives the rows' classes, counts and clusters."""
    return joint_of(
        [_influence(each) for each in measured],
        lambda terms: covariance(terms, sample.positive, sample.frequency, sample.cluster),
        measured[0].variance_method,
    )


def by_bootstrap(measured: Sequence[Measured], replicates: int, rng: Rng) -> Joint:
    """The spread of the areas over replicates that all markers share."""
    area, tables = measured[0].area, [each.design.counts for each in measured]
    bootstrap = Bootstrap(measured[0].design, tables, [area.corners(table) for table in tables])

    def areas(batch: Replicates) -> Matrix:
        return np.column_stack([area.of_replicates(*batch.in_bag(t)) for t in range(len(tables))])

    return joint_of(
        list(bootstrap.run(areas, replicates, rng).T),
        lambda terms: np.atleast_2d(np.cov(terms)),
        _spread_over(bootstrap, replicates),
    )


def independent(measured: Sequence[Measured], replicates: int | None, rng: Rng) -> Joint:
    """Separate samples, each with its variance by formula or from its own replicates."""
    if replicates is None:
        variances = np.array([each.variance for each in measured])
        sources = [each.variance_method for each in measured]
    else:
        generator = to_generator(rng)
        draws, bootstraps = zip(
            *(m.replicates(replicates, generator) for m in measured), strict=True
        )
        variances = np.var(draws, axis=1, ddof=1)
        variances[variances <= ROUNDING_VARIANCE] = 0.0
        sources = [_spread_over(bootstrap, replicates) for bootstrap in bootstraps]
    differences = variances[:, None] + variances
    np.fill_diagonal(differences, 0.0)
    method = Method(
        " and ".join(dict.fromkeys(sources)),
        ", or ".join(dict.fromkeys(source.wording for source in sources)),
        *dict.fromkeys(cited for source in sources for cited in source.references),
    )
    return Joint(np.diag(variances), differences, method, paired=False)


def _spread_over(bootstrap: Bootstrap, replicates: int) -> Method:
    drawn = bootstrap.method("the", replicates)
    return Method(drawn, f"the variance over {drawn.wording}", *drawn.references)


def same_ranking(first: Measured, second: Measured) -> bool:
    """Whether two markers order the same rows alike, ties included."""
    points = []
    for rows in (first.design.counts.rows, second.design.counts.rows):
        assert rows is not None
        points.append(np.empty_like(rows.point))
        points[-1][rows.position] = rows.point
    return np.array_equal(points[0], points[1])


def _influence(measured: Measured) -> NDArray[np.float64]:
    counts, rows = measured.design.counts, measured.design.counts.rows
    if isinstance(measured.area, Auc):
        return row_influence(counts, measured.value)
    assert rows is not None
    values = at_rows(measured.area.influence(counts, measured.value), rows)
    influence = np.empty(len(values))
    influence[rows.position] = values if rows.weight is None else values * rows.weight
    return influence


def joint_of(
    terms: Sequence[NDArray[np.float64]], covary: Callable[[Any], Matrix], method: Method
) -> Joint:
    """From each area's terms, and what gives the covariance matrix of a list of terms."""
    matrix = covary(terms)
    sums = matrix.diagonal()[:, None] + matrix.diagonal()
    differences = sums - 2 * matrix
    for i, j in itertools.combinations(range(len(terms)), 2):
        if differences[i, j] < _CANCELLATION * sums[i, j]:
            differences[i, j] = differences[j, i] = covary([terms[i] - terms[j]]).item()
    differences[differences <= ROUNDING_VARIANCE] = 0.0
    return Joint(matrix, differences, method)
