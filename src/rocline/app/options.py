"""Every option of the analysis of a table, each declared once."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from rocline.app.declaring import (
    TWO_CLASSES,
    Declared,
    Option,
    choice,
    column,
    heading,
    items_of,
    number,
    output,
    rate,
    switch,
    whole,
    words,
)
from rocline.app.features import FIGURE_KINDS, TABLE_KINDS
from rocline.errors import InputError, option

# The shapes of analysis, as messages call them.
SHAPES = {
    "cases": "a row per case",
    "grades": "a table of grades and counts",
    "points": "a table of points, which has no scores or cases",
    "multiclass": "a multiclass analysis",
    "multilabel": "a multilabel analysis",
    "markers": "more scores than are described one by one",
    "survival": "an analysis with follow-up time",
    "readers": "a reader study",
}
CLASSES = frozenset({"multiclass", "multilabel"})
STUDIES = frozenset({"survival", "readers"})
SCORED = frozenset(SHAPES) - {"points"}
WITH_CURVES = TWO_CLASSES | CLASSES | {"markers"}
_COMPARED = TWO_CLASSES | STUDIES | {"multiclass"}
_ANY_CURVE = WITH_CURVES | {"points"}
_ROWS = SCORED - {"grades"}
_LABELLED = _ROWS - CLASSES - {"survival"}
PICTURE_FORMATS = ("png", "svg", "pdf", "tiff", "tif", "eps")

NO_COLUMN = "none"  # as the predicted class, it says that the score is an ordinary one

_LIMITS = ("min_specificity", "min_sensitivity")
_OPTIMA = ("cutoff", "min_precision", "beta", "cost_fp", "cost_fn")
RULE_OPTIONS = (*_LIMITS, *_OPTIMA)
_RULE: Any = {"shapes": _ANY_CURVE | {"survival"}, "per_score": True, "in_pieces": True}
_UNADJUSTED = ("weight", "frequency", "cluster", "positive_scores")
_ADJUSTING: Any = {"shapes": {"cases"}, "excludes": _UNADJUSTED}
_SURVIVAL: Any = {"shapes": {"survival"}, "selects": "survival"}
_READERS: Any = {"shapes": {"readers"}, "selects": "readers"}


class OwnSetting(NamedTuple):
    """The value of a `per_score` option for one score."""

    score: str
    name: str
    value: Any


# fmt: off
@dataclass(frozen=True, kw_only=True)
class Request(Declared):
    """What to work out from a table. Columns are named as users type them."""

    _file: None = heading("The file")
    sheet: str | None = words(
        "Sheet", "The sheet of a workbook.", metavar="NAME", shapes=None, in_pieces=True)
    decimal: str | None = choice(
        "Decimal mark", "point or comma, for numbers like 1,234 that do not show it.",
        ("point", "comma"), shapes=None, in_pieces=True)
    encoding: str | None = words(
        "Encoding", "The encoding of a text file that is not UTF-8, such as windows-1252.",
        metavar="NAME", shapes=None, in_pieces=True)
    na: tuple[str, ...] = words(
        "Codes for missing", "A code for a missing value, such as -99. Repeatable.",
        many=True, shapes=None, in_pieces=True)
    letter_case: str | None = choice(
        "Letter case", "keep or ignore the letter case of labels and groups.",
        ("keep", "ignore"), shapes=None, in_pieces=True)
    memory: str | None = words(
        "Memory", "The most to use, such as 1GB. A larger file is read in pieces.",
        metavar="SIZE", shapes=None, in_pieces=True, on_page=False)
    spill_dir: str | None = words(
        "Scratch folder", "Where a file read in pieces is sorted. Default: the temporary folder.",
        metavar="DIR", shapes=None, in_pieces=True, on_page=False)

    _cases: None = heading("A row per case")
    label: str | None = column(
        "Label", "The true class of each row.", "labels",
        shapes=_ROWS - {"multilabel", "survival"}, in_pieces=True)
    positive: tuple[str, ...] = words(
        "Positive class",
        "The positive class, unless the labels are 0/1, yes/no or the like. Repeatable.",
        many=True, aliases=("pos_label",), shapes=_ROWS - CLASSES, in_pieces=True)
    negative: tuple[str, ...] = words(
        "Negative class", "The negative class; rows of other labels are left out. Repeatable.",
        many=True, aliases=("neg_label",), shapes=_LABELLED, in_pieces=True)
    against_rest: bool = switch(
        "Against all others", "Set the one named class against all other labels.",
        shapes=_LABELLED, in_pieces=True)
    scores: tuple[str, ...] = column(
        "Scores", "A score or marker. Repeat it to compare.", "numbers",
        many=True, flag="score", shapes=SCORED, in_pieces=True)
    all_scores: bool = switch(
        "All scores", "Take every numeric column as a score.",
        shapes=SCORED - {"multilabel"}, on_page=False, in_pieces=True)
    predicted: str | None = column(
        "Predicted class", "The predicted class, where the score is the confidence in it; or none.",
        "labels", shapes={"cases"})
    direction: Literal["higher", "lower"] = choice(
        "Direction", "Which scores mean positive: higher (the default) or lower.",
        ("higher", "lower"), default="higher", shapes=SCORED, in_pieces=True)
    lower: tuple[str, ...] = column(
        "Lower means positive", "A score whose low values mean positive. Repeatable.", "numbers",
        many=True, shapes=TWO_CLASSES | STUDIES, in_pieces=True)
    order: tuple[str, ...] = words(
        "Order of ratings",
        "Text ratings from lowest score to highest: AAA,AA,A,B. One list per scale.",
        many=True, metavar="LIST", shapes=TWO_CLASSES | STUDIES, in_pieces=True)
    weight: str | None = column(
        "Sampling weights", "Sampling weights.", "weights",
        aliases=("sample_weight",), shapes=_ROWS - {"readers"}, in_pieces=True)
    frequency: str | None = column(
        "Cases per row", "How many cases each row stands for.", "counts",
        shapes=_ROWS - {"readers"}, in_pieces=True)
    cluster: str | None = column(
        "Clusters", "The person or unit, where several rows share one.", "labels",
        shapes=STUDIES | {"cases"})
    complete_cases: bool = switch(
        "Complete cases", "Use only the rows that have every score, throughout.",
        shapes={"cases", "markers"}, in_pieces=True)

    _per_class: None = heading("A column per class")
    positive_scores: str | None = column(
        "Scores of the positives", "The scores of the positives.", "numbers", shapes={"cases"},
        excludes=(
            *("positive", "negative", "against_rest", "all_scores", "order", "weight", "frequency"),
            *("cluster", "complete_cases", "by", "fold"),
        ))
    negative_scores: str | None = column(
        "Scores of the negatives", "The scores of the negatives.", "numbers", shapes={"cases"})

    _grades: None = heading("A row per grade or threshold (with --score), or per point")
    positives: str | None = column(
        "Count of positives", "The number of positives in each grade.", "counts",
        shapes={"grades"})
    negatives: str | None = column(
        "Count of negatives", "The number of negatives in each grade.", "counts",
        shapes={"grades"})
    total: str | None = column(
        "Count of all cases", "The number of all cases in each grade, in place of --negatives.",
        "counts", shapes={"grades"})
    tp: str | None = column(
        "True positives", "The true positives at each threshold.", "counts",
        shapes={"grades"}, excludes=("order", "by", "fold"))
    fp: str | None = column("False positives", "The false positives.", "counts", shapes={"grades"})
    fn: str | None = column("False negatives", "The false negatives.", "counts", shapes={"grades"})
    tn: str | None = column("True negatives", "The true negatives.", "counts", shapes={"grades"})
    fpr: str | None = column("FPR", "False positive rates.", "numbers", shapes={"points"})
    specificity: str | None = column(
        "Specificity", "Specificities, in place of --fpr.", "numbers", shapes={"points"})
    tpr: str | None = column(
        "TPR", "True positive rates (sensitivities).", "numbers", shapes={"points"})
    fnr: str | None = column(
        "Miss rate", "Miss rates (FNMR, FRR), in place of --tpr.", "numbers", shapes={"points"})
    percent: bool = switch(
        "Values are percentages", "The rates run from 0 to 100.", shapes={"points"})

    _cutoff: None = heading("Cutoff (write COL=VALUE to give one score its own rule)")
    cutoff: Literal["youden", "closest", "f1", "cost"] | None = choice(
        "Rule", "youden (the default), closest, f1 or cost.",
        ("youden", "closest", "f1", "cost"), **_RULE)
    min_specificity: float | None = rate(
        "Least specificity", "The best sensitivity that meets this.", **_RULE)
    min_sensitivity: float | None = rate(
        "Least sensitivity", "The best specificity that meets this.", **_RULE)
    min_precision: float | None = rate(
        "Least precision", "The best sensitivity that meets this.", **_RULE)
    beta: float | None = number("F-beta", "The best F-beta.", **_RULE)
    cost_fp: float | None = number(
        "Cost of a false alarm", "The cost of a false alarm. Default: 1.", **_RULE)
    cost_fn: float | None = number("Cost of a miss", "The cost of a miss. Default: 1.", **_RULE)
    thresholds: tuple[str, ...] = words(
        "Threshold", "A given threshold. Several for one score also give the zones between them.",
        many=True, flag="threshold", metavar="X",
        shapes=WITH_CURVES - {"markers"} | {"survival"}, per_score=True,
        excludes=(*RULE_OPTIONS, "guarantee"), in_pieces=True)
    prespecified: bool = switch(
        "Pre-specified", "Declare that the thresholds were fixed before these data were seen.",
        shapes=WITH_CURVES - {"markers"}, in_pieces=True)
    rule_out: float | None = rate(
        "Sensitivity to rule out", "The least sensitivity of a rule-out cutoff.",
        per_score=True, needs=("rule_in",), excludes=(*RULE_OPTIONS, "thresholds", "guarantee"),
        in_pieces=True)
    rule_in: float | None = rate(
        "Specificity to rule in", "The least specificity of a rule-in cutoff.",
        per_score=True, needs=("rule_out",), in_pieces=True)
    guarantee: float | None = rate(
        "Guarantee", "Meet the minimum on new data, with this confidence.",
        aliases=("confidence",), shapes=WITH_CURVES, per_score=True, needs=_LIMITS,
        excludes=_OPTIMA, in_pieces=True)

    _use: None = heading("The cutoff in use")
    prevalence: float | None = rate(
        "Prevalence", "The share of positives in real use, for PPV and costs.",
        shapes=_ANY_CURVE | {"survival"}, in_pieces=True)
    apply_to: str | None = words(
        "Second file", "Check the cutoff on a second file with the same columns.",
        metavar="FILE", shapes=TWO_CLASSES | {"markers"}, on_page=False, in_pieces=True)
    apply_sheet: str | None = words(
        "Second sheet", "The sheet of the second file, which may be the same workbook.",
        metavar="NAME", shapes=TWO_CLASSES | {"markers"}, in_pieces=True)

    _uncertainty: None = heading("Uncertainty")
    level: float = rate(
        "Confidence level", "The confidence level. Default: 0.95.",
        default=0.95, shapes=SCORED, in_pieces=True)
    interval: str | None = choice(
        "Interval", "wilson (the default), delong, logit, newcombe, bootstrap or bca.",
        ("wilson", "delong", "logit", "newcombe", "bootstrap", "bca"), shapes=WITH_CURVES,
        in_pieces=True)
    published: bool = switch(
        "Published methods only", "Use only published methods, which other software can check.",
        shapes=SCORED, in_pieces=True)
    null_auc: float | None = rate(
        "Test against AUC", "Test against this AUC. Default: 0.5.",
        aliases=("null",), metavar="AUC", in_pieces=True)
    alternative: Literal["two-sided", "greater", "less"] = choice(
        "Side of the tests", "two-sided (the default), greater or less.",
        ("two-sided", "greater", "less"),
        default="two-sided", shapes=_COMPARED | {"markers"}, in_pieces=True)
    reference: str | None = words(
        "Reference", "The score, model or modality that the others are compared with.",
        metavar="NAME", shapes=_COMPARED, in_pieces=True)
    margin: float | None = rate(
        "Margin", "How much worse than the reference still counts as no worse.",
        shapes=_COMPARED, in_pieces=True)
    at_specificity: float | None = rate(
        "Compare at specificity", "Compare the scores' sensitivities at this specificity.")
    at_sensitivity: float | None = rate(
        "Compare at sensitivity", "Compare the scores' specificities at this sensitivity.")
    venkatraman: bool = switch(
        "Compare whole curves", "Venkatraman's test that the scores have the same whole curve.")
    unpaired: bool = switch(
        "Separate samples", "Compare scores, or --by groups, as separate samples of cases.",
        in_pieces=True)
    bootstrap: bool = switch(
        "Bootstrap", "Resample even a large file, and compare average precision too.",
        shapes=WITH_CURVES)
    replicates: int | None = whole(
        "Replicates", "Bootstrap replicates. Default: 2000, or 500 for a cutoff.",
        shapes=SCORED - STUDIES)
    seed: int = whole(
        "Seed", "The bootstrap's seed. Default: 0.", default=0, aliases=("rng",),
        shapes=SCORED - STUDIES)

    _more: None = heading("More about each curve")
    partial_fpr: tuple[float, float] | None = rate(
        "Partial AUC over FPR", "The partial AUC over a range of FPR.",
        pair=True, metavar="LOW HIGH", shapes=_ANY_CURVE, excludes=("partial_tpr",), in_pieces=True)
    partial_tpr: tuple[float, float] | None = rate(
        "Partial AUC over TPR", "The partial AUC over a range of TPR.",
        pair=True, metavar="LOW HIGH", shapes=_ANY_CURVE, in_pieces=True)
    gains: int | None = whole(
        "Gains quantiles", "Gains and lift in N equal shares of the cases.",
        aliases=("quantiles",), shapes=_ANY_CURVE, in_pieces=True)
    band: bool = switch(
        "Confidence band", "A simultaneous confidence band, drawn on the figure.",
        shapes=WITH_CURVES)
    binormal: bool = switch(
        "Binormal model", "Fit the binormal model, and draw it.", shapes=WITH_CURVES)

    _risks: None = heading("Predicted risks, from 0 to 1")
    calibration: bool = switch(
        "Calibration", "Check that the scores, as risks, come true.", in_pieces=True)
    calibration_groups: int | None = whole(
        "Bands of risk", "Equal bands in the calibration table. Default: 10, or a row per risk.",
        needs=("calibration",), excludes=("calibration_by",), in_pieces=True)
    calibration_by: str | None = column(
        "Grades", "The rating grade of each row, for a calibration table by grade.", "labels",
        needs=("calibration",))
    decision_curve: bool = switch(
        "Decision curve", "The net benefit of acting on the risks, against treating all or none.",
        in_pieces=True)
    risk_thresholds: tuple[float, ...] = rate(
        "Risk threshold", "A risk worth treating. Repeatable. Default: 1% to 99%.",
        many=True, flag="risk-threshold", needs=("decision_curve",), in_pieces=True)

    _combining: None = heading("Combining markers")
    combine: bool = switch(
        "Combine the scores", "Fit a logistic formula, and correct its AUC for optimism.",
        shapes={"cases"}, excludes=("weight", "cluster", "unpaired"))
    base: tuple[str, ...] = column(
        "Base model", "A marker of a base model, to test what the others add. Repeatable.",
        "numbers", many=True, shapes={"cases"}, needs=("combine",))
    optimism: Literal["cross-validation", "bootstrap"] = choice(
        "Correction for optimism", "cross-validation (the default), or Harrell's bootstrap.",
        ("cross-validation", "bootstrap"),
        default="cross-validation", shapes={"cases"}, needs=("combine",))

    _groups: None = heading("Groups and folds")
    by: tuple[str, ...] = column(
        "Groups", "A table of AUCs by group. Repeatable.", "labels", many=True, in_pieces=True)
    by_bands: tuple[str, ...] = words(
        "Bands of a number",
        "Cut a --by column: COL=5 for equal shares, COL=30,50 for edges, or COL=none. Repeatable.",
        many=True, metavar="BANDS", aliases=("bands",), needs=("by",), in_pieces=True)
    period: Literal["month", "quarter", "year"] | None = choice(
        "Group dates by", "Group the dates of --by by month, quarter or year.",
        ("month", "quarter", "year"), needs=("by",), in_pieces=True)
    fold: str | None = column("Folds", "The cross-validation fold of each row.", "labels")
    repeat: str | None = column(
        "Repeats", "The repeat of each row, where each case is held out several times.", "labels",
        shapes={"cases"}, needs=("fold",))

    _adjusting: None = heading("Adjusting for covariates")
    covariates: tuple[str, ...] = column(
        "Covariates", "A number or word to adjust for, such as age. Repeatable.",
        "numbers", many=True, flag="covariate", **_ADJUSTING)
    strata: tuple[str, ...] = column(
        "Strata", "A category to adjust for, even if coded as numbers. Repeatable.", "labels",
        many=True, **_ADJUSTING)

    _follow_up: None = heading("Follow-up time")
    time: str | None = column(
        "Time", "The length of each row's follow-up.", "weights", needs=("event",), **_SURVIVAL)
    event: str | None = column(
        "Event", "How it ended. By default 0 is censored, 1 is the event, and others compete.",
        "labels", **_SURVIVAL)
    censored: tuple[str, ...] = words(
        "Censored", "A code that means censored, if it is not 0. Repeatable.",
        many=True, shapes={"survival"})
    horizons: tuple[float, ...] = number(
        "Horizons", "A time at which to find the curve. Repeatable.",
        many=True, flag="horizon", **_SURVIVAL)

    _readers: None = heading("Reader studies")
    reader: str | None = column("Reader", "Who gave each row's rating.", "labels", **_READERS)
    case: str | None = column("Case", "The case that each row rates.", "labels", **_READERS)
    modality: str | None = column(
        "Modality", "The condition of each reading, such as aided or not.", "labels", **_READERS)
    reader_columns: bool = switch(
        "A column per reader", "Each score column holds one reader's ratings.",
        excludes=("reader",), **_READERS)
    modality_names: tuple[str, ...] = words(
        "Modalities in column names", "A modality, as the readers' columns name it. Repeatable.",
        many=True, flag="modality-name", metavar="NAME", excludes=("reader", "modality"),
        **_READERS)
    models: tuple[str, ...] = column(
        "Stand-alone model", "A model's scores, to compare with the readers' mean. Repeatable.",
        "numbers", many=True, flag="model", shapes={"readers"}, excludes=("model_reader",))
    model_reader: str | None = words(
        "Reader that is a model", "The reader that is really a stand-alone model.",
        metavar="NAME", shapes={"readers"})

    _gate: None = heading("Pass or fail")
    min_auc: float | None = rate(
        "Least AUC", "Fail, with exit status 3, if an AUC is under this.",
        metavar="AUC", shapes=TWO_CLASSES | CLASSES, in_pieces=True, on_page=False)
    gate: bool = switch(
        "Gate", "Fail unless each score is shown to beat --reference, or to be within --margin.",
        shapes=_COMPARED - STUDIES, needs=("reference",), in_pieces=True, on_page=False)

    _classes: None = heading("Several classes")
    multiclass: bool = switch(
        "Each class in turn", "There is a score column for each class, named after it.",
        shapes={"multiclass"}, selects="multiclass", in_pieces=True)
    classes: tuple[str, ...] = words(
        "Class of each score", "The class of each --score, in order.",
        many=True, flag="class", aliases=("labels",), shapes={"multiclass"}, selects="multiclass",
        in_pieces=True)
    model_names: tuple[str, ...] = words(
        "Models in column names", "A model to compare, as its columns name it. Repeatable.",
        many=True, flag="model-name", metavar="NAME", shapes={"multiclass"}, selects="multiclass",
        excludes=("classes",))
    indicators: tuple[str, ...] = column(
        "Indicators", "Multilabel: each score's 0/1 column, in order.", "labels",
        many=True, flag="indicator", shapes={"multilabel"}, selects="multilabel")
    skip_empty: bool = switch(
        "Skip empty classes", "Leave out classes that have no rows.", shapes=CLASSES,
        in_pieces=True)
    # fmt: on

    own: tuple[OwnSetting, ...] = ()

    @classmethod
    def of(cls, **keywords: Any) -> Self:
        shared, own = {}, []
        for declared, given in cls.named(keywords):
            if declared.name == "by_bands":
                given = _typed_bands(given)
            elif declared.name == "order":
                given = _typed_scales(given)
            elif declared.per_score:
                given, settings = _split_by_score(declared, given)
                own += settings
            shared[declared.name] = given
        return dataclasses.replace(super().of(**shared), own=tuple(own))

    def for_score(self, score: str) -> Request:
        """The request as it holds for one score. Its own rule replaces the shared one, whole."""
        own = {each.name: each.value for each in self.own if each.score == score}
        return dataclasses.replace(self.without_rules(), **own) if own else self

    def without_rules(self) -> Request:
        """The request without any option that chooses a cutoff."""
        unset = {each.name: each.default for each in self.options().values() if each.per_score}
        return dataclasses.replace(self, **unset, own=())

    def typed(self) -> dict[str, Any]:
        """The options that were given, with those of single scores written as "COL=VALUE"."""
        typed = self.given()
        for score, name, value in self.own:
            own = (f"{score}={item}" for item in items_of(value, name))
            typed[name] = (*items_of(typed.get(name, ()), name), *own)
        return typed

    def recorded(self) -> dict[str, Any]:
        """`typed`, in the forms that format 1 of the JSON has."""
        from rocline.inputs.typed import typed_orders

        typed = self.typed()
        if len(self.positive) == 1:
            typed["positive"] = self.positive[0]
        if len(self.order) == 1:
            typed["order"] = next(iter(typed_orders(self.order)), ())
        thresholds = [self.for_score(score).thresholds for score in self.scores if self.own]
        if thresholds and all(len(each) == 1 for each in thresholds):
            typed["thresholds"] = [each[0] for each in thresholds]
        return typed

    def columns(self) -> Iterator[tuple[Option, str]]:
        """Each column that is named, with the option that names it."""
        for name, given in self.given().items():
            declared = self.options()[name]
            if declared.kind == "column" and (name, given) != ("predicted", NO_COLUMN):
                yield from ((declared, each) for each in items_of(given, name))

    def reading(self) -> dict[str, Any]:
        """The keywords of `open_source`."""
        names = ("sheet", "decimal", "encoding", "na", "letter_case")
        return {name: getattr(self, name) for name in names}

    def rule(self) -> dict[str, Any]:
        """The keywords of `Roc.cutoff`."""
        options = {name: getattr(self, name) for name in (*RULE_OPTIONS, "prevalence")}
        return {"rule": options.pop("cutoff")} | options

    @property
    def picks_best(self) -> bool:
        """Whether the cutoff is the best on these data by some rule, and so flatters itself."""
        return not self.thresholds and self.guarantee is None

    @property
    def formula(self) -> Any:
        """The `method` of intervals that are not resampled; None for the default."""
        if self.interval in (None, "bootstrap", "bca"):
            return "delong" if self.published else None
        return self.interval

    def direction_of(self, score: str) -> Literal["higher", "lower"]:
        return "lower" if score in self.lower else self.direction


@dataclass(frozen=True, kw_only=True)
class Outputs(Declared):
    """Which files to save, and how figures look."""

    # fmt: off
    _output: None = heading("Figures and files")
    report: str | None = output(
        "Report", "Save a report with figures, tables and methods: .html or .docx.",
        ("html", "htm", "docx"))
    plot: str | None = output(
        "Figure", "Save a figure: .png, .svg, .pdf, .tiff or .eps.", PICTURE_FORMATS)
    kind: str | None = choice(
        "Kind of figure", f"The figure: {', '.join(FIGURE_KINDS)}.", FIGURE_KINDS,
        needs=("plot",), on_page=False)
    log_fpr: bool = switch(
        "Log axis", "Draw the false positive rate on a log axis.", needs=("plot",))
    log_tpr: bool = switch(
        "Log sensitivity", "Draw the true positive rate on a log axis.", needs=("plot",))
    title: str | None = words("Title", "The figure's title.", metavar="TEXT", needs=("plot",))
    legend: tuple[str, ...] = words(
        "Names in the legend", "The name to show for a score or class. Repeatable.",
        many=True, metavar="COL=NAME", needs=("plot", "report"))
    size: tuple[float, float] | None = number(
        "Size in inches", "The figure's exact size, in inches.",
        pair=True, metavar="WIDTH HEIGHT", needs=("plot",))
    no_markers: bool = switch(
        "Hide the markers", "Leave the cutoffs' markers off figures.", needs=("plot", "report"))
    table: str | None = output("Table", "Save a table: .csv or .xlsx.", ("csv", "tsv", "xlsx"))
    table_of: str | None = choice(
        "Kind of table", f"{', '.join(TABLE_KINDS)}. Default: thresholds, or groups with --by.",
        TABLE_KINDS, needs=("table",), on_page=False)
    # fmt: on

    def legend_names(self) -> dict[str, str]:
        """The name to show for each that is given one."""
        if unnamed := [each for each in self.legend if "=" not in each]:
            raise InputError(f"Write {option('legend', repr(f'COL={unnamed[0]}'))}.")
        return dict(each.split("=", 1) for each in self.legend)


def declared_as(keyword: str) -> Option | None:
    """The option that a message mentions by any of its names."""
    return (Outputs.keywords() | Request.keywords()).get(keyword)


def _typed_bands(given: Any) -> Any:
    """Python's lists of edges, alone or by column, as they are typed."""

    def typed(bands: Any) -> str:
        if isinstance(bands, str) or not hasattr(bands, "__iter__"):
            return str(bands)
        return "".join(f"{edge}; " for edge in bands)

    if isinstance(given, Mapping):
        return {name: typed(bands) for name, bands in given.items()}
    return given if all(isinstance(i, str) for i in items_of(given, "by_bands")) else typed(given)


def _typed_scales(given: Any) -> list[Any]:
    """Python's lists of ratings, several or by column, as they are typed."""
    scales = given.values() if isinstance(given, Mapping) else items_of(given, "order")
    return [";".join(map(str, items_of(scale, "order"))) for scale in scales]


def _split_by_score(declared: Option, given: Any) -> tuple[Any, list[OwnSetting]]:
    """The value for all scores, and those written as "COL=VALUE"."""
    values: dict[str, list[Any]] = {}
    for item in items_of(given, declared.name):
        score, _, value = item.rpartition("=") if isinstance(item, str) else ("", "", item)
        # A rating such as ">=3" names no score.
        score, value = (score, value) if score.strip("<> ") else ("", item)
        values.setdefault(score, []).append(value)
    if not declared.many and any(len(each) > 1 for each in values.values()):
        example = option(declared.name, "'COL=VALUE'")
        raise InputError(f"{option(declared.name)} is given twice. For one score, write {example}.")
    whole = {score: each if declared.many else each[0] for score, each in values.items()}
    shared = whole.pop("", None)
    return shared, [OwnSetting(s, declared.name, declared.parse(v)) for s, v in whole.items()]
