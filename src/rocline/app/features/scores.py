"""The curves of a table of cases, grades or points."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from rocline.analyses.curve.build import from_points
from rocline.app import large
from rocline.app.feature import Feature

if TYPE_CHECKING:
    from rocline.app.feature import Curve


class Scores(Feature):
    def curves(self) -> Mapping[str, Curve]:
        study, request = self.study, self.request
        if study.in_pieces:
            return large.scanned_curves(study.source, request, study.status)
        columns = study.data.columns
        if (up := request.tpr or request.fnr) is not None:
            across = columns[str(request.fpr or request.specificity)]
            return {up: from_points(across, columns[up], specificity=request.fpr is None)}
        if len(request.scores) > 1 and all(columns[n].missing() is None for n in request.scores):
            from rocline.app.features.comparison import Comparisons

            # A paired comparison has ranked every score already.
            if (comparisons := study.feature(Comparisons)) and comparisons.results:
                return comparisons.results[0].curves
        return study.own_curves(request.scores)
