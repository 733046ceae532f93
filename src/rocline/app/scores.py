"""Everything that a request asks about one score."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rocline.analyses.curve.roc import Roc
from rocline.app.attempts import Attempts
from rocline.app.cutoffs import Cutoff, find_cutoff
from rocline.app.request import Request
from rocline.measures.precision import average_precision
from rocline.results import Result, Table, plain

if TYPE_CHECKING:
    from rocline.analyses.comparison import Comparison
    from rocline.analyses.folds import CrossValidation
    from rocline.analyses.groups.grouped import Grouped
    from rocline.inference.band import Band
    from rocline.inference.binormal import Binormal
    from rocline.inference.estimate import Estimate
    from rocline.inference.significance import AucTest
    from rocline.measures.areas import PartialAuc
    from rocline.streaming.result import Scan

RESAMPLING_METHODS = ("bootstrap", "bca")


@dataclass(frozen=True, repr=False, eq=False)
class Partial(Result):
    """A partial area, with the intervals of its two forms."""

    area: PartialAuc
    raw: Estimate | None
    standardized: Estimate | None

    def to_dict(self) -> dict[str, Any]:
        intervals = {"raw_interval": self.raw, "standardized_interval": self.standardized}
        return {**self.area.to_dict(), **plain(intervals)}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Score(Result):
    """A curve and its figures. What was not asked for, or does not exist, is None."""

    name: str
    curve: Roc | Scan
    cutoff: Cutoff
    auc_interval: Estimate | None = None
    auc_test: AucTest | None = None
    average_precision_interval: Estimate | None = None
    assumed_average_precision: float | None = None  # at the request's prevalence
    partial_auc: Partial | None = None
    gains: Table | None = None
    band: Band | None = None
    binormal: Binormal | None = None
    applied: Score | None = None  # the same threshold on a second data set
    groups: Grouped | None = None
    group_comparison: Comparison | None = None
    folds: CrossValidation | None = None
    notes: tuple[str, ...] = ()

    @property
    def gini_interval(self) -> Estimate | None:
        return self.auc_interval and self.auc_interval.rescaled(2, -1)

    @property
    def whole_curve(self) -> Roc:
        """The curve, where it is known not to come from a scan."""
        assert isinstance(self.curve, Roc)
        return self.curve

    def to_dict(self) -> dict[str, Any]:
        parts: dict[str, Any] = self._fields() | {"gini_interval": self.gini_interval}
        del parts["name"], parts["curve"]
        return {"score": self.name, **self.curve.summary(), **plain(parts)}


def describe(name: str, curve: Roc, request: Request, place: int = 0) -> Score:
    """The figures of the curve of the score at `place`, apart from groups and folds."""
    score = Score(
        name=name,
        curve=curve,
        cutoff=find_cutoff(curve, request, place),
        assumed_average_precision=request.prevalence
        and average_precision(curve._counts, request.prevalence),
        partial_auc=_partial(curve, request),
        gains=None
        if request.gains is None
        else curve.gains(request.gains, prevalence=request.prevalence),
        band=curve.band(request.level) if request.band else None,
        binormal=curve.binormal(request.level) if request.binormal else None,
    )
    attempts = Attempts(curve.notes)
    if curve.n_pos is None:
        return dataclasses.replace(score, notes=attempts.notes)
    level, method = request.level, _method_options(request)
    test: dict[str, Any] = {"alternative": request.alternative}
    if request.null_auc is not None:
        test["null"] = request.null_auc
    if request.interval not in RESAMPLING_METHODS:
        test["method"] = request.interval

    # What the user asked for by name must not fail quietly.
    def insisted(*fields: str) -> Any:
        asked = set(fields).intersection(request.given())
        return (lambda compute: compute()) if asked else attempts.of

    return dataclasses.replace(
        score,
        auc_interval=insisted("interval")(lambda: curve.auc_interval(level, **method)),
        auc_test=insisted("null_auc")(lambda: curve.auc_test(**test)),
        average_precision_interval=attempts.of(
            lambda: curve.average_precision_interval(level, **_area_options(request))
        ),
        notes=attempts.notes,
    )


def _partial(curve: Roc, request: Request) -> Partial | None:
    if request.partial_fpr is None and request.partial_tpr is None:
        return None
    span: dict[str, Any] = {"fpr": request.partial_fpr, "tpr": request.partial_tpr}
    area, options = curve.partial_auc(**span), span | _area_options(request)
    if min(curve.n_pos or 0, curve.n_neg or 0) < 2:
        return Partial(area, None, None)
    return Partial(
        area,
        curve.partial_auc_interval(request.level, **options),
        curve.partial_auc_interval(request.level, standardized=True, **options),
    )


def _method_options(request: Request) -> dict[str, Any]:
    return _area_options(request) or {"method": request.interval}


def _area_options(request: Request) -> dict[str, Any]:
    """Other areas follow the AUC into the bootstrap, and otherwise keep their default."""
    if request.interval not in RESAMPLING_METHODS:
        return {}
    return {"method": request.interval, "replicates": request.replicates, "rng": request.seed}
