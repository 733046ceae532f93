"""The headers by which a column announces its part, in people's tables and in tools' outputs."""

from __future__ import annotations

import re
from collections.abc import Iterable

from rocline.io.spelling import words

_POSITIVE = (
    r"(pos|positive|default|defaulted|defaulter|bad|event|case|diseased?|abnormal|ill|sick"
    r"|malignant|genuine|death|unhealthy|no[nt] ?(healthy|performing|survivor))s?"
)
_NEGATIVE = (
    r"((?<!not )(?<!non )"
    r"(neg|negative|good|control|healthy|normal|well|performing|survivor|benign|impost[eo]r)s?"
    rf"|(non?|not|without) ?{_POSITIVE}|{_POSITIVE} (free|absent))"
)
_COUNT = r"((n|no|num|number|count)( of)? )?({})( (n|count))?"
_RATE = r"(percent )?({})( percent)?( [a-c\u1d43])?"  # SPSS adds the letter of a footnote
_SPECIFICITY = r"sp|spe|spec(ificit(y|ies))?"
_PREDICTION = r"pred|preds|predict|predicted|predictions?|yhat|hat|ypred"
_PROBABILITY = r"p|pr|probs?|proba|probas|probabilit(y|ies)|scores?|conf|confidence"


def _anywhere(alternatives: str) -> str:
    return rf"(.* )?({alternatives})( .*)?"


# Each part's patterns match a whole header, as words in lower case. The surest come first.
HEADERS: dict[str, tuple[str, ...]] = {
    # A row per point.
    "fpr": (
        _RATE.format(
            r"fpr|fpf|fp rate|false pos(itive)? (rate|fraction)( fpr)?|1mspec"
            rf"|(1|100|one)( percent)?( minus)? ({_SPECIFICITY})"
        ),
        _RATE.format(r"fmr|far|pfa|p fa|apcer|false (match|accept(ance)?|alarm) rate( \w+)?"),
    ),
    "tpr": (
        _RATE.format(
            r"tpr|tpf|tp rate|true pos(itive)? (rate|fraction)( tpr)?|sens(it|itivit(y|ies))?"
        ),
        _RATE.format(r"recall|(hit|detection|(true|genuine) accept(ance)?) rate|tar|gar|tmr"),
        _RATE.format(r"se|sn|sen"),
    ),
    "specificity": (_RATE.format(rf"tnr|true neg(ative)? rate|{_SPECIFICITY}"),),
    "fnr": (
        _RATE.format(
            r"fnr|fnmr|frr|bpcer|p ?miss|miss rate|(1|100)( minus)? sens(itivity)?"
            r"|false (neg(ative)?|non ?match|reject(ion)?) rate( \w+)?"
        ),
    ),
    "threshold": (
        _anywhere(r"thresholds?|thresh|thr|cut ?(off|point)s?|criterion")
        + r"|positive if .*|prob|x sorted",
    ),
    "area": (_anywhere(r"auc|auroc|area|gini"),),
    # A row per threshold. SAS calls the true positives _POS_, beside _FALPOS_.
    "tp": (_COUNT.format(r"tps?|true pos(itive)?s?( tp)?"),),
    "fp": (_COUNT.format(r"fps?|false pos(itive)?s?( fp)?|falpos"),),
    "fn": (_COUNT.format(r"fns?|false neg(ative)?s?( fn)?|falneg"),),
    "tn": (_COUNT.format(r"tns?|true neg(ative)?s?( tn)?"),),
    "running count": (_anywhere(r"cum|cumul|cumulative"),),
    # A row per grade, or a column per class.
    "positives": (_COUNT.format(rf"(?!case){_POSITIVE}"), _COUNT.format("cases?")),
    "negatives": (_COUNT.format(_NEGATIVE),),
    "total": (
        _COUNT.format(r"total|n|all|count"),
        _COUNT.format(r"(total )?(obligor|account|loan|borrower|customer|patient|issuer|firm)s?"),
        _COUNT.format("cases"),
    ),
    "count": (_anywhere(r"n|no of|num|number|count|percent|bads?|goods?|default(er)?s|events"),),
    "positive scores": (_anywhere(rf"{_POSITIVE}|patients?"),),
    "negative scores": (_anywhere(_NEGATIVE),),
    "grade": (
        _anywhere(r"ratings?|grades?|bands?|category|rank|deciles?|bins?|buckets?|class|stage"),
        _anywhere(r"scores?|pd|risk|level|pool|tier|range"),
    ),
    # A row per case.
    "label": (
        _anywhere(r"true|truth|actuals?|obs|observed|gold|gt|reference|ytrue|y (test|val)"),
        _anywhere(
            r"labels?|y|targets?|class|outcome|status|diagnosis|diseased?|default|defaulted"
            r"|event|response|bad|churn|churned|exited|survived|died|death|fraud|ill|malignant"
        ),
    ),
    "score": (
        _anywhere(rf"{_PROBABILITY}|{_PREDICTION}|pd|risk|logits?|decision|p[01]"),
        _anywhere(r"s|marker|value|rating|grade|rank|band|category"),
    ),
    "probability": (_anywhere(r"probs?|probas?|probabilit(y|ies)"),),
    "prediction": (_anywhere(_PREDICTION) + "|scored labels",),
    # PyCaret and Weka give the probability of whichever class they predicted.
    "confidence": (
        r"prediction( score)?|(pred(icted|iction)? )?(conf|confidence|certainty)( score)?"
        rf"|(max|top) ({_PROBABILITY})",
    ),
    "prediction is right": (r"(is )?(correct|error|wrong|misclassified)",),
    # How a model was fitted: never a label or a score.
    "bookkeeping": (
        r"(cv )?(k ?)?fold( (id|no|number))?|resample|split|seed|repeat|epoch"
        r"|config|mtry|parameter",
    ),
    "row of the data": (r"row ?index|row",),
    "identifier": (
        r"(.* )?(id|uuid|mrn)|id .*|unnamed \d+|index level \d+|rownames?|row ?(ids?|index)"
        r"|(pt|p|u?subj)id|(row|case|patient|subject|subj|participant|record|sample|account|serial"
        r"|inst|instance|person|customer|animal|mouse)( ?(id|no|nr|num|number|code))?",
    ),
    # These also name markers, such as nitric oxide, or outcomes.
    "possible identifier": (r"index|idx|no|nr|obs|key|number",),
}


