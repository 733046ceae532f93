"""How each cutoff does, unchanged, on a second table with the same columns."""

from __future__ import annotations

import dataclasses
import functools
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from rocline.app.feature import Feature, stacked
from rocline.app.features import FEATURES
from rocline.app.features.curves import CurveAreas
from rocline.app.features.cutoffs import Cutoffs
from rocline.app.features.zones import CutoffZones
from rocline.app.large import IN_PIECES
from rocline.app.options import Outputs, OwnSetting, Request
from rocline.app.study import Study
from rocline.errors import InputError
from rocline.methods import Statement
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Applied(Feature):
    def run(self) -> None:
        source = self.study.second
        assert source is not None
        self.sheet = source.sheet if len(source.sheets) > 1 else None
        try:
            self.there = Study(source, self._request_there(), status=self.study.status)
            if self.there.in_pieces:
                self.request.refuse(["combine", "calibration_by"], IN_PIECES)
        except InputError as error:
            raise error.within(source.name) from None
        # The second table may spell a column in another letter case.
        self._names = {name: source.find(name) for name in self.study.curves}
        self.notes += (f"Second file: {note}" for note in self.there.notes)

    def fields(self) -> dict[str, Any]:
        compared = {"applied_comparison": self.there.to_dict()["comparison"]}
        return {"applied_to": self.there.source.name, "applied_sheet": self.sheet, **compared}

    def score_fields(self, name: str) -> dict[str, Any]:
        return {"applied": self.there.score_fields(self._names[name]) | {"score": name}}

    def placed(self, section: Section) -> Section:
        """A section that says it is of the second table."""
        where = f"sheet {self.sheet}" if self.sheet else os.path.basename(self.there.source.name)
        return section._replace(title=f"On {where}. {section.title}")

    def sections(self, detailed: bool) -> Iterator[Section]:
        return map(self.placed, self.there.results(detailed))

    def overlay(self, ax: Axes, name: str, kind: str, look: Outputs) -> None:
        from rocline.plotting.style import line_style, renamed

        thinner = line_style(list(self.study.curves).index(name)) | {"linewidth": 0.8}
        label = f"{renamed(name)}, second data set"
        self.there.required(CurveAreas).draw_one(ax, self._names[name], label, kind, look, thinner)

    def tables(self) -> dict[str, Callable[[], Table]]:
        def both(kind: str, here: Callable[[], Table]) -> Table:
            parts = {"cutoff chosen": here(), "cutoff applied": self.there.table_of(kind)}
            return stacked(parts, "data")

        others = [each.tables() for each in self.study.features if each is not self]
        return {
            kind: functools.partial(both, kind, tables[kind])
            for tables in others
            for kind in ("scores", "manuscript")
            if kind in tables
        }

    def methods(self) -> Iterator[Statement]:
        yield Statement("The cutoff was then applied, unchanged, to a second data set.")
        others = (each for each in self.study.features if each is not self)
        said = {part for feature in others for part in feature.methods()}
        parts = (part for feature in self.there.features for part in feature.methods())
        if own := [part for part in parts if part.references and part not in said]:
            yield from (Statement("The following holds for that data set alone."), *own)

    def _request_there(self) -> Request:
        """The same columns and uncertainty, at the thresholds that were found here."""
        cutoffs, request = self.study.required(Cutoffs), self.request
        extras = {name for entry in FEATURES for name in entry.asked_by}
        unset = {
            each.name: each.default
            for each in request.options().values()
            if each.name in extras or extras.intersection(each.needs)
        }
        points = {name: cutoff.point for name, cutoff in cutoffs.results.items()}
        zones = getattr(self.study.feature(CutoffZones), "results", {})

        def thresholds(name: str) -> tuple[Any, ...]:
            others = zones[name].points if name in zones else ()
            return tuple(dict.fromkeys(point.threshold for point in (points[name], *others)))

        return dataclasses.replace(
            request.without_rules(),
            **unset,
            unpaired=request.unpaired and not request.by,
            scores=tuple(points),
            lower=tuple(name for name in request.lower if name in points),
            own=tuple(OwnSetting(name, "thresholds", thresholds(name)) for name in points),
        )
