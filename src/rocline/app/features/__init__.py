"""The features of an analysis, in the order in which they are shown. Each loads only if it runs."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple


class Entry(NamedTuple):
    """Where a feature lives, when it runs, and the figures and tables that it can save."""

    home: str  # its module here, and its class
    asked_by: tuple[str, ...] = ()  # it runs if one of these options is given, or there are none
    shapes: Collection[str] | None = None  # and the analysis has one of these shapes
    least_scores: int = 0
    makes_curves: bool = False  # those that the other features describe
    figures: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()

    def runs(self, given: Collection[str], shape: str, n_scores: int) -> bool:
        is_asked = not self.asked_by or any(name in given for name in self.asked_by)
        return is_asked and shape in (self.shapes or [shape]) and n_scores >= self.least_scores


_CURVES = ("cases", "grades", "points", "multiclass", "multilabel", "markers")

FEATURES = (
    Entry("account.Account"),
    Entry(
        "classes.ClassAverages",
        shapes=("multiclass", "multilabel"),
        makes_curves=True,
        figures=("classes",),
        tables=("classes",),
    ),
    Entry("scores.ScoreCurves", shapes=("cases", "grades", "points"), makes_curves=True),
    Entry("markers.MarkerScreen", shapes=("markers",), makes_curves=True, tables=("markers",)),
    Entry(
        "curves.CurveAreas",
        shapes=_CURVES,
        figures=("roc", "pr", "det", "gains", "threshold"),
        tables=("thresholds", "scores"),
    ),
    Entry(
        "comparison.Comparisons",
        shapes=("cases", "grades"),
        least_scores=2,
        figures=("differences",),
        tables=("comparisons",),
    ),
    Entry(
        "class_models.ClassModels",
        ("model_names",),
        figures=("differences",),
        tables=("comparisons",),
    ),
    Entry("partial.PartialAreas", ("partial_fpr", "partial_tpr")),
    Entry("band.Bands", ("band",)),
    Entry("binormal.BinormalModels", ("binormal",)),
    Entry("cutoffs.Cutoffs", shapes=_CURVES),
    Entry("zones.CutoffZones", shapes=("cases", "grades"), tables=("zones",)),
    Entry(
        "paired.PairedRates",
        shapes=("cases", "grades"),
        least_scores=2,
        tables=("cutoff-comparisons",),
    ),
    Entry("paired.WholeCurves", ("venkatraman",), least_scores=2, tables=("curve-comparisons",)),
    Entry("manuscript.Manuscript", shapes=("cases", "grades"), tables=("manuscript",)),
    Entry("applied.Applied", ("apply_to", "apply_sheet")),
    Entry(
        "combined.Combined",
        ("combine",),
        figures=("combined",),
        tables=("formula", "added", "applied-formula"),
    ),
    Entry(
        "calibration.Calibrations",
        ("calibration",),
        figures=("calibration", "applied-calibration"),
        tables=("calibration", "applied-calibration", "calibration-measures"),
    ),
    Entry(
        "decision.DecisionCurves",
        ("decision_curve",),
        figures=("decision", "applied-decision"),
        tables=("decision", "applied-decision"),
    ),
    Entry(
        "adjusted.Adjusted", ("covariates", "strata"), figures=("adjusted",), tables=("adjusted",)
    ),
    Entry(
        "survival.Survival",
        shapes=("survival",),
        figures=("horizons", "time"),
        tables=("horizons", "concordance"),
    ),
    Entry(
        "readers.Readers",
        shapes=("readers",),
        figures=("readers", "aucs"),
        tables=("readers", "means"),
    ),
    Entry("gains.Gains", ("gains",), tables=("gains",)),
    Entry("folds.Folds", ("fold",), figures=("folds",), tables=("folds",)),
    Entry(
        "groups.GroupTables", ("by",), figures=("groups",), tables=("groups", "groups-by-column")
    ),
    Entry(
        "group_pairs.GroupPairs",
        ("by",),
        least_scores=2,
        figures=("group-comparisons",),
        tables=("group-comparisons", "comparisons-by-column"),
    ),
    Entry("gate.Gate", ("min_auc", "gate")),
)

# What is saved unless a feature takes the lead, and the table with a row per score.
USUAL_FIGURE, USUAL_TABLE, TABLE_OF_SCORES = "roc", "thresholds", "scores"
FIGURE_KINDS = tuple(dict.fromkeys(kind for entry in FEATURES for kind in entry.figures))
TABLE_KINDS = tuple(dict.fromkeys(kind for entry in FEATURES for kind in entry.tables))
