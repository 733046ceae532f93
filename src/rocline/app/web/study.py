"""The analysis that a page has open, with what the threshold explorer needs of it."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, field
from typing import Any

from rocline.app.request import Request
from rocline.app.result import Analysis
from rocline.app.run import with_cutoff
from rocline.app.web.choices import PRESETS, preset_options
from rocline.app.web.explorer import Explorer
from rocline.app.web.forms import Form, malformed


@dataclass(frozen=True, eq=False)
class Study:
    """`analysis` answers `asked`, at the default cutoff."""

    asked: Request
    analysis: Analysis
    _explorers: dict[int, Explorer] = field(default_factory=dict)

    @property
    def curve_names(self) -> list[str]:
        """The curves to explore. There are none where only the best of very many are described."""
        scores = self.analysis.scores
        complete = len(scores) == len(self.analysis.request.scores)
        return [score.name for score in scores] if complete else []

    def explorer(self, form: Form) -> Explorer:
        place = form.whole("curve")
        if not 0 <= place < len(self.curve_names):
            raise malformed("curve")
        if place not in self._explorers:
            self._explorers[place] = Explorer(self.analysis.scores[place], self.analysis.request)
        return self._explorers[place]

    def cutoff_fields(self, form: Form) -> dict[str, Any]:
        """The fields of a request that the threshold controls stand for."""
        if not self.curve_names:
            return {}
        controls = form.part("cutoff")
        fields = {"prevalence": controls.prevalence()}
        if controls.text("rule") in PRESETS:
            return fields | preset_options(controls)
        # A threshold is on the scale of one score, so the others stay where they were.
        thresholds = [
            score.whole_curve._counts.spelled(score.cutoff.point.threshold)
            for score in self.analysis.scores
        ]
        thresholds[form.whole("curve")] = self.explorer(form).by_hand(controls)
        return fields | {"thresholds": tuple(thresholds)}

    def request_at(self, form: Form) -> Request:
        return dataclasses.replace(self.analysis.request, **self.cutoff_fields(form))

    def analysis_at(self, form: Form) -> Analysis:
        """The analysis at the cutoff on show."""
        if self.request_at(form) == self.analysis.request:
            return self.analysis
        return with_cutoff(self.analysis, **self.cutoff_fields(form))
