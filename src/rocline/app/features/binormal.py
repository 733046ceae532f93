"""A smooth binormal model of each curve."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rocline.app.feature import PerScore
from rocline.app.options import Outputs
from rocline.inference.binormal import Binormal
from rocline.inference.estimate import limits
from rocline.methods import Statement
from rocline.phrasing import cell, ci_title
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class BinormalModels(PerScore[Binormal]):
    key, leading_figure = "binormal", "roc"

    def measure(self, name: str) -> Binormal:
        method: Any = "logit" if self.request.published else None
        return self.study.curves[name].binormal(self.request.level, method=method)

    def sections(self, detailed: bool) -> Iterator[Section]:
        rows = [
            (name, cell(model.a), cell(model.b), cell(model.auc), limits(model.auc_interval))
            for name, model in self.ranked()
        ]
        head = ("Score", "a", "b", "Model's AUC", ci_title(self.request.level))
        yield Section("Binormal model", head, rows, ["It is a model, not the data's own curve."])

    def overlay(self, ax: Axes, name: str, kind: str, look: Outputs) -> None:
        from rocline.plotting.style import MUTED, as_text, legend

        if kind == "roc":
            model, alone = self.results[name], len(self.results) == 1
            title = "Binormal model" if alone else f"{as_text(name)}, binormal model"
            colour = MUTED if alone else ax.lines[-1].get_color()
            label = f"{title} (AUC {model.auc:.3f})"
            ax.plot(model.fpr, model.tpr, color=colour, linewidth=1, zorder=1.9, label=label)
            legend(ax)

    def methods(self) -> Iterator[Statement]:
        yield self.first.method.stated("The smooth curve comes from {}.")
        yield self.first.auc_interval.method.stated("The interval of its AUC comes from {}.")
