"""A simultaneous confidence band around each curve."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rocline.app.feature import PerScore
from rocline.inference.band import Band
from rocline.methods import Statement


class Bands(PerScore[Band]):
    key, leading_figure = "band", "roc"

    def measure(self, name: str) -> Band:
        method: Any = "campbell" if self.request.published else None
        return self.study.curves[name].band(self.request.level, method=method)

    def plot_options(self, name: str, kind: str) -> dict[str, Any]:
        return {"band": self.results[name]} if kind == "roc" else {}

    def methods(self) -> Iterator[Statement]:
        yield self.first.method.stated("The simultaneous band around the curve comes from {}.")
