"""What was analysed: the rows, the classes and how they were sampled."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rocline.app.feature import Feature
from rocline.app.options import CLASSES, NO_COLUMN, STUDIES
from rocline.methods import Statement
from rocline.phrasing import counted, level_text, listed

_SAMPLING = {"weight": "Weights", "frequency": "Frequency", "cluster": "Clusters"}
_IN_PIECES = "The file was read in pieces to save memory. Every number is exact."


class Account(Feature):
    def run(self) -> None:
        self._rows = self.study.pieces or self.study.data
        self.n_rows = self._rows.n_rows
        self.notes += [_IN_PIECES] * self.study.in_pieces + list(self._rows.notes)

    def fields(self) -> dict[str, Any]:
        shape = "cases" if self.study.shape == "markers" else self.study.shape
        return {"shape": shape, "rows": self.n_rows, "label": self.request.label}

    def score_fields(self, name: str) -> dict[str, Any]:
        return {"rows_left_out": self._left_out(name)}

    def facts(self) -> Iterator[tuple[str, str]]:
        fewest, most = self._fewest_and_most_left_out()
        used = f"{self.n_rows - most:,} used, {f'{most:,}' if most else 'none'} left out"
        varied = f"{self.n_rows:,}, of which {fewest:,} to {most:,} are left out, by score"
        yield "Rows", used if fewest == most else varied
        if self.study.shape in ("cases", "grades", "markers"):
            yield from self._classes()
        for name, term in _SAMPLING.items():
            if (column := getattr(self.request, name)) is not None:
                yield term, column

    def methods(self) -> Iterator[Statement]:
        request = self.request
        if self.study.shape in ("cases", "markers"):
            positive = next(iter(self.study.curves.values())).pos_label
            if request.label is not None:
                yield Statement(f"Cases with {request.label} = {positive} were positive.")
        if request.positive and request.negative:
            yield Statement(
                f"Cases with {request.label} = {' or '.join(request.negative)} were "
                "negative; any others were left out."
            )
        if request.positive_scores:
            yield Statement(
                f"The scores of the positives were those in {request.positive_scores!r}, and "
                f"of the negatives those in {request.negative_scores!r}."
            )
        if request.predicted not in (None, NO_COLUMN):
            yield Statement(
                "The score was the confidence in the predicted class where that was the positive "
                "class, and 1 minus that confidence elsewhere."
            )
        if request.order:
            yield Statement(f"Ratings were ranked, from the lowest, as {'; '.join(request.order)}.")
        if request.complete_cases:
            yield Statement("Only the rows that have every score were used.")
        elif self._fewest_and_most_left_out()[1] > self._n_set_aside:
            yield Statement("Rows with a missing value were left out of each analysis needing it.")
        if request.tp:
            yield Statement(
                "The cases between consecutive thresholds were recovered from the cumulative "
                "counts, and were treated as tied."
            )
        elif self.study.shape == "grades":
            yield Statement("Each grade counted for its numbers of positive and negative cases.")
        if request.frequency:
            yield Statement(f"Each row counted for the number of cases in {request.frequency!r}.")
        if request.weight:
            yield Statement(f"Rows were weighted by the sampling weights in {request.weight!r}.")
        if request.cluster:
            yield Statement(f"Rows that share a value of {request.cluster!r} formed a cluster.")
        if self.study.shape in STUDIES:  # these have no rule of calling cases that would say it
            names = (*request.scores, *request.models)
            if lower := [name for name in names if request.direction_of(name) == "lower"]:
                yield Statement(f"Lower values of {listed(lower, 50)} pointed to the outcome.")
        if self.study.shape != "points":
            yield Statement(f"Confidence intervals are two-sided, at {level_text(request.level)}.")

    @property
    def _n_set_aside(self) -> int:
        """The rows that were left out for another reason than a missing value."""
        return 0 if self.study.shape == "grades" else self._rows.n_gone

    def _classes(self) -> Iterator[tuple[str, str]]:
        (name, curve), *others = self.study.curves.items()
        for side, label, count in (
            ("Positive", curve.pos_label, curve.n_pos),
            ("Negative", curve.neg_label, curve.n_neg),
        ):
            where = "in column" if self.request.positive_scores else "counted in"
            rule = f"{self.request.label} = {label}" if self.request.label else f"{where} {label}"
            yield side, rule + f" ({counted(count or 0, 'case')})" * (not others)
        if not others:
            name = "both columns" if self.request.positive_scores else name
            ratings = curve.thresholds if self.request.order else None
            likeliest = "" if ratings is None else f", so {ratings[1]} is the most likely"
            yield "Score", f"{name}; {curve.direction} means positive{likeliest}"

    def _left_out(self, name: str) -> int:
        """The rows of the file that a score's curve lacks."""
        scores = self.request.scores
        if name in (indicators := self.request.indicators):
            return self._rows.n_left_out(name, scores[indicators.index(name)])
        shared = self.study.shape in CLASSES or name not in scores
        return self._rows.n_left_out(*(scores if shared else [name]))

    def _fewest_and_most_left_out(self) -> tuple[int, int]:
        counts = [self._left_out(name) for name in self.study.curves or [""]]
        return min(counts), max(counts)
