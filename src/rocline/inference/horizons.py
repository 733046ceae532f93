"""Cases and controls at one horizon, and each row's influence on their AUC and rates."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inference.bounds import Share
from rocline.inference.censoring import Floats, Timeline
from rocline.inference.influence import auc_influence
from rocline.inputs.sample import Sample
from rocline.inputs.scores import Scores
from rocline.phrasing import as_typed
from rocline.ranking.counts import Counts
from rocline.ranking.steps import Steps

_SPREAD = 40
_FP, _TP, _TN, _FN = np.eye(4)
# Each rate's hits and misses.
_RATES = {
    "sensitivity": (_TP, _FN),
    "specificity": (_TN, _FP),
    "ppv": (_TP, _FP),
    "npv": (_TN, _FN),
}


class Census(NamedTuple):
    """What has become of the cases by a horizon. The four kinds add up to all of them."""

    cases: int
    event_free: int
    competing: int
    censored: int  # with those whose time is the horizon itself
    events_at_horizon: int

    @property
    def controls(self) -> int:
        return self.event_free + self.competing


class Horizon:
    """A case has the event before `time`. A control is followed past it, or had a competing event.

    Each counts for 1 over its chance of having stayed uncensored for long enough to be known.
    """

    def __init__(self, timeline: Timeline, time: float) -> None:
        self.timeline = timeline
        self._before = before = int(timeline.time.searchsorted(time))
        self._until = until = int(timeline.time.searchsorted(time, "right"))
        if until == timeline.size:
            raise InputError(
                f"Nobody was followed past the horizon {as_typed(time)}: the longest follow-up is "
                f"{as_typed(timeline.time.item(-1))}. Choose an earlier one, in the times' unit."
            )
        cases = timeline.count(slice(before), timeline.event)
        if not cases:
            first = timeline.time.item(timeline.event.argmax())
            raise InputError(
                f"Nobody had the event before the horizon {as_typed(time)}: the first is at "
                f"{as_typed(first)}. Choose a later one, in the unit of the times."
            )
        lost = timeline.count(slice(before), timeline.censored)
        self.census = Census(
            cases,
            timeline.count(slice(until, None)),
            timeline.count(slice(before)) - cases - lost,
            lost + timeline.count(slice(before, until)),
            timeline.count(slice(before, until), timeline.event),
        )
        self._is_case = timeline.event[:before]

    @cached_property
    def weights(self) -> Floats:
        """Each row's weight for censoring; 0 if its class is unknown."""
        inverse, before = self.timeline.inverse_uncensored, self._before
        weights = np.empty(len(inverse))
        np.multiply(inverse[:before], ~self.timeline.censored[:before], out=weights[:before])
        weights[before : self._until] = 0
        weights[self._until :] = inverse[self._until]
        return weights

    @cached_property
    def sizes(self) -> tuple[float, float]:
        """The effective cases and clusters of the scarcer class."""
        of_cases = self.weights[: self._before] * self._is_case
        if self.census.competing:
            of_controls = self.weights.copy()
            of_controls[: self._before] -= of_cases
            controls = self.timeline.sizes(of_controls)
        else:
            controls = self.timeline.sizes(self.weights[self._until :], self._until)
        cases = self.timeline.sizes(of_cases)
        return min(cases[0], controls[0]), min(cases[1], controls[1])

    def sample(self, scores: Scores) -> Sample:
        """The cases and controls with their weights, for a curve."""
        timeline, known = self.timeline, self.weights > 0
        positive = np.zeros(timeline.size, np.bool_)
        positive[: self._before] = self._is_case
        weight = self.weights if timeline.weight is None else self.weights * timeline.weight
        frequency = None if timeline.frequency is None else timeline.frequency[known]
        kept = scores._replace(values=scores.values[known])
        return Sample(positive[known], kept, weight[known], frequency, timeline.weight_unit)

    def cells(self, steps: Steps) -> NDArray[np.int64]:
        """Twice each row's step, plus 1 for a case."""
        cells = steps.of_row * 2
        cells[: self._before] += self._is_case
        return cells

    def totals(self, cells: NDArray[np.int64], n_steps: int) -> Floats:
        """A row per step, with the weight of its controls and of its cases."""
        amounts = self.timeline.weighed(self.weights)
        return np.bincount(cells, amounts, 2 * n_steps).reshape(-1, 2)  # type: ignore[return-value]

    def influence(self, cells: NDArray[np.int64], slopes: Floats) -> Floats:
        """Each row's influence on a metric, from its slopes with respect to the `totals`."""
        direct = slopes.ravel().take(cells, mode="wrap")
        direct *= self.weights
        return self.timeline.allow_for_weights(direct, self._until)

    def auc(self, steps: Steps) -> tuple[float, Floats]:
        """The AUC, and each row's influence on it."""
        cells = self.cells(steps)
        totals = self.totals(cells, steps.n_steps)
        fp, tp = _running_totals(totals)
        won = float(np.einsum("i,i", totals[:, 0], tp[1:] + tp[:-1]))
        auc = min(won / (2 * tp.item(-1) * fp.item(-1)), 1.0)
        totals[:, 1], totals[:, 0] = auc_influence(Counts(tp, fp), auc, slice(None))
        return auc, self.influence(cells, totals)

    @property
    def correction(self) -> float:
        """Bessel's, for the variance of a mean of influences."""
        return self.timeline.n_units / max(self.timeline.n_units - 1, 1)

    def share(self, value: float, influence: Floats) -> Share:
        """An AUC as a proportion."""
        return self.timeline.share(value, influence, self.sizes, self.correction)

    def rates(self, called: NDArray[np.bool_]) -> dict[str, Share]:
        """The rates that exist when some rows are `called` positive."""
        cells = self.cells(Steps((~called).astype(np.int64), 2))
        totals, shares = self.totals(cells, 2).ravel(), {}
        for name, (hits, misses) in _RATES.items():
            among = hits + misses
            if whole := float(totals @ among):
                value = float(totals @ hits) / whole
                influence = self.influence(cells, (hits - value * among) / whole)
                weights = self.weights * among[cells]
                # A row that the sample happens to lack may be of the heaviest kind.
                heaviest = whole * self.weights.item(-1)
                part = float(self.timeline.weighed(weights * weights).sum()) / heaviest
                cases, units = (max(size * part, 1.0) for size in self.timeline.sizes(weights))
                shares[name] = self.timeline.share(
                    value, influence, (cases, units), self.correction
                )
        return shares


