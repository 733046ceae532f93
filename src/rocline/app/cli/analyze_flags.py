"""The flags of `rocline analyze`. Each fills the request field of its name."""

from __future__ import annotations

import click

from rocline.app.cli.options import (
    ALTERNATIVE,
    FIGURE_KINDS,
    JSON,
    LOG_FPR,
    PLOT,
    Flag,
    output_file,
    rate,
    under,
)

_TABLE_KINDS = (
    *("thresholds", "scores", "comparisons", "groups"),
    *("markers", "classes", "folds", "gains"),
)

_CASES = under(
    "A row per case",
    Flag("--label COL", "The true class of each row."),
    Flag("--positive VALUE", "The positive class, unless the labels are 0/1, yes/no or the like."),
    Flag("--score COL", "A score or marker. Repeat it to compare.", to="scores", multiple=True),
    Flag("--all-scores", "Take every numeric column as a score."),
    Flag(
        "--direction higher|lower",
        "Which scores mean positive. Default: higher.",
        type=click.Choice(["higher", "lower"], case_sensitive=False),
    ),
    Flag("--lower COL", "A score whose low values mean positive. Repeatable.", multiple=True),
    Flag(
        "--order LIST",
        "Text ratings from lowest score to highest: AAA,AA,A,B. One list per scale.",
        multiple=True,
    ),
    Flag("--weight COL", "Sampling weights."),
    Flag("--frequency COL", "How many cases each row stands for."),
    Flag("--cluster COL", "The person or unit, where several rows share one."),
    Flag("--sheet NAME", "The sheet of a workbook."),
    Flag("--decimal point|comma", "The decimal mark, for numbers like 1,234 that do not show it."),
    Flag("--memory SIZE", "Read in pieces a file that needs more, such as 1GB. Default: all free."),
)
_TABLES = under(
    "A row per grade (with --score) or per point",
    Flag("--positives COL", "The number of positives in each grade."),
    Flag("--negatives COL", "The number of negatives in each grade."),
    Flag("--total COL", "The number of all cases in each grade, in place of --negatives."),
    Flag("--fpr COL", "False positive rates."),
    Flag("--specificity COL", "Specificities, in place of --fpr."),
    Flag("--tpr COL", "True positive rates (sensitivities)."),
    Flag("--percent", "The rates run from 0 to 100."),
)
_CUTOFF = under(
    "Cutoff",
    Flag(
        "--cutoff RULE",
        "youden (the default), closest, f1 or cost.",
        type=click.Choice(["youden", "closest", "f1", "cost"], case_sensitive=False),
    ),
    Flag("--min-specificity RATE", "The best sensitivity that meets this.", type=rate),
    Flag("--min-sensitivity RATE", "The best specificity that meets this.", type=rate),
    Flag("--min-precision RATE", "The best sensitivity that meets this.", type=rate),
    Flag("--guarantee RATE", "Meet the minimum on new data, with this confidence.", type=rate),
    Flag("--beta X", "The best F-beta.", type=float),
    Flag("--cost-fp X", "The cost of a false alarm. Default: 1.", type=float),
    Flag("--cost-fn X", "The cost of a miss. Default: 1.", type=float),
    Flag(
        "--threshold X",
        "A given threshold; or COL=X for each score.",
        to="thresholds",
        multiple=True,
    ),
    Flag("--prevalence RATE", "The share of positives in real use, for PPV and costs.", type=rate),
    Flag("--apply-to FILE", "Check the cutoff on a second file with the same columns."),
    Flag("--apply-sheet NAME", "The sheet of the second file, which may be the same workbook."),
)
_UNCERTAINTY = under(
    "Uncertainty",
    Flag("--level RATE", "The confidence level. Default: 0.95.", type=rate),
    Flag("--interval METHOD", "wilson (the default), delong, logit, newcombe, bootstrap or bca."),
    Flag("--null-auc AUC", "Test against this AUC. Default: 0.5.", type=rate),
    Flag("--alternative SIDE", "two-sided (the default), greater or less.", type=ALTERNATIVE),
    Flag("--unpaired", "Compare scores, or --by groups, as separate samples of cases."),
    Flag("--bootstrap", "Resample even a large file, and compare average precision too."),
    Flag("--replicates N", "Bootstrap replicates. Default: 2000, or 500 for a cutoff.", type=int),
    Flag("--seed N", "The bootstrap's seed. Default: 0.", type=click.IntRange(0)),
)
_MORE = under(
    "More about each curve",
    Flag("--partial-fpr LOW HIGH", "The partial AUC over a range of FPR.", type=rate, nargs=2),
    Flag("--partial-tpr LOW HIGH", "The partial AUC over a range of TPR.", type=rate, nargs=2),
    Flag("--gains N", "Gains and lift in N equal shares of the cases.", type=int),
    Flag("--band", "A simultaneous confidence band, drawn on the figure."),
    Flag("--binormal", "Fit the binormal model, and draw it."),
)
_MANY = under(
    "Groups, folds and classes",
    Flag("--by COL", "A table of AUCs by group. Repeatable.", multiple=True),
    Flag(
        "--period UNIT",
        "Group the dates of --by by month, quarter or year.",
        type=click.Choice(["month", "quarter", "year"], case_sensitive=False),
    ),
    Flag("--fold COL", "The cross-validation fold of each row."),
    Flag("--multiclass", "There is a score column for each class, named after it."),
    Flag("--class VALUE", "The class of each --score, in order.", to="classes", multiple=True),
    Flag("--indicator COL", "Multilabel: each score's 0/1 column.", to="indicators", multiple=True),
    Flag("--skip-empty", "Leave out classes that have no rows."),
)
_OUTPUT = under(
    "Output",
    JSON,
    Flag("--report FILE", "Save a self-contained HTML report.", type=output_file("html", "htm")),
    PLOT,
    Flag(
        "--kind KIND",
        "The figure: roc, pr, det, gains, threshold, or groups (the default with --by).",
        type=click.Choice([*FIGURE_KINDS, "groups"], case_sensitive=False),
    ),
    LOG_FPR,
    Flag("--table FILE", "Save a table: .csv or .xlsx.", type=output_file("csv", "tsv", "xlsx")),
    Flag(
        "--table-of KIND",
        f"{', '.join(_TABLE_KINDS)}. Default: thresholds, or groups with --by.",
        type=click.Choice(_TABLE_KINDS, case_sensitive=False),
    ),
)

FLAGS = [*_CASES, *_TABLES, *_CUTOFF, *_UNCERTAINTY, *_MORE, *_MANY, *_OUTPUT]
