"""The answer to a request."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rocline.app.columns import Shape
from rocline.app.data import Data
from rocline.app.document import document
from rocline.app.request import Request
from rocline.app.scores import Score
from rocline.results import plain

if TYPE_CHECKING:
    from rocline.analyses.classes.multiclass import Multilabel
    from rocline.analyses.comparison import Comparison
    from rocline.analyses.markers import Markers


@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis:
    """`scores` are in the order asked for; with classes, there is one for each class."""

    name: str  # of the file
    request: Request  # with every column named as the file names it
    shape: Shape
    n_rows: int | None  # in the file; None if it was read in pieces
    scores: tuple[Score, ...]
    comparisons: tuple[Comparison, ...] = ()  # of the AUCs first
    classes: Multilabel | None = None
    markers: Markers | None = None  # all of very many scores, of which `scores` are the best
    applied_to: str | None = None  # the name of a second file
    applied_sheet: str | None = None
    notes: tuple[str, ...] = ()
    data: Data | None = None

    @property
    def ranked(self) -> list[Score]:
        """The scores from the highest AUC to the lowest."""
        return sorted(self.scores, key=lambda score: -score.curve.auc)

    @property
    def second_name(self) -> str:
        """What to call the second table."""
        return f"sheet {self.applied_sheet}" if self.applied_sheet else self.applied_to or ""

    def n_left_out(self, score: Score) -> int | None:
        """The rows of the file that a score's curve lacks; None where only a note can tell."""
        if self.data is None:
            return None
        return self.data.n_left_out(
            *([score.name] if self.classes is None else self.request.scores)
        )

    def to_dict(self) -> dict[str, Any]:
        """The JSON document of `rocline analyze`."""
        first, *others = self.comparisons or [None]
        return document(
            [score.to_dict() | {"rows_left_out": self.n_left_out(score)} for score in self.scores],
            file=self.name,
            shape=self.shape,
            rows=self.n_rows,
            label=self.request.label,
            options={name: plain(getattr(self.request, name)) for name in self.request.given()},
            comparison=plain(first),
            other_comparisons=plain(others),
            classes=plain(self.classes),
            markers=plain(self.markers),
            applied_to=self.applied_to,
            applied_sheet=self.applied_sheet,
            notes=list(self.notes),
        )
