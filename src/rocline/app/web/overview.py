"""The results of an analysis, as the data view shows them."""

from __future__ import annotations

import numpy as np

from rocline.analyses.groups.grouped import Grouped
from rocline.app.features.groups import Groups, group_name
from rocline.app.study import Study
from rocline.app.web.blocks import Block, figure, roc_line, table
from rocline.phrasing import cell, span
from rocline.results import plain
from rocline.sections import Section

_MOST_FOREST_ROWS = 60
_MOST_TREND_POINTS = 400


def overview(study: Study) -> Block:
    """The main chart with its numbers, the tables, and each score's groups."""
    first, *others = (figure(*headline) for headline in study.headlines())
    groups, best = study.feature(Groups), study.ranked[0]
    return {
        "lines": [
            roc_line(name, study.whole_curve(name)._counts, colour=place, strong=name == best)
            for place, name in enumerate(study.curves)
        ],
        "caption": "",
        "headline": [first],
        "figures": others,
        "reading": study.curves[best].reading,
        "tables": [
            _table(section)
            for feature in study.features
            if feature is not groups
            for section in feature.sections(False)
        ],
        "description": f"ROC curve. {first['label']} {first['value']}. {first['detail']}",
        "account": " ".join(f"{term}: {fact}." for term, fact in study.facts()),
        "notes": study.notes,
        "groups": [
            {"table": _table(section), "forest": _forest(result)}
            for name, result in (groups.ranked() if groups else ())
            for section in result.sections(name)
        ],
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


def _table(section: Section) -> Block:
    shown = section.shown()
    words = {"title": shown.title, "note": " ".join(shown.sentences), "words": shown.names}
    return table(shown.head, shown.rows, **words)
