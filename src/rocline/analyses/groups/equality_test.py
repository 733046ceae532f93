"""Test whether groups have the same AUC, however small they are.

The statistic is the scatter of the groups' AUCs over what chance alone would give. It is referred
to an F distribution with Box's degrees of freedom, as in Brunner, Dette and Munk's test of means.
A chi-square test on DeLong's variances would not do: in small groups those are often 0.
Clusters scale each group's variance by its design effect, and correlate the groups that share them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.groups.breakdown import GroupTotals, delong_variance
from rocline.inference import contrasts, literature
from rocline.inference.bounds import effective_size
from rocline.inference.design import FEW_CLUSTERS, cases_worth
from rocline.inference.group_clusters import GroupClusters
from rocline.inference.p_values import SMALLEST_P, chi_square_p, p_notes
from rocline.inference.variance import ROUNDING_VARIANCE
from rocline.methods import Method
from rocline.phrasing import counted, p_text
from rocline.results import OneLine

Floats = NDArray[np.float64]

# Below this effective size, one case is nearly the whole class and shows no spread.
_LEAST_SIZE = 1.01
_MOST_CORRELATED = 2000
_F_TEST = Method(
    "F test",
    "referring the weighted scatter of the groups' AUCs, over its expected value, to an F "
    "distribution with Box's degrees of freedom (Brunner, Dette and Munk, 1997), once with each "
    "group's own unbiased variance and once with pooled variances, and taking the larger p-value",
    literature.BRUNNER,
    published=False,
)
_CHI_SQUARE = Method(
    "chi-square on DeLong's variance",
    "Cochran's (1954) chi-square test of homogeneity on the variances of DeLong et al. (1988)",
    literature.COCHRAN,
    literature.DELONG,
)
_CORRELATED = "with the groups correlated as the clusters' summed influence values are"
_CLUSTERED_F_TEST = Method(
    "F test for clusters",
    f"{_F_TEST.wording}; each variance was multiplied by Obuchowski's (1997) over DeLong's, "
    f"{_CORRELATED}, and degrees of freedom came from Kish's (1965) effective numbers of clusters",
    *(literature.BRUNNER, literature.OBUCHOWSKI_1997, literature.KISH),
    published=False,
)
_CLUSTERED_CHI_SQUARE = Method(
    "chi-square on Obuchowski's clustered variance",
    f"Wald's chi-square test on the clustered variances of Obuchowski (1997), {_CORRELATED}",
    literature.OBUCHOWSKI_1997,
)


class _Clustering(NamedTuple):
    """What clusters change. Of independent cases, `variance` is DeLong's."""

    variance: Floats
    units: Floats  # each class's effective clusters
    most_own_df: Floats | float = np.inf
    correlation: Floats | None = None  # between groups, with zeros on the diagonal
    most_df: float = np.inf  # what all clusters together allow


@dataclass(frozen=True, repr=False)
class GroupTest(OneLine):
    """The test that every group has the same AUC. Its numbers are None if it cannot be made.

    Attributes:
        statistic: F or, for the classical test, chi-square.
        df: Its degrees of freedom: two for F, and one for chi-square.
        p_value: A small one says that some groups differ.
        n_groups: Those tested, which have two or more cases, or clusters, of each class.
    """

    statistic: float | None
    df: tuple[float, ...] | None
    p_value: float | None
    n_groups: int
    method: Method
    notes: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        if self.df is None:
            return "No test that the AUCs are equal"
        top, *bottom = self.df
        name = f"F({top:,.1f}, {bottom[0]:,.1f})" if bottom else f"chi-square({top:,.0f})"
        return (
            f"Test that {self.n_groups:,} AUCs are equal: {name} "
            f"= {self.statistic:.3f}, p-value {p_text(self.p_value)}"
        )


def equal_aucs_test(
    metrics: GroupTotals, clusters: GroupClusters | None = None, *, classical: bool = False
) -> GroupTest:
    """The test among the groups that are large enough to show their own spread."""
    enough = (metrics.cases.min(axis=0) > 1) & (metrics.squares.max(axis=0) < 1 / _LEAST_SIZE)
    method, lacking = _F_TEST, "fewer than two cases of a class"
    varies = metrics.scatter.sum(axis=0) > ROUNDING_VARIANCE
    if clusters is not None:
        enough &= clusters.units.min(axis=0) > _LEAST_SIZE
        method, lacking = _CLUSTERED_F_TEST, "fewer than two clusters of a class"
        varies = clusters.variance > 0
    if classical:
        enough &= varies
        method = _CHI_SQUARE if clusters is None else _CLUSTERED_CHI_SQUARE
        lacking += ", or a variance of zero"
    count = int(np.count_nonzero(enough))
    if count < 2:
        few = f"Testing whether groups differ takes two groups, not counting any with {lacking}."
        return GroupTest(None, None, None, count, method, (few,))
    if count > _MOST_CORRELATED and clusters is not None and clusters.n_shared:
        many = (
            f"Groups that share clusters are tested only if there are up to {_MOST_CORRELATED:,}."
        )
        return GroupTest(None, None, None, count, method, (many,))
    notes: tuple[str, ...] = ()
    if count < len(enough):
        notes = (f"The test leaves out {counted(len(enough) - count, 'group')} with {lacking}.",)
    metrics = GroupTotals(*(values.compress(enough, axis=-1) for values in metrics))
    design = _Clustering(delong_variance(metrics.scatter, metrics.cases), 1 / metrics.squares)
    if clusters is not None:
        design = _clustering(clusters.regrouped(np.where(enough, enough.cumsum() - 1, -1)))
        if classical and design.units.min() < FEW_CLUSTERS:
            notes += (
                f"With under {FEW_CLUSTERS} clusters of a class in a group, the chi-square test's "
                "p-value runs small.",
            )
    p_value, statistic, df = (
        _chi_square(metrics.auc, design) if classical else max(_f_tests(metrics, design))
    )
    return GroupTest(statistic, df, p_value, count, method, notes + p_notes(p_value))


