"""What features of predicted risks share: they judge the scores, or else the combined markers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Generic

from rocline.app.data import Data
from rocline.app.feature import (
    Feature,
    ResultT,
)
from rocline.app.features.applied import Applied
from rocline.app.features.combined import Combined
from rocline.errors import InputError, option
from rocline.sections import Section

if TYPE_CHECKING:
    from rocline.app.study import Study

_APPLIED = "applied-"


class OfRisks(Feature, Generic[ResultT]):
    """A feature with a result for the table, and another for the second table if there is one.

    A formula is judged on the second table alone, if there is one.
    """

    kind: ClassVar[str]

    def measure(self, study: Study, risks: dict[str, Any]) -> ResultT:
        """Call the library for the table of `study`. In pieces, `risks` has only names."""
        raise NotImplementedError

    def run(self) -> None:
        self.combined, self.applied = self.study.feature(Combined), self.study.feature(Applied)
        if not self.combined and "lower" in map(self.request.direction_of, self.request.scores):
            given = option("lower" if self.request.lower else "direction")
            raise InputError(
                "Calibration and decision curves need risks of the positive class, which are "
                f"higher for positives. Leave out {given}, and give such risks or name the other "
                f"class with {option('positive')}."
            )
        # By the kind of their figure and table.
        self.results: dict[str, ResultT] = {}
        if not (self.combined and self.applied):
            self.results[self.kind] = self.measure(self.study, self._risks(self.study))
        if self.applied:
            there = self.applied.there
            if there.pieces:
                there.pieces.also_judge_risks(self.request)
            try:
                self.results[_APPLIED + self.kind] = self.measure(there, self._risks(there))
            except InputError as error:
                raise error.within(there.source.name) from None
        elif self.combined:
            self.notes.append(
                "On the cases that the formula was fitted to, its calibration and net benefit are "
                "flattered. Judge them on a second data set."
            )
        self.leading_figure = self.leading_table = next(iter(self.results))

    def placed(self, kind: str, section: Section) -> Section:
        return self.applied.placed(section) if self.applied and kind != self.kind else section

    def where(self, kind: str) -> str:
        return " on the second data set" * (kind != self.kind)

    def note(self, kind: str, title: str, notes: tuple[str, ...]) -> None:
        """Keep the notes that the curves do not have already."""
        known = {note for curve in self.study.curves.values() for note in curve.notes}
        self.notes += (f"{title}{self.where(kind)}: {note}" for note in notes if note not in known)

    def row_options(self, data: Data) -> dict[str, Any]:
        shared = {"pos_label": data.pos_label, "cluster": data.cluster, "level": self.request.level}
        return data.row_options | shared

    def _risks(self, study: Study) -> dict[str, Any]:
        if self.combined:
            return {self.combined.name: self.combined.risks(second=study is not self.study)}
        columns = {} if study.in_pieces else study.data.columns
        return {name: columns.get(study.source.find(name)) for name in self.request.scores}
