"""Differences between two markers' rates on the same cases."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inference import contrasts, literature
from rocline.inference.areas import Area
from rocline.inference.contrasts import Hypothesis, Pair
from rocline.inference.design import row_amounts
from rocline.inference.p_values import critical_z, normal_p, sided_p
from rocline.inference.two_shares import furthest
from rocline.measures.areas import Axis
from rocline.methods import Method
from rocline.ranking.counts import ROUNDING, Counts

_TANGO = "Tango's (1998) score interval"
_MCNEMAR = Method(
    "exact McNemar test, Tango's interval",
    f"McNemar's (1947) test in its exact binomial form, with {_TANGO}",
    literature.MCNEMAR,
    literature.TANGO,
)
_SCORE = Method("Tango's score test and interval", f"{_TANGO} and its test", literature.TANGO)


def discordant_pair(
    names: tuple[str, str], only_first: int, only_second: int, size: int, hypothesis: Hypothesis
) -> Pair:
    """The difference of two rates among `size` cases, of which some only one marker gets right."""
    from scipy import special

    lead, discordant = only_first - only_second, only_first + only_second
    difference, side, null = lead / size, hypothesis.alternative, hypothesis.null

    def score(delta: float) -> float:
        linear = (2 * size - lead) * delta - discordant
        constant = only_second * delta * (1 - delta)
        second = (math.sqrt(max(linear**2 + 8 * size * constant, 0)) - linear) / (4 * size)
        variance = size * (2 * second + delta * (1 - delta))
        return (lead - size * delta) / math.sqrt(variance) if variance > 0 else 0.0

    reach = critical_z(hypothesis.level)
    low, high = (furthest(lambda d: abs(score(d)) <= reach, difference, end) for end in (-1, 1))
    if null:
        z, p_value, method = score(null), normal_p(score(null), side), _SCORE
    else:
        above, below = (special.bdtr(k, discordant, 0.5) for k in (only_second, only_first))
        z, p_value, method = None, sided_p(above, below, side), _MCNEMAR
    se = math.sqrt(discordant - lead * lead / size) / size
    tested: Any = {"z": z, "p_value": float(p_value), "alternative": side, "null": null}
    return Pair(*names, difference, se, hypothesis.level, low, high, method=method, **tested)


@dataclass(frozen=True)
class RateAt(Area):
    """The sensitivity where the FPR is `at`, or the specificity where the TPR is."""

    fixed: Axis
    at: float

    @property
    def name(self) -> str:
        return "sensitivity" if self.fixed == "fpr" else "specificity"

    def value(self, counts: Counts) -> float:
        return self.of_replicates(np.diff(counts.tp)[None], np.diff(counts.fp)[None]).item()

    def corners(self, counts: Counts) -> NDArray[np.intp]:
        """Those near the fixed rate. A replicate leaves them with a chance below 1e-7."""
        points, rows = super().corners(counts), counts.rows
        assert rows is not None
        if rows.cluster is not None:
            heaviest = np.bincount(rows.cluster, row_amounts(rows)).max()
        else:
            heaviest = 1 if rows.weight is None else rows.weight.max()
        along = (counts.fp if self.fixed == "fpr" else counts.tp)[points]
        centre = self.at * along[-1]
        # Bernstein's inequality, for draws that each add no more than the heaviest.
        reach = 6 * math.sqrt(centre * (1 - self.at) * heaviest) + 48 * heaviest
        start, stop = along.searchsorted([centre - reach, centre + reach])
        return np.union1d(points[max(start - 1, 0) : stop + 1], points[[0, -1]])

    def of_replicates(self, pos: NDArray[Any], neg: NDArray[Any]) -> NDArray[np.float64]:
        along, up = (neg, pos) if self.fixed == "fpr" else (pos, neg)
        totals = along.cumsum(axis=1)
        # A vertical step that lies just at the limit counts in the marker's favour.
        limit = (self.at + (ROUNDING if self.fixed == "fpr" else -ROUNDING)) * totals[:, -1:]
        left = limit - (totals - along)
        reached = np.clip(np.divide(left, along, out=(left > 0) * 1.0, where=along > 0), 0, 1)
        rate = (np.einsum("rs,rs->r", up, reached) / up.sum(axis=1)).round(11)
        return rate if self.fixed == "fpr" else 1 - rate  # type: ignore[no-any-return]


def fixed_rate_pair(
    names: tuple[str, str],
    values: Sequence[float],
    variance: float,
    source: Method,
    units: float,
    hypothesis: Hypothesis,
) -> Pair:
    """The difference of two rates among `units` independent cases, from its bootstrap variance."""
    difference = values[0] - values[1]
    if hypothesis.classical:
        wording = f"the z test on {source.wording}"
        method = Method(f"paired test on {source}", wording, *source.references)
        return contrasts.contrast(names, difference, variance, hypothesis, method)
    method = Method(
        f"guarded paired test on {source}",
        f"Student's t on k - 1 degrees of freedom and {source.wording}, raised by 1 over k squared "
        "as if half a case more had been discordant each way (after Agresti and Min, 2005), where "
        "k is the effective number of independent cases behind the rate",
        *source.references,
        literature.AGRESTI_MIN,
        published=False,
    )
    raised, df = variance + units**-2, max(units - 1, 1.0)
    return contrasts.contrast(names, difference, raised, hypothesis, method, df=df)
