"""The files that an analysis of points is saved as, from the command line or the calculator."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from rocline.app.published.analysis import PointsAnalysis
from rocline.inputs.notation import written


def file_bytes(analysis: PointsAnalysis, file_format: str, **look: Any) -> bytes:
    """A figure, drawn with `look`, or else all the numbers with their working."""
    if file_format in ("png", "svg", "pdf"):
        from rocline.plotting.saving import figure_bytes

        return figure_bytes(lambda: analysis.plot(**look), file_format)
    from rocline.io.writing.tables import rows_bytes

    analysis = dataclasses.replace(analysis, with_working=True)
    return rows_bytes(list(_rows(analysis, as_numbers=file_format == "xlsx")), file_format)


def _rows(analysis: PointsAnalysis, as_numbers: bool) -> Iterator[Sequence[str | float]]:
    """The sections, one below the other."""

    def value(text: str) -> str | float:
        number = written(text)
        if number is None:
            return text
        return float(number.plain) if as_numbers else text.replace("\u2212", "-")

    yield ["ROC analysis of published points"]
    for section in analysis.sections():
        shown = section.shown(len(section.rows))
        yield from ([], [shown.title], [*shown.head])
        yield from ([*row[: shown.names], *map(value, row[shown.names :])] for row in shown.rows)
        yield from ([sentence] for sentence in shown.sentences)
    yield []
    yield from ([f"Note: {note}"] for note in analysis.notes)
