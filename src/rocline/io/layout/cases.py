"""Find the label and the scores in a table with a row per case, suggesting only on evidence."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rocline.errors import option
from rocline.inputs.labels import infer_positive
from rocline.io.layout.confidence import follows_score, starts_above_half, with_predicted
from rocline.io.layout.headers import announces, rank_as, surest
from rocline.io.layout.parts import Layout, unclear
from rocline.io.layout.predictions import (
    add_up_to_one,
    class_probabilities,
    names_class,
    repeated_rows,
)
from rocline.io.layout.summaries import ColumnSummary, describe_columns, first_cells, first_numbers
from rocline.io.source import Source
from rocline.io.spelling import label_key
from rocline.phrasing import listed

_MOST_SUGGESTED = 6
_SEVERAL_LABELS = (
    f"Among several labels, name those of each class with {option('pos_label')} and "
    f"{option('neg_label')}, which leaves the other rows out; or name one class and add "
    f"{option('against_rest', 'True')}."
)
_OTHER_SHAPES = (
    f"If each column holds the scores of one class, name them with {option('positive_scores')} and "
    f"{option('negative_scores')}. For a table of grades, name its counts with "
    f"{option('positives')} and {option('negatives')} or {option('total')}; for points, use "
    f"{option('fpr')} and {option('tpr')}."
)


def choose_cases(
    source: Source,
    given: Mapping[str, str],
    chosen: tuple[str, ...],
    free: Sequence[str],
    positive: Sequence[str],
    negative: Sequence[str],
    *,
    all_scores: bool,
    is_ordinary: bool,
) -> Layout:
    """Complete the label and the scores, as `choose_layout` does."""
    layout = Layout("cases", given.get("label"), chosen, predicted=given.get("predicted"))
    if layout.label is None or not chosen or all_scores:
        layout = _completed(source, layout, free, positive, negative, all_scores)
    if not (positive or negative):
        layout = _with_numbered_positive(source, layout)
    return layout if is_ordinary else with_predicted(source, layout, free)


def class_scores(source: Source, classes: Sequence[object], free: Sequence[str]) -> list[str]:
    """The columns among `free` that are named after the classes, if one set of them is."""
    names = [c.name for c in describe_columns(source) if c.kind == "number" and c.name in free]
    return list(class_probabilities(source, names, classes).values())


def _completed(
    source: Source,
    asked: Layout,
    free: Sequence[str],
    positive: Sequence[str],
    negative: Sequence[str],
    all_scores: bool,
) -> Layout:
    summaries = {column.name: column for column in describe_columns(source)}
    columns = [summaries[name] for name in free if not announces("bookkeeping", name)]
    doubts = []
    label = asked.label
    if label is None:
        labels = _label_candidates(source, columns, [*positive, *negative])
        label = _likeliest_label(source, labels, columns)
        if len(labels) > 1:
            doubts.append(f"Each of {listed(labels)} could be the label.")
        elif not labels:
            raise _without_label(source, columns, asked)
        elif doubt := _doubt_about_truth(source, summaries[labels[0]], columns):
            label, doubts = None, doubt
    columns = [column for column in columns if column.name != label]
    layout = replace(asked, label=label)
    numeric = [column.name for column in columns if column.plausible_score]
    if all_scores:
        layout = replace(layout, scores=(*asked.scores, *numeric))
    elif not asked.scores:
        graded = [name for name in numeric if len(summaries[name].levels) != 2]
        # A predicted class is the model's only score, unless its probability is there too.
        predicted = [n for n in numeric if n not in graded and announces("prediction", n)]
        has_own = not predicted or any(_may_be_probability(source, name) for name in graded)
        numeric = (graded if has_own else graded + predicted) or numeric
        classes = summaries[label].levels if label else ()
        layout, doubt = _with_score(source, layout, numeric, classes, positive, negative)
        doubts += doubt
    if not (numeric or asked.scores):
        doubts.append("No other column holds numbers that could be scores.")
        rated = surest("score", (column.name for column in columns if column.kind != "empty"))
        layout = replace(layout, scores=tuple(rated) if len(rated) == 1 else ())
    if doubts := doubts + repeated_rows(source, free):
        raise unclear(source, " ".join(doubts), layout)
    picked = [] if asked.label else [f"{label!r} as the label"]
    if layout.scores != asked.scores:
        picked.append(f"{listed(layout.scores)} as the score{'s' * (len(layout.scores) > 1)}")
    notes = [f"Used {' and '.join(picked)}."] if picked else []
    left_out = [
        name
        for name in free
        if summaries[name].kind == "number"
        and name != label
        and (summaries[name].is_identifier or announces("bookkeeping", name))
    ]
    if all_scores and left_out:
        notes.append(f"Left out {listed(left_out)} as row numbers or identifiers.")
    return replace(layout, notes=tuple(notes))


def _may_be_probability(source: Source, name: str) -> bool:
    return announces("score", name) or not (abs(first_numbers(source, name) - 0.5) > 0.5).any()


def _with_numbered_positive(source: Source, layout: Layout) -> Layout:
    """Weka writes the classes no and yes as 1:no and 2:yes."""
    if layout.label != "actual" or "inst#" not in source.first_columns:
        return layout
    classes = sorted(set(first_cells(source, layout.label)))
    place = infer_positive([each.partition(":")[2] for each in classes])
    return layout if place is None else replace(layout, positive=classes[place])


def _label_candidates(
    source: Source, columns: Sequence[ColumnSummary], typed: Sequence[str]
) -> list[str]:
    """The columns that could hold the truth: those with the `typed` labels, or with two."""
    keys = set(map(label_key, typed))
    truths = [column for column in columns if not _is_prediction(source, column.name)]
    holding = [column for column in truths if keys & set(map(label_key, column.levels))]
    two = [column.name for column in holding or truths if column.plausible_label]
    # A rating may hold the typed 1 too, so a column of several numbers needs a telling name.
    several = [
        column.name
        for column in holding
        if column.name not in two and (column.kind == "text" or announces("label", column.name))
    ]
    others = [name for name in two + several if not announces("prediction is right", name)]
    return others or two


def _doubt_about_truth(
    source: Source, label: ColumnSummary, columns: Sequence[ColumnSummary]
) -> list[str]:
    """Why the only column with two classes may not be the truth that a model was to predict."""
    if announces("label", label.name) or announces("prediction is right", label.name):
        return []
    classes = set(map(label_key, label.levels))
    for column in columns:
        is_predicted = column.plausible_label and column.name != label.name
        if (
            is_predicted
            and _is_prediction(source, column.name)
            and classes.isdisjoint(map(label_key, column.levels))
        ):
            return [f"No other column holds the classes that {column.name!r} predicts."]
    for score in _model_scores(columns):
        if score != label.name and follows_score(source, label.name, score):
            return [f"A threshold on {score!r} gives {label.name!r}, as it would a prediction."]
    return []


def _model_scores(columns: Sequence[ColumnSummary]) -> list[str]:
    return surest("score", (c.name for c in columns if c.plausible_score))[:_MOST_SUGGESTED]


def _is_prediction(source: Source, name: str) -> bool:
    # PyCaret 2 adds the columns Label and Score to the data, which has its own target.
    added = (
        name == "Label" and source.columns[-2:] == ("Label", "Score") and len(source.columns) > 2
    )
    if added:
        return any(c.plausible_label and c.name != name for c in describe_columns(source))
    return announces("prediction", name) and rank_as("label", name) != 0


def _likeliest_label(
    source: Source, labels: Sequence[str], columns: Sequence[ColumnSummary]
) -> str | None:
    if len(labels) < 2:
        return next(iter(labels), None)
    named = [
        name
        for name in surest("label", labels)
        if rank_as("label", name) == 0
        or not any(
            follows_score(source, name, score)
            # Hugging Face's pipelines write the predicted class as label, beside its confidence.
            or (name.lower() == "label" and starts_above_half(source, score))
            for score in _model_scores(columns)
            if score != name
        )
    ]
    return named[0] if len(named) == 1 else None


def _without_label(source: Source, columns: Sequence[ColumnSummary], asked: Layout) -> Exception:
    truths = [c for c in columns if c.plausible_group and not _is_prediction(source, c.name)]
    numeric = [*asked.scores, *(c.name for c in columns if c.kind == "number")]
    for column in truths:
        others = [name for name in numeric if name != column.name]
        scores = class_probabilities(source, others, column.levels)
        if len(scores) == len(column.levels):
            return _each_class(source, column.name, scores)
    if predictions := [c.name for c in columns if c.plausible_label]:
        problem = f"Only {listed(predictions)} could be the label, but it is named as a prediction."
        return unclear(source, f"{problem} A curve needs the true classes.", asked)
    named = surest("label", (c.name for c in truths))
    several = [c for c in truths if c.name in named] or [c for c in truths if c.kind == "text"]
    if len(several) == 1:
        holds = f"{several[0].name!r} holds {listed(several[0].levels)}, not just two classes."
        return unclear(source, f"{holds} {_SEVERAL_LABELS}")
    return unclear(source, f"No column holds just two classes. {_SEVERAL_LABELS} {_OTHER_SHAPES}")


def _each_class(source: Source, label: str, scores: Mapping[str, str]) -> Exception:
    problem = f"{label!r} holds {len(scores)} classes, each with its own scores."
    return unclear(source, problem, Layout("multiclass", label, tuple(scores.values())))


def _with_score(
    source: Source,
    layout: Layout,
    numeric: Sequence[str],
    classes: Sequence[str],
    positive: Sequence[str],
    negative: Sequence[str],
) -> tuple[Layout, list[str]]:
    """The layout with the scores that there is evidence for, and any doubts about them."""
    wanted = _positive_class(classes, positive, negative)
    takes_all = f"{option('all_scores', 'True')} takes them all"
    doubts = [f"Each of {listed(numeric)} could be the score; {takes_all}."] * (len(numeric) > 1)
    of_class = class_probabilities(source, numeric, classes)
    if len(of_class) == len(classes) > 2 and not (positive or negative):
        raise _each_class(source, str(layout.label), of_class)
    if of_class and add_up_to_one(source, list(of_class.values())):
        if wanted is None and len(classes) == 2:  # either class, with its own column, is right
            wanted = max(classes)
            doubt = f"Either of {listed(classes)} can be the positive class, with its own score."
            return replace(layout, scores=(of_class[wanted],), positive=wanted), [doubt]
        if wanted in of_class:
            alone = len(of_class) == len(numeric)
            return replace(layout, scores=(of_class[wanted],)), [] if alone else doubts
        return layout, doubts
    scores = list(numeric) if len(numeric) == 1 else surest("score", numeric)
    if len(scores) > _MOST_SUGGESTED or {*scores} & {*of_class.values()}:
        return layout, doubts
    for pair in itertools.combinations(numeric if len(numeric) == 2 else scores, 2):
        if add_up_to_one(source, pair):
            return layout, [f"{listed(pair)} add up to 1. The score is the positive class's."]
    others = [each for each in classes if wanted not in (None, each)] if len(classes) == 2 else []
    reversed_scores = [name for name in scores if others and names_class(name, others[0])]
    if scores == reversed_scores and len(scores) == 1:
        doubt = f"{scores[0]!r} is named after the negative class, so low values mean positive."
        return replace(layout, scores=tuple(scores), lower=True), [doubt]
    return replace(layout, scores=tuple(n for n in scores if n not in reversed_scores)), doubts


def _positive_class(
    classes: Sequence[str], positive: Sequence[str], negative: Sequence[str]
) -> str | None:
    if positive or negative:
        keys = set(map(label_key, positive or negative))
        found = [each for each in classes if (label_key(each) in keys) == bool(positive)]
        return found[0] if len(found) == 1 else None
    place = infer_positive(classes)
    return None if place is None else classes[place]
