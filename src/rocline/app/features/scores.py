"""The curves of a table of cases, grades or points."""

from __future__ import annotations

from collections.abc import Mapping

from rocline.analyses.curve.build import from_points
from rocline.analyses.curve.roc import Roc
from rocline.app.feature import Feature


class ScoreCurves(Feature):
    def curves(self) -> Mapping[str, Roc]:
        study, request = self.study, self.request
        if study.pieces:
            return study.pieces.curves
        columns = study.data.columns
        if (up := request.tpr or request.fnr) is not None:
            across = columns[str(request.fpr or request.specificity)]
            return {up: from_points(across, columns[up], specificity=request.fpr is None)}
        if len(request.scores) > 1 and all(columns[n].missing() is None for n in request.scores):
            from rocline.app.features.comparison import Comparisons

            # A paired comparison has ranked every score already.
            if (comparisons := study.feature(Comparisons)) and comparisons.results:
                return dict(comparisons.results[0].curves)
        return study.own_curves(request.scores)
