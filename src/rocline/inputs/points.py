"""Check and complete the points of a published curve."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rocline.errors import InputError, option
from rocline.inputs.containers import require_same_row_order, to_column
from rocline.inputs.notation import written
from rocline.inputs.scores import to_scores
from rocline.inputs.typed import complement, typed_rate, typed_rates
from rocline.inputs.weights import MOST_CASES
from rocline.phrasing import counted, fixed


class Points(NamedTuple):
    """Distinct points that rise from (0, 0) to (1, 1)."""

    fpr: NDArray[np.float64]
    tpr: NDArray[np.float64]
    notes: tuple[str, ...]
    places: NDArray[np.intp]  # of each point among those given; -1 for an added corner
    n_given: int

    @property
    def step(self) -> float:
        """What the rates seem to be rounded to: whole percents, or the last decimal in use."""
        rates = np.r_[self.fpr, self.tpr]
        return next((10.0**-d for d in range(2, 8) if (rates.round(d) == rates).all()), 0.0)


def to_points(fpr: Any, tpr: Any, *, percent: bool = False, specificity: bool = False) -> Points:
    """Check, sort and complete the points. With `specificity`, `fpr` holds 1 - FPR."""
    x_name = "Specificity" if specificity else "FPR"
    require_same_row_order({x_name: fpr, "TPR": tpr})
    x = rates_in_range(fpr, x_name, percent=percent)
    y = rates_in_range(tpr, "TPR", percent=percent)
    if len(x) != len(y):
        raise InputError(
            f"{x_name} has {counted(len(x), 'value')} but TPR has {len(y)}. Each point needs both."
        )
    if not len(x):
        raise InputError(f"There are no points. Give at least one {x_name} and one TPR.")
    if specificity:
        x = complements(x)

    notes, n_given, order = [], len(x), np.arange(len(x))
    if percent and max(x.max(), y.max()) <= 0.01 and not specificity:
        notes.append("Every value is at most 1%. If these are fractions, do not ask for percent.")
    if (np.diff(x) < 0).any() or (np.diff(y) < 0).any():
        order = np.lexsort((y, x))
        x, y = x[order], y[order]
        _require_rising(x, y, order, specificity)
        notes.append("The points were sorted by false positive rate.")
    new = np.r_[True, (np.diff(x) > 0) | (np.diff(y) > 0)]
    if not new.all():
        notes.append(f"Left out {counted(np.count_nonzero(~new), 'repeated point')}.")
        x, y, order = x[new], y[new], order[new]
    start = [0.0] if x[0] or y[0] else []
    end = [1.0] if x[-1] < 1 or y[-1] < 1 else []
    if start or end:
        corners = " and ".join(f"({corner:g}, {corner:g})" for corner in start + end)
        added = float(len(start) * x[0] * y[0] + len(end) * (1 - x[-1]) * (1 + y[-1])) / 2
        notes.append(
            f"Added {corners}, joined by straight lines that give {fixed(added, 4)} of the area."
        )
    places = np.pad(order, (len(start), len(end)), constant_values=-1)
    return Points(np.r_[start, x, end], np.r_[start, y, end], tuple(notes), places, n_given)


def one_rate(text: str, name: str, *, percent: bool = False, flip: bool = False) -> float:
    """One typed rate from 0 to 1, such as "0.12", "0,12" or "12%"; with `flip`, 1 minus it."""
    rate = typed_rate(text, name, percent) + 0.0
    if not 0 <= rate <= 1:
        raise InputError(f"{name} is {text.strip()}, outside 0 to 1. Write it like 0.12 or 12%.")
    return complement(rate) if flip else rate


def typed_cases(text: str, name: str) -> int | None:
    """A typed number of cases, such as "1200" or "1,200"; None if there is no text."""
    if not text.strip():
        return None
    number = written(text)
    # No count has decimals, so a mark before three digits sets off thousands.
    digits = number and (number.otherwise or number.plain)
    if not digits or not digits.isdecimal() or not 2 <= int(digits) <= MOST_CASES:
        raise InputError(f"{name} is {text[:40]!r}. Give a whole number, of at least 2 cases.")
    return int(digits)


def rates_in_range(data: Any, name: str, *, percent: bool = False) -> NDArray[np.float64]:
    """Rates from 0 to 1, or an error that names the first point outside."""
    rates = np.asarray(_rates(data, name, percent), np.float64) + 0.0
    outside = (rates < 0) | (rates > 1)
    if not outside.any():
        return rates
    place = int(outside.argmax())
    value = rates[place]
    if percent:
        raise InputError(f"{name} of point {place + 1} is {100 * value:g}%, outside 0 to 100%.")
    slip = "Check it for a typing slip."
    if value > 1 and rates.max() <= 100:
        slip = f"Are these percentages? Write {value:g}%, or use {option('percent', 'True')}."
    side = "below 0" if value < 0 else "above 1"
    raise InputError(f"{name} of point {place + 1} is {value:.15g}, which is {side}. {slip}")


def complements(rates: NDArray[np.float64]) -> NDArray[np.float64]:
    """The `complement` of each rate."""
    return np.array([complement(rate) for rate in rates.tolist()], float)


def _rates(data: Any, name: str, percent: bool) -> ArrayLike:
    if isinstance(data, str):
        return typed_rates(data, name, percent)
    column = to_column(data, name)
    if (absent := column.missing()) is not None:
        place = int(absent.argmax()) + 1
        raise InputError(f"{name} of point {place} is missing. Fill it in or remove the point.")
    if not len(column.values):
        return []
    if column.levels is not None:
        return typed_rates([str(column.levels[code]) for code in column.values], name, percent)
    values = to_scores(column, name).values
    if percent or (values.dtype.kind == "f" and values.itemsize < 8):
        # Through their decimal spelling, so that 7.2 gives the same float as 0.072.
        return typed_rates(map(str, values), name, percent)
    return values


def _require_rising(
    fpr: NDArray[np.float64], tpr: NDArray[np.float64], order: NDArray[np.intp], specificity: bool
) -> None:
    falls = np.flatnonzero(np.diff(tpr) < 0)
    if not len(falls):
        return
    before, after = (
        f"point {order[i] + 1} (FPR {fpr[i]:g}, TPR {tpr[i]:g})" for i in (falls[0], falls[0] + 1)
    )
    slip = "Check these two for a typing slip."
    # Corners are often typed correctly even where the points between them are not.
    inner = (fpr != tpr) | ((fpr > 0) & (fpr < 1))
    mirrored = np.lexsort((tpr[inner], -fpr[inner]))
    if (np.diff(tpr[inner][mirrored]) >= 0).all():
        slip = (
            "Were false positive rates entered as specificity? Specificity is 1 - FPR."
            if specificity
            else "Was specificity entered as FPR? FPR is 1 - specificity."
        )
    raise InputError(f"TPR falls as FPR rises, from {before} to {after}. {slip}")
