"""The tables of an analysis that users take into a spreadsheet."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rocline.analyses.comparison import Comparison
from rocline.analyses.curve.roc import Roc
from rocline.app.result import Analysis
from rocline.app.scores import Score
from rocline.errors import InputError, option
from rocline.inference.contrasts import Pair
from rocline.inference.estimate import Estimate
from rocline.results import Table


def analysis_table(analysis: Analysis, kind: str | None = None) -> Table:
    """The table of `kind`; by default the groups or very many markers, or else all thresholds."""
    if kind is None:
        many = "thresholds" if analysis.markers is None else "markers"
        kind = "groups" if analysis.request.by else many
    if kind == "markers" and analysis.markers is not None:
        return analysis.markers.table
    if kind == "classes" and analysis.classes is not None:
        return analysis.classes.table
    if kind == "scores":
        rows = [_score_row(score) for score in analysis.ranked]
        if second := [_score_row(score.applied) for score in analysis.ranked if score.applied]:
            parts = (("cutoff chosen", rows), ("cutoff applied", second))
            rows = [{"data": title} | row for title, part in parts for row in part]
        return _of_rows(rows)
    if kind == "comparisons" and analysis.comparisons:
        return _of_rows([_pair_row(c, pair) for c in analysis.comparisons for pair in c.pairs])
    tables = {}
    for score in analysis.scores:
        if kind == "thresholds" and isinstance(score.curve, Roc):
            tables[score.name] = score.curve.table(prevalence=analysis.request.prevalence)
        elif kind == "gains" and score.gains is not None:
            tables[score.name] = score.gains
        elif kind in ("groups", "folds") and (part := getattr(score, kind)) is not None:
            tables[score.name] = part.table
    if not tables:
        needs = {
            "thresholds": f"a file that fits in {option('memory')}",
            "groups": option("by"),
            "comparisons": "two or more scores",
            "markers": "more scores than are described one by one",
            "classes": option("multiclass", "True"),
            "folds": option("fold"),
            "gains": option("gains"),
        }
        raise InputError(f"A table of {kind} needs {needs[kind]}.")
    return _stacked(tables) if len(tables) > 1 else next(iter(tables.values()))


def _score_row(score: Score) -> dict[str, Any]:
    curve, point, validation = score.curve, score.cutoff.point, score.cutoff.validation
    intervals: Mapping[str, Estimate] = score.cutoff.intervals or {}
    row: dict[str, Any] = {"score": score.name, "direction": curve.direction}
    row |= _named(curve, "n_pos", "n_neg", "auc") | _limits("auc", score.auc_interval)
    row |= _named(score.auc_test, "p_value") | _named(curve, "gini", "ks", "average_precision")
    row |= _named(point, "threshold")
    for name in ("sensitivity", "specificity", "ppv", "npv"):
        row |= _named(point, name) | _limits(name, intervals.get(name))
    for name in ("sensitivity", "specificity"):
        row |= {f"{name}_corrected": validation and validation.corrected[name].value}
    return row


def _pair_row(comparison: Comparison, pair: Pair) -> dict[str, Any]:
    figures = ("first", "second", "difference", "low", "high", "z", "p_value", "p_holm")
    return _named(comparison, "measure") | _named(pair, *figures) | _named(comparison, "method")


def _named(result: object, *names: str) -> dict[str, Any]:
    return {name: None if result is None else getattr(result, name) for name in names}


def _limits(name: str, estimate: Estimate | None) -> dict[str, Any]:
    return {f"{name}_{end}": value for end, value in _named(estimate, "low", "high").items()}


def _of_rows(rows: Sequence[Mapping[str, Any]]) -> Table:
    return Table({name: np.fromiter((row[name] for row in rows), object) for name in rows[0]})


def _stacked(tables: Mapping[str, Table]) -> Table:
    first = next(iter(tables.values()))
    title = "score" if "score" not in first.columns else "score column"
    columns = {title: np.array(list(tables), object).repeat([len(t) for t in tables.values()])}
    for name in first:
        parts = [table[name] for table in tables.values()]
        # Thresholds of different types must not be rounded into a common one.
        mixed = len({part.dtype for part in parts}) > 1
        columns[name] = np.concatenate(parts, dtype=object if mixed else None)
    return Table(columns)
