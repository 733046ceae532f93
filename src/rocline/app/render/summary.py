"""Put the sections of an analysis in order. The terminal and the report show the same ones."""

from __future__ import annotations

from collections.abc import Iterator

from rocline.app.render import curve_sections, table_sections
from rocline.app.render.section import Section
from rocline.app.result import Analysis
from rocline.app.scores import Score
from rocline.inference.estimate import limits
from rocline.phrasing import cell, ci_title, counted, listed


def overview(analysis: Analysis) -> list[tuple[str, str]]:
    """What was analysed."""
    request = analysis.request
    facts = [("File", analysis.name)]
    if analysis.n_rows is not None:
        facts.append(("Rows", _rows_used(analysis, analysis.n_rows)))
    if analysis.classes is not None:
        source = f"column {request.label!r}" if request.label else "indicator columns"
        facts.append(("Classes", f"{listed(analysis.classes.labels)}, from {source}"))
        facts.append(("Direction", f"{request.direction} scores mean the class"))
    elif analysis.shape != "points":
        curve, alone = analysis.scores[0].curve, len(analysis.scores) == 1
        for side, label, count in (
            ("Positive", curve.pos_label, curve.n_pos),
            ("Negative", curve.neg_label, curve.n_neg),
        ):
            rule = f"{request.label} = {label}" if request.label else f"counted in {label}"
            facts.append((side, rule + (f" ({counted(count or 0, 'case')})" if alone else "")))
        if alone:
            facts.append(("Score", f"{analysis.scores[0].name}; {curve.direction} means positive"))
    parts = {"Weights": request.weight, "Frequency": request.frequency, "Clusters": request.cluster}
    return facts + [(part, name) for part, name in parts.items() if name is not None]


def sections(analysis: Analysis, *, detailed: bool = False) -> Iterator[Section]:
    """With `detailed`, each of several scores also gets the full tables of a single one."""
    request, scores = analysis.request, analysis.scores
    if analysis.classes is not None:
        yield from table_sections.classes(analysis.classes, request)
    elif analysis.markers is not None:
        yield table_sections.markers(analysis.markers, request)
    elif len(scores) > 1:
        scores = tuple(analysis.ranked)
        yield curve_sections.ranking(scores, request)
    for comparison in analysis.comparisons:
        yield table_sections.comparison(comparison, request)

    several = len(scores) > 1
    if several:
        yield curve_sections.cutoffs(scores, request)
        if applied := [score.applied for score in scores if score.applied]:
            yield curve_sections.cutoffs(applied, request, f"The same on {analysis.second_name}")
    for score in scores:
        if not several or detailed or score.partial_auc or score.binormal:
            yield curve_sections.areas(score, request, score.name if several else "Curve")
        if not several or detailed:
            yield curve_sections.cutoff(score, request, score.name)
            if score.applied:
                yield _applied(analysis, score.applied)
        yield from curve_sections.gains(score, request)
        yield from table_sections.groups(score, request)
        yield from table_sections.folds(score, request)


def notes(analysis: Analysis) -> list[str]:
    """Each note once. One that holds for only some of the scores names them."""
    holders: dict[str, dict[str, None]] = {}
    for score in analysis.scores:
        found = list(_notes_of(score))
        if score.applied:
            found += [f"Second file: {note}" for note in _notes_of(score.applied)]
        for note in found:
            holders.setdefault(note, {})[score.name] = None
    own = (
        note if len(names) == len(analysis.scores) else f"{listed(list(names))}: {note}"
        for note, names in holders.items()
    )
    compared = (
        note
        if note in holders and len(holders[note]) == len(analysis.scores)
        else f"Comparison: {note}"
        for result in analysis.comparisons
        for note in result.notes
    )
    return list(dict.fromkeys([*analysis.notes, *own, *compared]))


def _rows_used(analysis: Analysis, n_rows: int) -> str:
    left_out = sorted({analysis.n_left_out(score) or 0 for score in analysis.scores})
    if len(left_out) > 1:
        return f"{n_rows:,}, of which {left_out[0]:,} to {left_out[-1]:,} are left out, by score"
    return (
        f"{n_rows - left_out[0]:,} used, {f'{left_out[0]:,}' if left_out[0] else 'none'} left out"
    )


def _notes_of(score: Score) -> Iterator[str]:
    parts = (
        *(score, score.auc_interval, score.auc_test, score.cutoff, score.cutoff.validation),
        None if score.partial_auc is None else score.partial_auc.area,
        *(score.band, score.binormal),
        None if score.groups is None else score.groups.test,
        score.group_comparison,
    )
    for part in parts:
        yield from () if part is None else part.notes
    for title, table in (("By group", score.groups), ("By fold", score.folds)):
        if table is not None:
            yield from (f"{title}: {note}" for note in table.notes if note not in score.notes)


def _applied(analysis: Analysis, score: Score) -> Section:
    request, curve = analysis.request, score.curve
    result = curve_sections.cutoff(score, request, score.name, f"On {analysis.second_name}")
    interval = f" ({ci_title(request.level)} {limits(score.auc_interval)})"
    area = f"AUC there: {cell(curve.auc)}{interval if score.auc_interval else ''}."
    return result._replace(sentences=[*result.sentences, area])
