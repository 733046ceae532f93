"""Each class or label against the rest, and the averages of their AUCs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, get_args

from rocline.analyses.classes.multiclass import multiclass, multilabel
from rocline.analyses.classes.results import Average, Multilabel
from rocline.analyses.curve.roc import Roc
from rocline.app.columns import DETAILED_OF_MANY, MOST_DETAILED
from rocline.app.feature import Feature, Figure, Headline, plain_figure
from rocline.errors import InputError
from rocline.io.reader import match_label
from rocline.methods import Statement
from rocline.phrasing import listed
from rocline.results import Table
from rocline.sections import Section

_HAND_TILL = (
    "Hand DJ, Till RJ (2001). A simple generalisation of the area under the ROC curve for "
    "multiple class classification problems. Machine Learning 45:171-186."
)


class ClassAverages(Feature):
    leading_figure = "classes"

    def run(self) -> None:
        self.result = self._measure()
        self.notes += self.result.notes
        if self.study.in_pieces:
            self.notes.append("Averages over pairs of classes need the rows in memory.")
        self._described = labels = self.result.labels
        if len(labels) < len(self.request.scores) and self.request.own:
            raise InputError("A class was skipped, so give one rule or threshold for all.")
        if len(labels) > MOST_DETAILED:
            self._described = labels[:DETAILED_OF_MANY]
            self.notes.append(f"Cutoffs are given for the first {DETAILED_OF_MANY} classes only.")

    def curves(self) -> dict[str, Roc]:
        return {str(label): self.result.per_class[label] for label in self._described}

    def fields(self) -> dict[str, Any]:
        return {"classes": self.result}

    def score_row(self, name: str) -> dict[str, Any]:
        return {f"{average}_auc": self.result.auc("ovr", average) for average in get_args(Average)}

    def facts(self) -> Iterator[tuple[str, str]]:
        source = f"column {self.request.label!r}" if self.request.label else "indicator columns"
        yield "Classes", f"{listed(self.result.labels)}, from {source}"
        yield "Direction", f"{self.request.direction} scores mean the class"

    def headlines(self) -> Iterator[Headline]:
        for average in get_args(Average):
            mean = self.result.auc_interval("ovr", average)
            yield Headline.of(f"{average.capitalize()} AUC", mean.value, mean)

    def sections(self, detailed: bool) -> Iterator[Section]:
        return self.result.sections()

    def figures(self) -> Iterator[Figure]:
        caption = "Each class against the rest, with the averages."
        yield plain_figure("classes", caption, self.result.plot)

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {"classes": lambda: self.result.table}

    def methods(self) -> Iterator[Statement]:
        yield Statement(
            "Each class was set against the rest. AUCs were averaged equally (macro), by class "
            "size (weighted) and over all scores pooled (micro)."
        )
        if self.study.shape == "multiclass" and not self.study.in_pieces:
            pairs = "They were also averaged over pairs of classes (Hand and Till, 2001)."
            yield Statement(pairs, (_HAND_TILL,))
        yield self.result.auc_interval().method.stated("The averages' intervals come from {}.")

    def _measure(self) -> Multilabel:
        if self.study.pieces:
            return self.study.pieces.multiclass()
        request, data = self.request, self.study.data
        scores = {name: data.columns[name] for name in request.scores}
        options: Any = data.row_options | {"direction": request.direction, "level": request.level}
        options["method"] = request.formula
        if data.labels is None:
            # Both are keyed by the indicator, since columns pair by their order in the request.
            indicators = {name: data.columns[name] for name in request.indicators}
            scores = dict(zip(indicators, scores.values(), strict=True))
            return multilabel(indicators, scores, skip_empty=request.skip_empty, **options)
        labels = [match_label(typed, data.labels) for typed in request.classes] or None
        return multiclass(data.labels, scores, labels, skip_empty=request.skip_empty, **options)
