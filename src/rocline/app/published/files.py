"""The files that an analysis of points is saved as, from the command line or the calculator."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rocline.app.command import quoted
from rocline.app.feature import Figure, Headline
from rocline.app.options import PICTURE_FORMATS, Outputs
from rocline.app.published.analysis import PointsAnalysis
from rocline.app.published.curve import Published, Settings
from rocline.inputs.notation import written
from rocline.version import __version__

if TYPE_CHECKING:
    from rocline.app.render.report import Report


def file_bytes(analysis: PointsAnalysis, file_format: str, look: Outputs | None = None) -> bytes:
    """A figure, drawn with `look`, or else all the numbers with their working."""
    if file_format in PICTURE_FORMATS:
        return _figure(analysis).file_bytes(look or Outputs(), file_format)
    analysis = dataclasses.replace(analysis, with_working=True)
    if file_format in Outputs.options()["report"].choices:
        from rocline.app.render.report import report_bytes

        return report_bytes(_report(analysis), file_format)
    from rocline.io.writing.tables import rows_bytes

    return rows_bytes(list(_rows(analysis, as_numbers=file_format == "xlsx")), file_format)


def command_line(analysis: PointsAnalysis) -> str:
    """The command that gives the same numbers. It needs no file."""
    target, prevalence, level = analysis.focus.settings
    each = [_typed(own) for own in analysis.curves]
    used = [name for name in each[0] if any(typed[name] for typed in each)]
    flags = [(name, typed[name]) for typed in each for name in used]
    flags += zip(("target-fpr", "target-tpr"), map(str, target or ()), strict=False)
    flags += [("prevalence", str(prevalence))] * bool(prevalence)
    flags += [("level", str(level))] * ("n-pos" in used and level != Settings().level)
    return " ".join(["rocline points", *(f"--{name} {quoted(text)}" for name, text in flags)])


def _typed(own: Published) -> dict[str, str]:
    curve = own.curve
    given = [point for point in range(len(curve.fpr)) if point not in curve.added_points]
    fpr, tpr = (" ".join(map(str, rates[given].tolist())) for rates in (curve.fpr, curve.tpr))
    cutoffs = "; ".join(own.cutoffs[point] or "?" for point in given) * any(own.cutoffs)
    cases = {"n-pos": str(curve.n_pos or ""), "n-neg": str(curve.n_neg or "")}
    return {"name": own.name, "fpr": fpr, "tpr": tpr, "cutoffs": cutoffs} | cases


def _figure(analysis: PointsAnalysis) -> Figure:
    marked = f" The marks are those of {analysis.focus.name}." * (len(analysis.curves) > 1)
    return Figure(
        "roc",
        f"ROC curve through the given points. The grey diagonal is chance.{marked}",
        lambda look: analysis.plot(kind=look.kind or "roc", log_fpr=look.log_fpr),
    )


def _report(analysis: PointsAnalysis) -> Report:
    from rocline.app.render.report import Report

    several = len(analysis.curves) > 1
    return Report(
        "published points",
        headlines=[
            Headline.of("AUC" + f" of {own.name}" * several, own.curve.auc, own.auc_interval)
            for own in analysis.curves
        ],
        facts=[
            *((own.name or "Curve", own.title) for own in analysis.curves),
            ("Software", f"rocline {__version__}"),
        ],
        notes=analysis.notes,
        figures=[_figure(analysis)],
        sections=list(analysis.sections()),
        methods=analysis.methods,
        command=command_line(analysis),
    )


def _rows(analysis: PointsAnalysis, as_numbers: bool) -> Iterator[Sequence[str | float]]:
    """The sections, one below the other."""

    def value(text: str) -> str | float:
        number = written(text)
        if number is None:
            # A spreadsheet would take "-0.2 to 0.1" for a formula.
            return re.sub(r"(?<!\S)-(?=\d)", "\u2212", text)
        return float(number.plain) if as_numbers else text.replace("\u2212", "-")

    yield ["ROC analysis of published points"]
    for section in analysis.sections():
        shown = section.shown(len(section.rows))
        yield from ([], [shown.title], [*shown.head])
        yield from ([*row[: shown.names], *map(value, row[shown.names :])] for row in shown.rows)
        yield from ([sentence] for sentence in shown.sentences)
    yield []
    yield from ([f"Note: {note}"] for note in analysis.notes)
