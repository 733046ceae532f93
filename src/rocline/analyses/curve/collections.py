"""Curves that are built only when they are asked for, and the average of several."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.build import from_sample
from rocline.analyses.curve.roc import Roc
from rocline.inputs.sample import Sample
from rocline.measures.averaging import Rises, average_curve
from rocline.phrasing import listed
from rocline.ranking.counts import Counts
from rocline.results import read_only


class CurvesByName(Mapping[Any, Roc]):
    """A read-only mapping. It keeps only the latest curve, since there may be thousands."""

    def __init__(self, places: Mapping[Any, int], sample: Callable[[int], Sample]) -> None:
        self._places, self._sample = places, sample
        self._latest: tuple[int, Roc] | None = None

    def __getitem__(self, name: Any) -> Roc:
        if name not in self._places:
            raise KeyError(f"{name!r} is none of {listed(list(self))}")
        place, latest = self._places[name], self._latest
        if latest is None or latest[0] != place:
            latest = self._latest = (place, from_sample(self._sample(place)))
        return latest[1]

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[Any]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"The ROC curves of {listed(list(self))}"


@dataclass(frozen=True, repr=False, eq=False)
class AverageRoc(Roc):
    """The mean TPR of several curves at each FPR. It has no thresholds or cases of its own."""

    # The standard deviation of the curves' TPR at each point.
    tpr_sd: NDArray[np.float64] = field(kw_only=True)

    @property
    def notes(self) -> tuple[str, ...]:
        return ()

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"tpr_sd": self.tpr_sd}


def average_roc(curves: Sequence[Rises], shares: NDArray[np.float64]) -> AverageRoc:
    """The average whose area is the weighted mean of the curves' areas."""
    fpr, tpr, variance = average_curve(curves, shares)
    # Bessel's correction, in its form for weights. A single curve has no spread to correct.
    freedom = 1 - (shares**2).sum()
    sd = np.sqrt(variance / freedom) if freedom > 0 else np.zeros(len(fpr))
    return AverageRoc(Counts(tpr, fpr), tpr_sd=read_only(sd))
