"""The share of pairs whose scores are in the order of their events, with each row's influence."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inference.censoring import Floats, Timeline
from rocline.inputs.scores import Scores
from rocline.phrasing import as_typed
from rocline.ranking.steps import Steps, doubled_ahead, score_steps

# Two counts share an integer while twice the number of rows fits in half of its bits.
_HALF_BITS = 31


class Comparable:
    """The pairs of an event and a row of a later group. Uno's weights are taken as known."""

    def __init__(self, timeline: Timeline, *, uno: bool, horizon: float | None) -> None:
        self.timeline = timeline
        if horizon is not None and horizon > (last := timeline.time.item(-1)):
            raise InputError(
                f"The horizon {as_typed(horizon)} is past the longest follow-up, {as_typed(last)}. "
                "Choose an earlier one, in the unit of the times."
            )
        leads = timeline.event if horizon is None else timeline.event & (timeline.time <= horizon)
        self._leads = leads
        self.n_events = timeline.count(slice(None), leads)
        # The weight of the pairs that each row leads.
        self._lead: NDArray[Any] = leads * timeline.inverse_uncensored**2 if uno else leads
        led = np.zeros(timeline.size + 1)
        led[1:] = timeline.weighed(self._lead)
        self._as_first = self._lead * timeline.at_group(timeline.remaining, end=True)
        self._pairs = self._as_first + timeline.at_group(led.cumsum(out=led), end=False)
        self.total = float(timeline.weighed(self._as_first).sum())
        if not self.total:
            until = "" if horizon is None else f" up to the horizon {as_typed(horizon)}"
            raise InputError(
                f"No pair of rows can be compared: that takes an event{until}, and another row "
                "that was followed for longer."
            )

    @cached_property
    def sizes(self) -> tuple[float, float]:
        """The effective events and their clusters; or the later rows, if those are fewer."""
        first, second = map(self.timeline.sizes, (self._as_first, self._pairs - self._as_first))
        return min(first[0], second[0]), min(first[1], second[1])

    def concordance(self, scores: Scores) -> tuple[float, Floats]:
        """The index, and each row's influence on it."""
        timeline = self.timeline
        steps = score_steps(timeline.in_order(scores), self._leads)
        if timeline.group_edges is None:
            behind, ahead = _doubled_wins(steps, timeline.amount, timeline.weighed(self._lead))
        else:
            behind, ahead = self._doubled_wins_of_groups(steps, timeline.group_edges)
        won = np.multiply(behind, self._lead, dtype=np.float64)
        value = float(timeline.weighed(won).sum()) / (2 * self.total)
        won += ahead
        won -= 2 * value * self._pairs
        won /= 2 * self.total
        return value, won

    def _doubled_wins_of_groups(
        self, steps: Steps, edges: NDArray[np.intp]
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Rows of one group must not count each other: merge equal scores, put the lax first."""
        timeline = self.timeline
        group_ends = np.arange(1, len(edges)).repeat(np.diff(edges)) * steps.n_steps
        merged, count = score_steps(Scores(group_ends - steps.of_row, None, "lower"))
        merged_steps = np.empty(count, np.int64)
        merged_steps[merged] = steps.of_row
        amount = np.bincount(merged, timeline.amount)
        lead = np.bincount(merged, timeline.weighed(self._lead))
        if timeline.amount is None and self._lead.dtype == np.bool_:
            lead = lead.astype(np.int64)
        behind, ahead = _doubled_wins(Steps(merged_steps, steps.n_steps), amount, lead)
        return behind.take(merged), ahead.take(merged)


def _doubled_wins(
    steps: Steps, amount: NDArray[Any] | None, lead: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Twice the `amount` of later rows behind each row, and the `lead` of earlier ones ahead."""
    each = 1 if amount is None else amount
    at_step = np.bincount(steps.of_row, amount, steps.n_steps)
    from_step = at_step[::-1].cumsum()[::-1]
    if lead.dtype.kind != "f" and at_step.dtype.kind == "i" and from_step[0] < 1 << _HALF_BITS - 1:
        both = doubled_ahead(steps, (lead.astype(np.int64) << _HALF_BITS) + each)
        earlier_ahead, leading = both & (1 << _HALF_BITS) - 1, both >> _HALF_BITS
    else:
        both = doubled_ahead(steps, lead * 1j + each)
        earlier_ahead, leading = both.real, both.imag
    # All that are behind, less the row's own half and the earlier rows that are not ahead.
    behind = (2 * from_step - at_step).take(steps.of_row) + earlier_ahead
    behind -= np.arange(1, 2 * len(lead), 2) if amount is None else 2 * amount.cumsum() - amount
    return behind, leading
