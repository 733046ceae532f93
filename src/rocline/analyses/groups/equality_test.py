"""Test whether independent groups have the same AUC, however small they are.

The statistic is the scatter of the groups' AUCs over what chance alone would give. It is referred
to an F distribution with Box's degrees of freedom, as in Brunner, Dette and Munk's test of means.
A chi-square test on DeLong's variances would not do: in small groups those are often 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.groups.breakdown import GroupTotals
from rocline.inference import literature
from rocline.inference.bounds import effective_size
from rocline.inference.p_values import SMALLEST_P, chi_square_p, p_notes
from rocline.inference.variance import ROUNDING_VARIANCE
from rocline.methods import Method
from rocline.phrasing import counted, p_text
from rocline.results import OneLine

Floats = NDArray[np.float64]

# Below this effective size, one case is nearly the whole class and shows no spread.
_LEAST_SIZE = 1.01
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


@dataclass(frozen=True, repr=False)
class GroupTest(OneLine):
    """The test that every group has the same AUC. Its numbers are None if it cannot be made."""

    statistic: float | None
    df: tuple[float, ...] | None  # two for an F statistic, and one for chi-square
    p_value: float | None
    n_groups: int  # those with two or more cases of each class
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


def equal_aucs_test(metrics: GroupTotals, *, classical: bool = False) -> GroupTest:
    """The test among the groups that are large enough to show their own spread."""
    enough = (metrics.cases.min(axis=0) > 1) & (metrics.squares.max(axis=0) < 1 / _LEAST_SIZE)
    method, lacking = _F_TEST, "fewer than two cases of a class"
    if classical:
        enough &= metrics.scatter.sum(axis=0) > ROUNDING_VARIANCE
        method, lacking = _CHI_SQUARE, f"{lacking}, or a variance of zero"
    count = int(np.count_nonzero(enough))
    if count < 2:
        few = f"Testing whether groups differ takes two groups, not counting any with {lacking}."
        return GroupTest(None, None, None, count, method, (few,))
    notes: tuple[str, ...] = ()
    if count < len(enough):
        notes = (f"The test leaves out {counted(len(enough) - count, 'group')} with {lacking}.",)
    metrics = GroupTotals(*(values.compress(enough, axis=-1) for values in metrics))
    p_value, statistic, df = _chi_square(metrics) if classical else max(_f_tests(metrics))
    return GroupTest(statistic, df, p_value, count, method, notes + p_notes(p_value))


def _chi_square(metrics: GroupTotals) -> tuple[float, float, tuple[float, ...]]:
    precision = 1 / (metrics.scatter * metrics.cases / (metrics.cases - 1)).sum(axis=0)
    gaps = metrics.auc - np.average(metrics.auc, weights=precision)
    statistic, df = float((precision * gaps**2).sum()), len(gaps) - 1
    return chi_square_p(statistic, df), statistic, (df,)


def _f_tests(metrics: GroupTotals) -> Iterator[tuple[float, float, tuple[float, float]]]:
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
    freedom = 1 / squares - 1
    own_df = weight**-2 / (squares**2 / freedom).sum(axis=0)
    # As if one pair more had been misranked, so that perfect separation claims no certainty.
    floor = scales[2] / (1 / scales[2]).sum()

    own = np.maximum((parts * scales).sum(axis=0), 0) + floor
    # Luck averages out over many groups. Among few, each is judged at the common AUC, as its
    # interval would judge it.
    at_common = common * (1 - common) / effective_size(auc, own, 1 / squares.max(axis=0))
    stake = share * (1 - share) * at_common
    own += np.maximum(at_common - own, 0) * stake / max(stake.sum(), SMALLEST_P)
    terms = share * (1 - share) * own
    yield _f_test(observed, share, own, terms.sum() ** 2 / (terms**2 / own_df).sum())

    pooling = np.stack((*freedom, freedom.prod(axis=0) ** 0.5))
    pooled = np.maximum((parts * pooling).sum(axis=1) / pooling.sum(axis=1), 0)
    yield _f_test(observed, share, (pooled[:, None] * scales).sum(axis=0) + floor, own_df.sum())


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
    observed: float, share: Floats, variance: Floats, bottom: float
) -> tuple[float, float, tuple[float, float]]:
    from scipy.special import fdtrc

    terms = share * (1 - share) * variance
    expected = terms.sum()
    crossed = share**2 * variance
    top = expected**2 / ((terms**2).sum() + (crossed * (crossed.sum() - crossed)).sum())
    statistic = float(observed / expected)
    p_value = max(float(fdtrc(top, bottom, statistic)), SMALLEST_P)
    return p_value, statistic, (float(top), float(bottom))
