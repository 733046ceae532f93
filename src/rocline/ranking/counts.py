"""The table that nearly everything derives from: class totals at each distinct score."""

from __future__ import annotations

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.scores import Direction
from rocline.phrasing import listed
from rocline.ranking.memory import new_array
from rocline.ranking.threads import map_blocks
from rocline.results import read_only, restore_read_only

# Rates from weights or typed decimals carry rounding; closer than this, they are equal.
ROUNDING = 1e-12
# A threshold of up to this many digits is shown as it stands in the data.
_DIGITS_AS_MEASURED = 6
_EXACT_FLOAT_LIMIT = 2**53


class RankedRows(NamedTuple):
    """The rows behind a table, strictest first, for statistics that totals cannot give."""

    position: NDArray[np.int64]  # in the sample
    point: NDArray[np.int64]  # the curve point that first includes the row; 1 or more
    positive: NDArray[np.bool_]
    weight: NDArray[np.float64] | None
    frequency: NDArray[np.int64] | None
    cluster: NDArray[Any] | None


@dataclass(frozen=True, eq=False)
class Counts:
    """Point i calls the first i distinct scores positive, so `tp` and `fp` start at 0.

    Totals are int64 for cases and float64 for weights. A published curve has no scores, and its
    totals are its rates: if its numbers of cases are known, each case weighs 1 / n.
    """

    tp: NDArray[Any]
    fp: NDArray[Any]
    scores: NDArray[Any] | None = None  # distinct, strictest first; ranks if there are levels
    levels: Sequence[Any] | None = None
    direction: Direction = "higher"
    n_pos: int | None = None  # cases, whatever their sampling weights
    n_neg: int | None = None
    weight_unit: float = 1.0
    # With sampling weights: the positives' and negatives' sums of squared weights at each score.
    squares: tuple[NDArray[np.float64], NDArray[np.float64]] | None = None
    rows: RankedRows | None = None
    spans: NDArray[np.intp] | None = None  # from a scan: how many distinct scores each step holds
    is_published: bool = False  # an average has no scores either, but nobody gave its points
    added: tuple[int, ...] = ()  # the corners of a published curve that were not given
    rate_step: float = 0.0  # what the rates of a published curve were rounded to
    # If its weights or scores were estimated, why the usual intervals do not hold.
    refusal: str = ""

    __setstate__ = restore_read_only

    @property
    def exact(self) -> bool:
        """Whether the totals are whole cases, free of rounding."""
        return self.tp.dtype.kind == "i"

    @cached_property
    def thinned(self) -> bool:
        """Whether a scan left points out."""
        return self.spans is not None and bool(self.spans.max() > 1)

    @property
    def total_pos(self) -> Any:
        return self.tp.item(-1)

    @property
    def total_neg(self) -> Any:
        return self.fp.item(-1)

    @property
    def prevalence(self) -> float | None:
        if self.scores is None:
            return None
        return float(self.total_pos / (self.total_pos + self.total_neg))

    @cached_property
    def tpr(self) -> NDArray[np.float64]:
        return read_only(to_rates(self.tp))

    @cached_property
    def fpr(self) -> NDArray[np.float64]:
        return read_only(to_rates(self.fp))

    @cached_property
    def thresholds(self) -> NDArray[Any] | None:
        return None if self.scores is None else read_only(self.new_thresholds())

    def new_thresholds(self) -> NDArray[Any]:
        """A threshold per point: floats where they hold the scores exactly, otherwise objects."""
        scores = self.scores
        assert scores is not None
        if self.levels is not None:
            scores = np.fromiter(self.levels, object, len(self.levels))[scores]
        elif scores.dtype.kind != "f":
            exact = max(abs(scores.item(0)), abs(scores.item(-1))) <= _EXACT_FLOAT_LIMIT
            scores = scores.astype(np.float64 if exact else object)
        thresholds = new_array(len(scores) + 1, scores.dtype)
        thresholds[0] = self.threshold(0)

        def copy(rows: slice) -> None:
            thresholds[1:][rows] = scores[rows]

        map_blocks(copy, len(scores))
        return thresholds

    def threshold(self, point: int) -> Any:
        """One point's threshold as a Python value; None on a published curve."""
        if self.scores is None:
            return None
        if point == 0:
            return math.inf if self.direction == "higher" else -math.inf
        score = self.scores.item(point - 1)
        return score if self.levels is None else self.levels[score]

    def calls_alike(self, point: int) -> str | None:
        """At an end of the curve, whether "no" case or "every" case is called positive."""
        return {0: "no", len(self.tp) - 1: "every"}.get(point)

    def condition(self, threshold: Any) -> str:
        """What a score must be at a threshold, such as ">= 0.22"."""
        return f"{'>=' if self.direction == 'higher' else '<='} {self.spelled(threshold)}"

    def spelled(self, threshold: Any) -> str:
        """A threshold as text. A long one becomes the shortest number that splits cases alike."""
        assert self.scores is not None
        if not (isinstance(threshold, float) and self.scores.dtype.kind == "f"):
            return f"{threshold}"
        with np.errstate(over="ignore"):
            own = self.scores.dtype.type(threshold)
        exact = Decimal(text := str(own if float(own) == threshold else threshold))
        if exact.is_finite() and len(exact.as_tuple().digits) > _DIGITS_AS_MEASURED:
            lenient = ROUND_FLOOR if self.direction == "higher" else ROUND_CEILING
            point = self.point_at(threshold)
            # One that was chosen on other cases must stay recognisable.
            least = 1 if point and self.scores[point - 1] == own else _DIGITS_AS_MEASURED
            shorter = (float(Context(n, lenient).plus(exact)) for n in range(least, 17))
            if self.spans is None or self.spans[point : point + 1].sum() < 2:
                text = next((str(each) for each in shorter if self.point_at(each) == point), text)
        return text.removesuffix(".0")

    def point_at(self, threshold: Any) -> int:
        """The point that calls scores at or beyond `threshold` positive."""
        scores = self.scores
        assert scores is not None
        if threshold is None or np.ndim(threshold) or threshold != threshold:
            raise InputError(f"The threshold {threshold!r} is not a score. Give one value.")
        if self.levels is not None:
            threshold = self._rank_of(threshold, self.levels)
        elif type(threshold) is float and scores.dtype.kind == "f":
            with np.errstate(over="ignore"):  # as in NumPy, 0.9 means 0.9 in the scores' type
                own = scores.dtype.type(threshold)
            threshold = own.item() if np.isfinite(own) else threshold
        elif hasattr(threshold, "item"):
            threshold = threshold.item()
        higher = self.direction == "higher"

        def is_negative(place: int) -> bool:
            return bool(
                scores.item(place) < threshold if higher else scores.item(place) > threshold
            )

        try:
            return bisect.bisect_left(range(len(scores)), True, key=is_negative)
        except TypeError:
            raise InputError(f"The threshold {threshold!r} is not a number.") from None

    def _rank_of(self, threshold: Any, levels: Sequence[Any]) -> float:
        if threshold in levels:
            return levels.index(threshold)
        if isinstance(threshold, float) and math.isinf(threshold):
            return threshold
        try:
            if not isinstance(threshold, str) and list(levels) == sorted(levels):
                return bisect.bisect(levels, threshold) - 0.5
        except TypeError:
            pass
        raise InputError(f"The threshold {threshold!r} is none of the ratings, {listed(levels)}.")


def to_rates(totals: NDArray[Any]) -> NDArray[np.float64]:
    """Running totals as shares of the last."""
    rates = new_array(len(totals), np.float64)
    map_blocks(lambda rows: np.divide(totals[rows], totals[-1], out=rates[rows]), len(totals))
    return rates
