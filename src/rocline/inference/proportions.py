"""What many proportions of weighted or clustered cases are worth, and their limits."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.inference.bounds import Bounds, effective_size, widened
from rocline.inference.design import cluster_df
from rocline.inference.p_values import critical_z

Floats = NDArray[np.float64]


class CellTotals(NamedTuple):
    """The amounts in some cells of several tables, with their sampling variation."""

    amounts: NDArray[Any]  # cells x tables
    squares: NDArray[Any]  # the sums of the cases' squared weights
    # Cells x cells x tables: the sums over clusters of the products of their amounts in two cells.
    products: Floats | None = None

    def proportion(self, hits: Any, among: Any) -> tuple[Floats, Floats]:
        """The share that the cells flagged in `hits` have of those in `among`, and its slopes."""
        total = among @ self.amounts
        value = (hits @ self.amounts / total).clip(0, 1)
        return value, (hits[:, None] - among[:, None] * value) / total

    def covariance(self, slopes: Floats, other: Floats) -> Floats:
        if self.products is None:
            return np.asarray((slopes * other * self.squares).sum(axis=0))
        return np.asarray(np.einsum("it,ijt,jt->t", slopes, self.products, other))

    def size(self, hits: Any, among: Any, level: float) -> Floats:
        """How many independent cases a proportion is worth. Few clusters are worth less."""
        value, slopes = self.proportion(hits, among)
        total, flags = among @ self.amounts, among[:, None] * np.ones_like(self.amounts)
        cases = total**2 / (among @ self.squares)
        independent = effective_size(value, (slopes**2 * self.squares).sum(axis=0), cases)
        if self.products is None:
            return np.asarray(independent)
        units, z = total**2 / self.covariance(flags, flags), critical_z(level)
        variance = self.covariance(slopes, slopes).clip(0) * (1 - 1 / cases)
        variance /= np.maximum(1 - 1 / units, 0.5)
        size = np.where(units > 1, effective_size(value, variance, units), 1.0)
        t = np.array([widened(z, df) for df in map(cluster_df, cases, units)])
        return np.asarray(np.minimum(size, independent) * (z / t) ** 2)


def agresti_coull(value: Floats, size: Floats, level: float) -> Bounds:
    """Agresti and Coull's limits, which unlike Wilson's hold with one or two events."""
    z = critical_z(level)
    centre = (value * size + z * z / 2) / (size + z * z)
    reach = z * np.sqrt(centre * (1 - centre) / (size + z * z))
    return (centre - reach).clip(0, value), (centre + reach).clip(value, 1)


def clopper_pearson(value: Floats, size: Floats, level: float) -> Bounds:
    """The exact binomial limits; on an effective size, those of Korn and Graubard."""
    from scipy.special import betaincinv

    hits, misses, tail = value * size, (1 - value) * size, (1 - level) / 2
    low, high = betaincinv(hits, misses + 1, tail), betaincinv(hits + 1, misses, 1 - tail)
    return np.where(hits > 0, low, 0.0).astype(float), np.where(misses > 0, high, 1.0).astype(float)


def excess_p_values(value: Floats, size: Floats, expected: Floats) -> tuple[Floats, Floats]:
    """One-sided p-values of a proportion above `expected`: the exact binomial, then Jeffreys'."""
    from scipy.special import betainc

    hits, misses = value * size, (1 - value) * size
    exact = np.where(hits > 0, betainc(hits, misses + 1, expected), 1.0)
    return exact, np.asarray(betainc(hits + 0.5, misses + 0.5, expected), np.float64)
