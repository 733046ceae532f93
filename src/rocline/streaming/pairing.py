"""The sums of a paired comparison of scores, for all of a store's rows or for each large group."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.cutoff_comparison import shared_hits
from rocline.analyses.groups.paired import PairedSums
from rocline.inference.areas import Area
from rocline.inference.differences import Joint
from rocline.inference.influence import covariance
from rocline.inference.joint import joint_of
from rocline.inference.variance import ROUNDING_VARIANCE
from rocline.methods import Method
from rocline.streaming.chunks import Chunk
from rocline.streaming.cutting import Cohorts, Contest, CurveKey, Plan, called_positive, plan_ranges
from rocline.streaming.influences import influence_on, ranks, sum_over_rows
from rocline.streaming.result import Scan
from rocline.streaming.stores import Store

Floats = NDArray[np.float64]


def paired_sums(
    store: Store, plan: Plan, curves: Mapping[CurveKey, Scan], area: Area, range_rows: int
) -> dict[int, PairedSums]:
    """Those of each cohort of a plan that has two or more cases of each class."""
    names = [name for contest in plan.contests for name in contest.positives]
    (positive,) = plan.contests[0].positives.values()
    cut = {
        key: own for key, own in plan.curves.items() if min(own.whole.n_pos, own.whole.n_neg) > 1
    }
    cases = {cohort: (own.whole.n_pos, own.whole.n_neg) for (cohort, _), own in cut.items()}
    if not cases:
        return {}
    plan, measured = plan._replace(curves=cut), {key: curves[key]._measured(area) for key in cut}
    terms = {key: influence_on(area, m.value, m.design.counts) for key, m in measured.items()}
    sums = sum_over_rows(store, plan, terms, functools.partial(_products, positive, cases))
    pairs = list(itertools.combinations(range(len(names)), 2))
    for _, differences, _ in sums.values():
        differences[differences <= ROUNDING_VARIANCE] = 0.0
    unlike: Mapping[int, Any] = {}
    if any(not own[1][pair] for own in sums.values() for pair in pairs):
        # Sums of weights round, so ranks are counted without them.
        plain = plan_ranges(
            store, functools.partial(_unweighted, plan.cohorts), plan.contests, range_rows
        )
        unlike = sum_over_rows(store, plain, dict.fromkeys(plain.curves, ranks), _unlike)

    found = {}
    for cohort, (products, differences, n_rows) in sums.items():
        own = [measured[cohort, place] for place in range(len(names))]
        found[cohort] = PairedSums(
            {name: each.compared for name, each in zip(names, own, strict=True)},
            Joint(products, differences, own[0].variance_method),
            cases[cohort],
            int(n_rows.item(0)),
            frozenset(pair for pair in pairs if unlike and not unlike[cohort][pair]),
            area,
        )
    return found


def hits_at(contests: Sequence[Contest], reached: Sequence[Any], chunk: Chunk) -> NDArray[np.int64]:
    """The `shared_hits` of a chunk's complete rows, where each score reaches a point."""
    chunk = chunk.having([name for contest in contests for name in contest.positives])
    samples = [contest.sample(chunk) for contest in contests]
    called = [called_positive(s.scores, own) for s, own in zip(samples, reached, strict=True)]
    return shared_hits(np.array(called), samples[0].positive, chunk.frequency)


def _products(
    positive: Any,
    cases: Mapping[int, tuple[int, int]],
    cohort: int,
    rows: Chunk,
    influences: Sequence[Floats],
) -> Floats:
    """The rows' part of the covariances and of the differences' variances, and their number."""
    given = {"positive": rows.labelled(positive), "frequency": rows.frequency}
    covary = functools.partial(covariance, **given, n_cases=cases[cohort])  # type: ignore[arg-type]
    part = joint_of(influences, covary, Method(""))
    return np.array([*part[:2], np.full_like(part.covariance, rows.size)])


def _unweighted(cohorts: Cohorts, chunk: Chunk) -> Iterator[tuple[int, Chunk]]:
    yield from cohorts(chunk._replace(weight=None))


def _unlike(_: int, rows: Chunk, ranked: Sequence[Floats]) -> NDArray[np.bool_]:
    """Which pairs of scores rank some row differently."""
    return np.array([[not np.array_equal(one, other) for other in ranked] for one in ranked])
