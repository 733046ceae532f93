"""A reader study: each reader's and modality's AUC, and their differences."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from rocline.analyses.readers import readers
from rocline.app.feature import Feature, Figure, Headline, plain_figure, stacked
from rocline.app.features.comparison import MOST_ANSWERS, answer
from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.typed import typed_orders
from rocline.io.reader import match_label
from rocline.methods import Statement
from rocline.phrasing import listed
from rocline.results import Table
from rocline.sections import Section


class Readers(Feature):
    leading_figure = leading_table = "readers"

    def run(self) -> None:
        request, data = self.request, self.study.data
        factors: dict[str, Any] = {
            part: None if (name := getattr(request, part)) is None else data.columns[name]
            for part in ("reader", "case", "modality")
        }
        models = {name: data.columns[name] for name in request.models}
        names = [name for name in request.scores if name not in models]
        direction, *others = {request.direction_of(name) for name in names} or [request.direction]
        if others or len(typed_orders(request.order)) > 1:
            raise InputError(
                f"The readers share one scale. Give one {option('order')} at most, and name all of "
                f"their columns with {option('lower')}, or none."
            )
        reader = _as_named(request.model_reader, factors["reader"], names)
        own: Any = {"model_direction": {n: request.direction_of(n) for n in models} or None}
        self.result = readers(
            data.labels,
            self._ratings(names),
            **factors,
            **own,
            model=(models or None) if reader is None else str(reader),
            reference=_as_named(
                request.reference, factors["modality"], request.modality_names or names
            ),
            margin=request.margin,
            alternative=request.alternative,
            level=request.level,
            published=request.published,
            direction=direction,
            order=next(iter(data.orders.values()), None),
            cluster=data.cluster,
            missing="drop",
            pos_label=data.pos_label,
        )
        self.notes += self.result.notes

    def fields(self) -> dict[str, Any]:
        return {"readers": self.result}

    def facts(self) -> Iterator[tuple[str, str]]:
        result = self.result
        curve = next(iter(result.curves.values()))
        yield "Positive", f"{self.request.label} = {curve.pos_label} ({result.n_pos:,} cases)"
        yield "Negative", f"{self.request.label} = {curve.neg_label} ({result.n_neg:,} cases)"
        yield "Readers", listed(result.readers)
        if len(result.modalities) > 1:
            yield "Modalities", listed(result.modalities)

    def answers(self) -> Iterator[str]:
        if self.request.reference is not None or len(self.result.pairs) <= MOST_ANSWERS:
            yield from (answer(pair, "AUC") for pair in self.result.pairs)

    def headlines(self) -> Iterator[Headline]:
        for name, mean in self.result.means.items():
            yield Headline.of(f"Mean AUC, {name}", mean.value, mean)
        for name, own in self.result.models.items():
            yield Headline.of(f"AUC, {name}", own.value, own)

    def sections(self, detailed: bool) -> Iterator[Section]:
        return self.result.sections()

    def figures(self) -> Iterator[Figure]:
        plot = self.result.plot
        yield plain_figure("readers", "The readers' mean curves, with each one's own behind.", plot)
        yield plain_figure("aucs", "Each reader's AUC.", partial(plot, kind="auc"))

    def legend_names(self) -> Iterator[str]:
        return map(str, (*self.result.modalities, *self.result.readers, *self.result.model_curves))

    def tables(self) -> dict[str, Callable[[], Table]]:
        result = self.result

        def thresholds() -> Table:
            curves = {f"{key[0]}, {key[1]}": curve for key, curve in result.curves.items()}
            curves |= result.model_curves
            return stacked({name: curve.table() for name, curve in curves.items()}, "curve")

        tables = {"readers": lambda: result.table, "means": lambda: result.means_table}
        tables["thresholds"] = thresholds
        return tables | ({"comparisons": lambda: result.pairs_table} if result.pairs else {})

    def methods(self) -> Iterator[Statement]:
        positive = next(iter(self.result.curves.values())).pos_label
        yield Statement(f"Cases with {self.request.label} = {positive} were positive.")
        yield from self.result.statements

    def _ratings(self, names: list[str]) -> dict[Any, Column]:
        """The columns of ratings, each under its modality and reader if its name holds both."""
        request, columns = self.request, {name: self._on_one_scale(name) for name in names}
        if not request.modality_names:
            return columns
        # The longest first, since "aided" is part of "unaided".
        modalities = sorted(request.modality_names, key=len, reverse=True)
        ratings: dict[Any, Column] = {}
        for name in names:
            own = next((each for each in modalities if each.lower() in name.lower()), None)
            if own is None:
                raise InputError(
                    f"The column {name!r} is named after none of the modalities, "
                    f"{listed(request.modality_names)}. Name the columns of ratings with "
                    f"{option('scores')}, and a model's with {option('models')}."
                )
            start = name.lower().index(own.lower())
            reader = (name[:start] + name[start + len(own) :]).strip(" _-.:,/()")
            if ratings.setdefault((own, reader), columns[name]) is not columns[name]:
                raise InputError(f"Two columns are named after {reader!r} and {own!r}. Keep one.")
        if unused := [each for each in modalities if all(key[0] != each for key in ratings)]:
            raise InputError(f"No column of ratings is named after {listed(unused)}.")
        return ratings

    def _on_one_scale(self, name: str) -> Column:
        """A column of ratings, with its words spelled as in the first such column."""
        column, orders = self.study.data.columns[name], self.study.data.orders
        if name not in orders:
            return column
        shared = dict(zip(orders[name], next(iter(orders.values())), strict=True))
        return column._replace(levels=[shared.get(level, level) for level in column.levels or ()])


def _as_named(typed: str | None, column: Column | None, names: Sequence[str]) -> Any:
    """A typed reader or modality, as its column spells it or else as one of `names` does."""
    if typed is None:
        return None
    return match_label(
        typed, Column(np.arange(len(names)), None, names) if column is None else column
    )
