"""The curve at one horizon, and its operating points."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Unpack

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.roc import Roc
from rocline.analyses.survival.uncertainty import AT_HORIZON, RATE_AT_HORIZON, Metric, Precision
from rocline.errors import InputError
from rocline.inference.censoring import Timeline
from rocline.inference.contrasts import to_hypothesis
from rocline.inference.estimate import Estimate, Estimates
from rocline.inference.horizons import Horizon
from rocline.inputs.scores import Scores
from rocline.measures.criteria import CutoffOptions, Rule
from rocline.phrasing import as_typed, listed
from rocline.ranking.steps import score_steps
from rocline.ranking.tally import tally

_REFUSAL = (
    "This method would ignore that the weights for censoring were estimated. At a horizon, use "
    "auc_interval() or the intervals() of a cutoff, which allow for it."
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class HorizonRoc(Roc):
    """The curve of the cases and controls at one `horizon`, weighted for censoring.

    Its `prevalence` is the cumulative incidence of the event by then.
    """

    horizon: float
    _timeline: Timeline
    _scores: Scores  # by time
    _published: bool

    def auc_interval(self, level: float = 0.95, **resampling: Any) -> Estimate:
        """A confidence interval for the AUC, which allows for estimating the weights."""
        if any(value is not None for value in resampling.values()):
            raise InputError(_REFUSAL)
        horizon = Horizon(self._timeline, self.horizon)
        share = horizon.share(*horizon.auc(score_steps(self._scores)))
        return self._precision(AT_HORIZON, level).estimate(share)

    def cutoff(self, rule: Rule | None = None, **options: Unpack[CutoffOptions]) -> HorizonPoint:
        """The best operating point at this horizon. The rules are those of `Roc.cutoff`."""
        return self._own(super().cutoff(rule, **options))

    def at(self, threshold: Any, **options: Any) -> HorizonPoint:
        """The operating point of a given threshold at this horizon. Options are as in `Roc.at`."""
        return self._own(super().at(threshold, **options))

    def _precision(self, metric: Metric, level: float) -> Precision:
        return Precision(self._timeline, metric, to_hypothesis(level, classical=self._published))

    def _own(self, point: OperatingPoint) -> HorizonPoint:
        parts = {each.name: getattr(point, each.name) for each in dataclasses.fields(point)}
        return HorizonPoint(**parts, _curve=self)


@dataclass(frozen=True, repr=False, kw_only=True)
class HorizonPoint(OperatingPoint):
    """An operating point at a horizon. PPV is the risk of the event by then, if called positive."""

    _curve: HorizonRoc = field(compare=False)

    def intervals(self, level: float = 0.95) -> Estimates:
        """Intervals for sensitivity, specificity, PPV and NPV, taking the threshold as given."""
        curve, (choice, point) = self._curve, self._on_curve()
        values, distinct = curve._scores.values, choice.counts.scores
        assert distinct is not None
        edge = distinct[max(point - 1, 0)]
        called = (values >= edge if curve.direction == "higher" else values <= edge) & (point > 0)
        shares = Horizon(curve._timeline, curve.horizon).rates(called)
        notes = ["The threshold was chosen on these data, so they flatter it."]
        notes *= choice.criterion is not None
        if choice.prevalence is not None:
            shares = {name: shares[name] for name in ("sensitivity", "specificity")}
            notes.append("PPV and NPV have no interval at a given prevalence.")
        precision = curve._precision(RATE_AT_HORIZON, level)
        return Estimates({name: precision.estimate(s) for name, s in shares.items()}, tuple(notes))


class CurvesByHorizon(Mapping[float, HorizonRoc]):
    """A read-only mapping, which builds each curve when it is first asked for."""

    def __init__(
        self, timeline: Timeline, scores: Scores, horizons: Sequence[float], published: bool
    ) -> None:
        self.timeline, self.scores, self.published = timeline, scores, published
        self._curves: dict[float, HorizonRoc | None] = dict.fromkeys(horizons)

    def __getitem__(self, horizon: float) -> HorizonRoc:
        if horizon not in self._curves:
            raise KeyError(f"{horizon!r} is none of the horizons, {listed(list(self))}")
        if (curve := self._curves[horizon]) is None:
            counts = tally(Horizon(self.timeline, horizon).sample(self.scores))
            curve = self._curves[horizon] = HorizonRoc(
                dataclasses.replace(counts, refusal=_REFUSAL),
                horizon=float(horizon),
                _timeline=self.timeline,
                _scores=self.scores,
                _published=self.published,
            )
        return curve

    def __iter__(self) -> Iterator[float]:
        return iter(self._curves)

    def __len__(self) -> int:
        return len(self._curves)

    def __repr__(self) -> str:
        return f"The ROC curves at {', '.join(map(as_typed, self))}"
