"""Sections about comparisons, groups, folds, classes and very many markers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rocline.app.breakdowns import group_name
from rocline.app.render.curve_sections import condition
from rocline.app.render.section import MOST_ROWS, Section, section, shown_rows
from rocline.app.request import Request
from rocline.app.scores import Score
from rocline.inference.formulas import formula_method
from rocline.phrasing import cell, ci_title, counted, number, p_text, rate, span
from rocline.results import Table

if TYPE_CHECKING:
    from rocline.analyses.classes.multiclass import Multilabel
    from rocline.analyses.comparison import Comparison
    from rocline.analyses.markers import Markers

_SCHEMES = {"ovr": "Each class against the rest", "ovo": "Each pair (Hand and Till)"}


def comparison(result: Comparison, request: Request, subject: str = "") -> Section:
    pairs = result.pairs[:MOST_ROWS]
    rows = [
        (
            f"{pair.first} vs {pair.second}",
            cell(pair.difference),
            span(pair.low, pair.high),
            number(pair.z),
            p_text(pair.p_value),
            p_text(pair.p_holm) if len(pairs) > 1 else "",
        )
        for pair in pairs
    ]
    cases = f"{counted(result.n_pos, 'positive')} and {counted(result.n_neg, 'negative')}"
    used = f"The {cases} that have every score" if result.paired else f"Separate samples, {cases}"
    sentences = [f"{used}. Method: {result.method}."]
    if len(pairs) > 1:
        sentences.append(
            f"Test that all are equal: chi-square {cell(result.statistic)} on {result.df} df, "
            f"p {p_text(result.p_value)}."
        )
    if len(result.pairs) > len(pairs):
        sentences.append(f"{len(result.pairs) - len(pairs):,} more pairs are in the JSON result.")
    title = f"{'Paired' if result.paired else 'Unpaired'} differences in {result.measure}{subject}"
    head = ("", "Difference", ci_title(request.level), "z", "p", "Holm p")
    return section(title, head, rows, sentences)


def groups(score: Score, request: Request) -> Iterator[Section]:
    if (result := score.groups) is None:
        return
    table = result.table
    shown, sentences = shown_rows(table)
    rows = [
        (
            group_name(result.groups[row]),
            *_auc_cells(table, row, ("gini", "ks")),
            rate(table["tpr"][row]),
            rate(1 - table["fpr"][row]),
            table["reason"][row],
        )
        for row in shown
    ]
    head = (", ".join(request.by), *_auc_head(request), "Gini", "KS", "Sens.", "Spec.", "")
    rule = condition(score.cutoff.point, score.name)
    sentences += [
        f"Sensitivity and specificity are at the shared cutoff, {rule}.",
        f"Mean AUC, weighted by cases: {cell(result.mean_auc())}.",
        f"{result.test.sentence}.",
        *_interval_remark(request),
    ]
    yield section(f"{score.name} by group", head, rows, sentences)
    if score.group_comparison is not None:
        yield comparison(score.group_comparison, request, f" of {score.name}, between groups")


def folds(score: Score, request: Request) -> Iterator[Section]:
    if (result := score.folds) is None:
        return
    table = result.table
    shown, sentences = shown_rows(table)
    rows = [
        (str(table["fold"][row]), *_auc_cells(table, row, ("gini", "ks")), table["reason"][row])
        for row in shown
    ]
    sentences.append(
        f"Mean AUC {cell(result.mean_auc)}, with standard deviation {cell(result.sd_auc)}; "
        f"pooled AUC {cell(result.pooled_auc)}."
    )
    sentences += _interval_remark(request)
    head = (request.fold or "", *_auc_head(request), "Gini", "KS", "")
    yield section(f"{score.name} by fold", head, rows, sentences)


def classes(result: Multilabel, request: Request) -> Iterator[Section]:
    table, averages = result.table, result.averages
    rows: list[Sequence[str]] = [
        (
            _SCHEMES[averages["scheme"][row]],
            averages["average"][row],
            cell(averages["auc"][row]),
            span(averages["low"][row], averages["high"][row]),
        )
        for row in range(len(averages))
    ]
    yield section("Average AUC", ("", "Average", "AUC", ci_title(request.level)), rows, names=2)
    shown, more = shown_rows(table)
    others = ("gini", "ks", "average_precision")
    rows = [(str(table["label"][row]), *_auc_cells(table, row, others)) for row in shown]
    head = ("Class", *_auc_head(request), "Gini", "KS", "AP")
    yield section(_SCHEMES["ovr"], head, rows, more)


def markers(result: Markers, request: Request) -> Section:
    table = result.top(MOST_ROWS)
    rows = [
        (
            str(table["marker"][row]),
            *_auc_cells(table, row, ()),
            *(number(table[p][row]) and p_text(table[p][row]) for p in ("p_value", "q_value")),
        )
        for row in range(len(table))
    ]
    sentences = ["p is from the Mann-Whitney test; q adjusts it for the false discovery rate."]
    head = ("Score", *_auc_head(request), "p", "q")
    return section("Scores, by p-value", head, rows, shown_rows(result)[1] + sentences)


def _interval_remark(request: Request) -> list[str]:
    is_default = request.interval in (None, "wilson")
    return [] if is_default else [f"These intervals are by {formula_method('wilson')}."]


def _auc_head(request: Request) -> tuple[str, ...]:
    return ("Pos", "Neg", "AUC", ci_title(request.level))


def _auc_cells(table: Table, row: int, others: Sequence[str]) -> list[str]:
    return [
        *(number(table[name][row]) for name in ("n_pos", "n_neg", "auc")),
        span(table["low"][row], table["high"][row]),
        *(number(table[name][row]) for name in others),
    ]