def _running_totals(totals: Floats) -> tuple[Floats, Floats]:
    """The controls' and the cases' weight after 0, 1, 2... steps."""
    # Each float addition waits for the last, so two at once, as a complex sum, are free.
    sums = np.zeros(len(totals) + 1, np.complex128)
    totals.view(np.complex128).cumsum(out=sums[1:])
    return sums.real, sums.imag


def round_horizons(timeline: Timeline) -> list[float]:
    """Times of two digits near the quartiles of the events, or else the midst of the follow-up.

    One at which an outcome fell would leave it out, so it moves halfway to the next time.
    """
    times, events = timeline.time, timeline.weighed(timeline.event).cumsum()
    first, last = times.item(timeline.event.argmax()), times.item(-1)

    def clear(horizon: float) -> float:
        before, until = times.searchsorted(horizon), times.searchsorted(horizon, "right")
        if until == timeline.size or timeline.censored[before:until].all():
            return horizon
        return float(f"{(horizon + times.item(until)) / 2:.12g}")

    quartiles = times[events.searchsorted(events[-1] * np.array([0.25, 0.5, 0.75]))]
    rounded = sorted({clear(float(f"{time:.2g}")) for time in quartiles.tolist()})
    return [time for time in rounded if first < time < last] or [clear((first + last) / 2)]


def spread_horizons(timeline: Timeline, given: Floats, least: int) -> list[float]:
    """The `given` horizons among even ones, from the first `least` events to the last rows."""
    cases = np.ones(timeline.size, np.int64) if timeline.frequency is None else timeline.frequency
    start = (cases * timeline.event).cumsum().searchsorted(least)
    stop = timeline.size - 1 - cases[::-1].cumsum().searchsorted(least)
    ends = [*given, *timeline.time[[start, stop]]] if start < stop else given
    return np.union1d(given, np.linspace(min(ends), max(ends), _SPREAD + 2)[1:-1]).tolist()  # type: ignore[no-any-return]