def _clustering(clusters: GroupClusters) -> _Clustering:
    # A cluster that holds both classes counts once.
    most_df = np.bincount(clusters.group).astype(np.float64) - 1
    own = _Clustering(clusters.variance, clusters.units, most_df)
    if not clusters.n_shared:
        return own
    whole = clusters.regrouped(np.zeros(len(most_df), np.intp))
    in_all = min(_satterthwaite(whole.units).item(), len(whole.group) - 1)
    return own._replace(correlation=clusters.correlation(), most_df=in_all)


def _satterthwaite(units: Floats) -> Floats:
    return (1 / units).sum(axis=0) ** 2 / (units**-2 / (units - 1)).sum(axis=0)  # type: ignore[no-any-return]


def _chi_square(auc: Floats, design: _Clustering) -> tuple[float, float, tuple[float, ...]]:
    variance = design.variance
    if design.correlation is None:
        gaps = auc - np.average(auc, weights=1 / variance)
        statistic, df = float((gaps**2 / variance).sum()), len(gaps) - 1
    else:
        of_pairs = variance + variance[:, None] - 2 * _between(design, variance)
        np.fill_diagonal(of_pairs, 0.0)
        test = contrasts.omnibus(auc, of_pairs)
        statistic, df = test.statistic or 0.0, max(test.df, 1)
    return chi_square_p(statistic, df), statistic, (df,)


def _f_tests(
    metrics: GroupTotals, design: _Clustering
) -> Iterator[tuple[float, float, tuple[float, float]]]:
    """The test by each group's own variance, then by variances pooled over the groups.

    A small group's own variance can be far too small by luck, and the pooled one is wrong for a
    group whose scores are spread differently. So a difference has to pass both.
    """
    auc, squares = metrics.auc, metrics.squares
    weight = 1 / squares.sum(axis=0)
    share = weight / weight.sum()
    common = auc[0] + (share * (auc - auc[0])).sum()
    observed = float((share * (auc - common) ** 2).sum())
    parts, scales = _components(metrics), np.stack((*squares, squares.prod(axis=0)))
    freedom, own_df = design.units - 1, np.minimum(_satterthwaite(design.units), design.most_own_df)
    independent = delong_variance(metrics.scatter, metrics.cases)
    fewest, units = 1 / squares.max(axis=0), design.units.min(axis=0)
    effect = np.divide(
        design.variance, independent, out=fewest / units, where=independent > ROUNDING_VARIANCE
    )
    # As if one pair more had been misranked, so that perfect separation claims no certainty.
    floor = scales[2] / (1 / scales[2]).sum()

    own = np.maximum((parts * scales).sum(axis=0), 0) * effect
    between = _between(design, own)
    own += floor
    # Luck averages out over many groups. Among few, each is judged at the common AUC, as its
    # interval would judge it.
    worth = cases_worth(design.variance, independent, fewest, units)
    at_common = common * (1 - common) / effective_size(auc, own, worth, units)
    stake = share * (1 - share) * at_common
    own += np.maximum(at_common - own, 0) * stake / max(stake.sum(), SMALLEST_P)
    terms = share * (1 - share) * own
    bottom = terms.sum() ** 2 / (terms**2 / own_df).sum()
    yield _f_test(observed, share, own, between, min(bottom, design.most_df))

    pooling = np.stack((*freedom, freedom.prod(axis=0) ** 0.5))
    pooled = np.maximum((parts * pooling).sum(axis=1) / pooling.sum(axis=1), 0)
    alike = (pooled[:, None] * scales).sum(axis=0) * np.average(effect, weights=own_df)
    bottom = min(own_df.sum(), design.most_df)
    yield _f_test(observed, share, alike + floor, _between(design, alike), bottom)


def _between(design: _Clustering, variance: Floats) -> Any:
    """The covariances of different groups, or None if those share no cluster."""
    if design.correlation is None:
        return None
    return design.correlation * np.sqrt(variance * variance[:, None])


def _components(metrics: GroupTotals) -> Floats:
    """Unbiased variances of a pair's outcome: from its positive, from its negative, and the rest.

    An AUC's variance is their sum, over the numbers of positives, of negatives and of pairs.
    """
    squares = metrics.squares
    placements = metrics.scatter / (squares - 2 * metrics.cubes + squares**2)
    outcomes = metrics.auc * (1 - metrics.auc) - metrics.tied / 4
    rest = (outcomes - ((1 - squares) * placements).sum(axis=0)) / (1 - squares).prod(axis=0)
    return np.stack((*(placements - squares[::-1] * rest), rest))


def _f_test(
    observed: float, share: Floats, variance: Floats, between: Floats | None, bottom: float
) -> tuple[float, float, tuple[float, float]]:
    from scipy.special import fdtrc

    if between is None:
        terms, crossed = share * (1 - share) * variance, share**2 * variance
        expected = terms.sum()
        top = expected**2 / ((terms**2).sum() + (crossed * (crossed.sum() - crossed)).sum())
    else:
        matrix = between + np.diag(variance)
        matrix = share[:, None] * (matrix - share @ matrix)
        expected = matrix.trace()
        top = expected**2 / (matrix * matrix.T).sum()
    statistic = float(observed / expected)
    p_value = max(float(fdtrc(top, bottom, statistic)), SMALLEST_P)
    return p_value, statistic, (float(top), float(bottom))