def rank_as(part: str, name: str) -> int | None:
    """How surely a header announces a part, with 0 for the surest; None if it does not."""
    # "No. defaults" counts them, where "No default" counts the others.
    spelled = " ".join(words(re.sub(r"(?i)^no\.(?=\s)", "number", name).replace("%", " percent ")))
    ranks = (rank for rank, pattern in enumerate(HEADERS[part]) if re.fullmatch(pattern, spelled))
    return next(ranks, None)


def announces(part: str, name: str) -> bool:
    """Whether a header announces a part."""
    return rank_as(part, name) is not None


def surest(part: str, names: Iterable[str]) -> list[str]:
    """The headers that announce a part most surely."""
    ranks = {name: rank for name in names if (rank := rank_as(part, name)) is not None}
    best = min(ranks.values(), default=0)
    return [name for name, rank in ranks.items() if rank == best]


def announced_parts(names: Iterable[str]) -> dict[str, str]:
    """The rates, counts and threshold that exactly one column is surely named after."""
    rates = ("fpr", "tpr", "specificity", "fnr", "threshold")
    counts = ("tp", "fp", "fn", "tn", "positives", "negatives", "total")
    names = list(names)
    found = {part: surest(part, names) for part in (*rates, *counts)}
    found["positives"] = [n for n in found["positives"] if n not in found["negatives"]]
    parts = {part: matches[0] for part, matches in found.items() if len(matches) == 1}
    if parts.get("total") == parts.get("positives"):  # "Cases" are all rows only beside "Events"
        parts.pop("total", None)
    if {"fp", "fn", "positives", "negatives"} <= parts.keys() and not {"tp", "tn"} & parts.keys():
        parts |= {"tp": parts.pop("positives"), "tn": parts.pop("negatives")}
    return parts
