"""The analysis that a page has open, with what the threshold explorer needs of it."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, field
from typing import Any

from rocline.app.options import OwnSetting, Request
from rocline.app.study import Study
from rocline.app.web.choices import PRESETS, preset_options
from rocline.app.web.explorer import Explorer
from rocline.app.web.forms import Form, malformed


@dataclass(frozen=True, eq=False)
class OpenStudy:
    """`analysis` answers `asked`, at the default cutoff."""

    asked: Request
    analysis: Study
    _explorers: dict[int, Explorer] = field(default_factory=dict)

    @property
    def curve_names(self) -> list[str]:
        """The curves to explore. There are none where only the best of very many are described."""
        scores = self.analysis.curves
        complete = len(scores) == len(self.analysis.request.scores)
        return list(scores) if complete else []

    def explorer(self, form: Form) -> Explorer:
        place = form.whole("curve")
        if not 0 <= place < len(self.curve_names):
            raise malformed("curve")
        if place not in self._explorers:
            self._explorers[place] = Explorer(self.analysis, self.curve_names[place])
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
        score = self.analysis.request.scores[form.whole("curve")]
        typed = (self.explorer(form).by_hand(controls),)
        return fields | {"cutoff": "youden", "own": (OwnSetting(score, "thresholds", typed),)}

    def request_at(self, form: Form) -> Request:
        return dataclasses.replace(self.analysis.request, **self.cutoff_fields(form))

    def analysis_at(self, form: Form) -> Study:
        """The analysis at the cutoff on show."""
        if self.request_at(form) == self.analysis.request:
            return self.analysis
        return Study(self.analysis.source, self.request_at(form), earlier=self.analysis)
