"""The areas and related sums of many curves, with no loop over the curves."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.ranking.segments import Segments

Floats = NDArray[np.float64]


class Side(NamedTuple):
    """One class of each curve. Its weights are rescaled to average 1 in each curve."""

    cases: Floats
    weight: Floats  # the total before rescaling
    squares: Floats  # the sum of the cases' squared weights
    cubes: Floats
    step: Floats  # the total at each distinct score
    step_squares: Floats
    amount: Floats  # of each row


class Curves:
    """Each metric is an array with a value per curve. It is NaN where a curve lacks a class."""

    def __init__(self, rows: Segments) -> None:
        self._rows = rows
        self._steps = None if rows.is_new.all() else np.flatnonzero(rows.is_new)
        self._starts = rows.starts if self._steps is None else self._steps.searchsorted(rows.starts)
        self._sides = self.pos, self.neg = self._side(rows.positive), self._side(~rows.positive)
        self.lengths = np.diff(self._starts, append=len(self.pos.step))
        self._tp, self._fp = self._midway(self.pos), self._midway(self.neg)

    @cached_property
    def cases(self) -> Floats:
        """A row for the positives and a row for the negatives, as in the next three."""
        return np.stack((self.pos.cases, self.neg.cases))

    @property
    def weight(self) -> Floats:
        return np.stack((self.pos.weight, self.neg.weight))

    @property
    def squares(self) -> Floats:
        """The sum of the cases' squared shares of the weight: 1 over Kish's effective size."""
        return np.stack([side.squares / np.maximum(side.cases, 1) ** 2 for side in self._sides])

    @property
    def cubes(self) -> Floats:
        return np.stack([side.cubes / np.maximum(side.cases, 1) ** 3 for side in self._sides])

    @cached_property
    def pairs(self) -> Floats:
        """The number of pairs of a positive and a negative; NaN if there is none."""
        pairs = self.pos.cases * self.neg.cases
        return np.where(pairs > 0, pairs, np.nan)

    @cached_property
    def auc(self) -> Floats:
        """For whole cases, both sums are exact up to 2**52 pairs."""
        won, lost = self._sum(self.neg.step * self._tp), self._sum(self.pos.step * self._fp)
        return won / np.where(self.pairs > 0, won + lost, np.nan)

    def ks(self) -> Floats:
        """The largest gap between TPR and FPR."""
        gaps = (self._tp + self.pos.step / 2) * self._each(self.neg.cases)
        gaps -= (self._fp + self.neg.step / 2) * self._each(self.pos.cases)
        widest = np.maximum.reduceat(np.abs(gaps, out=gaps), self._starts)
        return np.minimum(widest / self.pairs, 1.0)

    def tied(self) -> Floats:
        """The share of pairs that are tied."""
        return self._sum(self.pos.step * self.neg.step) / self.pairs

    def scatter(self) -> Floats:
        """For positives, then negatives: the sum of (weight share x (placement - AUC)) squared."""
        of_pos = self._squared_gaps(
            self._fp, (1 - self.auc) * self.neg.cases, self.pos.step_squares
        )
        of_neg = self._squared_gaps(self._tp, self.auc * self.pos.cases, self.neg.step_squares)
        return np.stack((of_pos, of_neg)) / self.pairs**2

    def influence(self) -> Floats:
        """For each row, (placement - AUC) / class total, times its amount; 0 without an AUC."""
        rows, pairs = self._rows, self._each(self.pairs)
        of_pos = (self._each((1 - self.auc) * self.neg.cases) - self._fp) / pairs
        of_neg = (self._tp - self._each(self.auc * self.pos.cases)) / pairs
        step = rows.is_new.cumsum() - 1
        of_rows: Floats = of_pos[step] * self.pos.amount + of_neg[step] * self.neg.amount
        return np.nan_to_num(of_rows)

    def rank_variance(self) -> Floats:
        """The variance of the pooled mid-ranks, as shares: close to 1/12 without ties."""
        cases = self.pos.cases + self.neg.cases
        mass = self.pos.step_squares + self.neg.step_squares
        gaps = self._squared_gaps(self._tp + self._fp, cases / 2, mass)
        total = np.where(self.pairs > 0, self.pos.squares + self.neg.squares, np.nan)
        return gaps / total / cases**2

    def _side(self, member: NDArray[np.bool_]) -> Side:
        rows = self._rows
        count = member.astype(np.float64)
        if rows.frequency is not None:
            count *= rows.frequency
        cases = np.add.reduceat(count, rows.starts)
        if rows.weight is None:
            step = self._by_step(count)
            return Side(cases, cases, cases, cases, step, step, count)
        total = np.add.reduceat(count * rows.weight, rows.starts)
        mean = np.divide(total, cases, out=np.ones(len(cases)), where=total > 0)
        weight = rows.weight * (count > 0) / mean.repeat(np.diff(rows.starts, append=len(count)))
        amount = count * weight
        squared = amount * weight
        squares, cubes = (np.add.reduceat(v, rows.starts) for v in (squared, squared * weight))
        steps = self._by_step(amount), self._by_step(squared)
        return Side(cases, total, squares, cubes, *steps, amount)

    def _by_step(self, values: Floats) -> Floats:
        return values if self._steps is None else np.add.reduceat(values, self._steps)

    def _midway(self, side: Side) -> Floats:
        """The class's total at stricter scores, plus half of that at each score itself."""
        before = np.empty(len(side.step))
        before[0], before[1:] = 0, side.step[:-1]
        # Falling back to about 0 at each start keeps one curve's rounding out of the next.
        before[self._starts[1:]] -= side.cases[:-1]
        before = before.cumsum()
        if self._rows.weight is not None:
            before -= self._each(before[self._starts])
        before += side.step / 2
        return before

    def _squared_gaps(self, values: Floats, centres: Floats, mass: Floats) -> Floats:
        gaps = self._each(centres)
        gaps -= values
        gaps *= gaps
        gaps *= mass
        return self._sum(gaps)

    def _sum(self, steps: NDArray[Any]) -> Floats:
        return np.add.reduceat(steps, self._starts)

    def _each(self, per_curve: Floats) -> Floats:
        return per_curve.repeat(self.lengths)
