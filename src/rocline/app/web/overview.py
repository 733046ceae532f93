"""The results of an analysis, as the data view shows them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rocline.app.breakdowns import group_name
from rocline.app.render import curve_sections, summary, table_sections
from rocline.app.render.section import Section
from rocline.app.result import Analysis
from rocline.app.web.blocks import Block, band_line, figure, roc_line, table
from rocline.inference.estimate import Estimate, limits
from rocline.phrasing import cell, ci_title, counted, level_text, p_text, span
from rocline.results import plain

if TYPE_CHECKING:
    from rocline.analyses.classes.multiclass import Multilabel
    from rocline.analyses.groups.grouped import Grouped

_MOST_NAMED = 8  # curves with a colour of their own
_MOST_FOREST_ROWS = 60
_MOST_TREND_POINTS = 400


def overview(analysis: Analysis) -> Block:
    """The main chart with its figures, the tables, and each score's groups."""
    if analysis.classes is not None:
        shown = _of_classes(analysis, analysis.classes)
    else:
        shown = _of_several(analysis) if len(analysis.scores) > 1 else _of_one(analysis)
    first = shown["headline"][0]
    facts = (f"{term}: {fact}." for term, fact in summary.overview(analysis) if term != "File")
    return shown | {
        "description": f"ROC curve. {first['label']} {first['value']}. {first['detail']}",
        "account": " ".join(facts),
        "notes": summary.notes(analysis),
        "groups": [
            {"table": _table(section), "forest": _forest(score.groups)}
            for score in analysis.ranked
            if score.groups is not None
            for section in table_sections.groups(score, analysis.request)
        ],
    }


def _of_one(analysis: Analysis) -> Block:
    score, level = analysis.scores[0], analysis.request.level
    curve, test = score.whole_curve, score.auc_test
    lines = [roc_line(score.name, curve._counts, colour=0, strong=True)]
    caption = ""
    if score.auc_interval:
        lines.append(band_line(curve.band(level), 0))
        caption = f"The band holds the whole true curve with {level_text(level)} confidence."
    figures = [
        _estimated("Average precision", curve.average_precision, score.average_precision_interval),
        figure("KS", cell(curve.ks)),
    ]
    if test is not None:
        figures.append(figure("p-value", p_text(test.p_value), f"against AUC {test.null:g}"))
    return {
        "lines": lines,
        "caption": caption,
        "headline": [
            _estimated("AUC", curve.auc, score.auc_interval),
            _estimated("Gini", curve.gini, score.gini_interval),
        ],
        "figures": figures,
        "reading": curve.reading,
        "tables": [],
    }


def _of_several(analysis: Analysis) -> Block:
    request, (best, *others) = analysis.request, analysis.ranked
    colours = {score.name: place for place, score in enumerate(analysis.scores)}
    if analysis.markers is None:
        ranking = curve_sections.ranking(analysis.ranked, request)
        tables = [_table(ranking, colours=[colours[row[0]] for row in ranking.rows])]
    else:
        tables = [_table(table_sections.markers(analysis.markers, request))]
    tables += [_table(table_sections.comparison(each, request)) for each in analysis.comparisons]
    return {
        "lines": [
            roc_line(s.name, s.whole_curve._counts, colour=colours[s.name], strong=s is best)
            for s in analysis.ranked
        ],
        "caption": "",
        "headline": [_estimated(f"AUC of {best.name}", best.curve.auc, best.auc_interval)],
        "figures": [_estimated(s.name, s.curve.auc, s.auc_interval) for s in others[:6]],
        "reading": best.curve.reading,
        "tables": tables,
    }


def _of_classes(analysis: Analysis, classes: Multilabel) -> Block:
    few = len(classes.labels) <= _MOST_NAMED
    lines = [
        roc_line(score.name, score.whole_curve._counts, colour=place * few, faint=not few)
        for place, score in enumerate(analysis.scores)
    ]
    macro = classes.curve("macro")
    lines += [
        roc_line("Macro average", macro._counts, colour="ink", strong=True),
        roc_line("Micro average", classes.curve("micro")._counts, colour="ink", dashed=True),
    ]
    means = {
        "Macro AUC": classes.auc_interval("ovr", "macro"),
        "Weighted": classes.auc_interval("ovr", "weighted"),
        "Micro": classes.auc_interval("ovr", "micro"),
        "One against one": classes.auc_interval("ovo", "macro"),
    }
    first, *others = (_estimated(name, mean.value, mean) for name, mean in means.items())
    drawn = counted(len(analysis.scores), "class", "classes")
    return {
        "lines": lines,
        "caption": f"Each of {drawn} against the rest, and the averages over all classes.",
        "headline": [first],
        "figures": others,
        "reading": macro.reading,
        "tables": list(map(_table, table_sections.classes(classes, analysis.request))),
    }


def _forest(groups: Grouped) -> Block | None:
    keys, ends = groups._breakdown.groups.keys, (groups["low"], groups["high"])
    trend = len(keys) == 1 and keys[0].moments is not None
    if len(groups) > (_MOST_TREND_POINTS if trend else _MOST_FOREST_ROWS):
        return None
    names = list(map(group_name, groups.groups))
    tips = [
        f"{name}: {cell(auc)}" + f" ({span(low, high)})" * (not np.isnan(low))
        for name, auc, low, high in zip(names, groups.auc, *ends, strict=True)
    ]
    values = plain({"auc": groups.auc, "low": ends[0], "high": ends[1]})
    return {"names": names, "tips": tips, "overall": groups.mean_auc(), "trend": trend, **values}


def _estimated(label: str, value: float | None, interval: Estimate | None) -> Block:
    detail = f"{ci_title(interval.level)} {limits(interval)}" if interval else ""
    return figure(label, cell(value), detail)


def _table(section: Section, **extras: object) -> Block:
    words = {"title": section.title, "note": " ".join(section.sentences), "words": section.names}
    return table(section.head, section.rows, **words, **extras)
