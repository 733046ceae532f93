"""The exact analysis of data that does not fit in memory."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeVar, Unpack, overload

from rocline.analyses.classes.results import Multiclass
from rocline.analyses.curve.point import OperatingPoint
from rocline.errors import InputError, option, refuse_unknown
from rocline.inputs.containers import is_spark
from rocline.inputs.markers import per_marker
from rocline.inputs.outcomes import LABEL_OPTIONS, OtherLabels, to_label_choice
from rocline.inputs.sample import Missing
from rocline.inputs.scores import Direction
from rocline.io.reader import DecimalMark, LetterCase, Source, open_source
from rocline.streaming.budget import to_budget
from rocline.streaming.job import Job, Names, Report
from rocline.streaming.keeping import Questions, to_questions
from rocline.streaming.ledger import to_rules
from rocline.streaming.result import Scan
from rocline.streaming.scanner import Scanner
from rocline.streaming.score_scans import Scans, not_asked
from rocline.streaming.scratch import Folder
from rocline.streaming.stores import InputChangedError

ResultT = TypeVar("ResultT")

_ATTEMPTS = 3
_READING = ("decimal", "encoding", "na", "letter_case", "sheet")
_QUESTIONS = (
    *("cutoffs", "thresholds", "partial_areas", "gains", "prevalence", "precision_interval"),
    *("calibration", "decision_curve"),
)


class ScanOptions(OtherLabels, total=False):
    """The keywords of `scan`, which describes them."""

    by: str | Sequence[str]
    pos_label: Any
    direction: Direction | Mapping[str, Direction]
    order: Sequence[Any] | Mapping[str, Sequence[Any]] | None
    sample_weight: str | None
    frequency: str | None
    missing: Missing
    cutoffs: Sequence[Mapping[str, Any]]
    thresholds: Sequence[Any] | Mapping[str, Sequence[Any]]
    partial_areas: Sequence[Mapping[str, tuple[float, float]]]
    gains: int | None
    prevalence: float | None
    precision_interval: bool
    calibration: bool | int
    decision_curve: bool | Sequence[float]
    compare: bool
    skip_empty: bool
    decimal: DecimalMark | None
    encoding: str | None
    na: Sequence[object]
    letter_case: LetterCase | None
    sheet: str | None
    memory: int | str
    spill_dir: Folder
    progress: Report | None


@overload
def scan(source: Any, *, label: str, score: str, **options: Unpack[ScanOptions]) -> Scan: ...
@overload
def scan(
    source: Any, *, label: str, score: Sequence[str], **options: Unpack[ScanOptions]
) -> Scans: ...
@overload
def scan(
    source: Any,
    *,
    label: str,
    score: Sequence[str],
    classes: Literal[True] | Sequence[Any],
    **options: Unpack[ScanOptions],
) -> Multiclass: ...
def scan(
    source: Any,
    *,
    label: str,
    score: str | Sequence[str],
    classes: Literal[True] | Sequence[Any] | None = None,
    **options: Unpack[ScanOptions],
) -> Scan | Scans | Multiclass:
    """The exact curves, groups and comparisons of any number of rows, in bounded memory.

    The source is read once. Every number equals that of the same rows in memory. Only the points
    of a curve are thinned, so the scan must be told which thresholds and areas will be asked for.

    Args:
        source: Whatever `read` takes, such as a folder of Parquet files, a Polars LazyFrame or a
            DuckDB relation; or a PySpark DataFrame.
        label: The column of classes.
        score: A column of scores, or a list of them. On Spark it may be an ML vector of two
            probabilities, or one item of a vector or array, as in "probability[2]".
        classes: Take the scores as those of several classes, each against the rest: True if their
            names tell which is whose, or else the class of each.
        skip_empty: With `classes`, leave out those that have no rows.
        by: One or more columns to group by. Each group's rates are at the first of `thresholds`,
            or else at the first of `cutoffs`, or else at Youden's cutoff.
        pos_label, neg_label, against_rest, ignore_label, missing: As for `roc`.
        direction, order: As for `roc`, or a mapping from the names of scores.
        sample_weight, frequency: Names of columns.
        cutoffs: Cutoffs to find besides Youden's, each as the keywords of `Roc.cutoff`.
        thresholds: Scores for `Scan.at`: a list, or a mapping from the names of scores to lists.
        partial_areas: Each as the keywords of `Roc.partial_auc`, such as {"fpr": (0, 0.1)}.
        gains: A number of quantiles for `Scan.gains`. Those that divide 100 need no asking.
        prevalence: An assumed prevalence, for gains and the average precision.
        precision_interval: Whether to sum what `Scan.average_precision_interval` needs.
        calibration: True, or the number of bands in its table, for `Scan.calibration`.
        decision_curve: True, or the risk thresholds, for `Scan.decision_curve`.
        compare: False spares the passes that compare several scores.
        decimal, encoding, na, letter_case, sheet: As for `read`; not for Spark.
        memory: The most that the process, or each Spark task, should take: bytes or "2GB". The
            default is "1GB".
        spill_dir: Where rows wait between passes; by default, the system's temporary folder.
            Spark uses its own folders.
        progress: Called now and then with a `Progress`.

    Returns:
        For one score, a `Scan`, which is a `Roc` with `grouped()`, `calibration()` and
        `decision_curve()`. For a list, `Scans`: a mapping of them, with `compare()` and
        `compare_by_group()`. With `classes`, a `Multiclass` without its pairs of classes.

    Examples:
        >>> rows = {"y": [0, 0, 1, 1] * 2, "a": [1, 3, 2, 4] * 2, "b": [1, 2, 3, 4] * 2}
        >>> scan(rows, label="y", score="a").auc
        0.75
        >>> scan(rows, label="y", score=["a", "b"]).compare().pairs[0].difference
        -0.25

    References:
        DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44:837-845.
    """
    refuse_unknown(options, ScanOptions.__optional_keys__)
    given: dict[str, Any] = dict(options)
    job = to_job(label, score, classes is not None, given)
    asked = {name: given[name] for name in _QUESTIONS if name in given}
    thresholds = per_marker(asked.pop("thresholds", ()), job.directions)
    questions = {
        name: to_questions(job.directions[name], thresholds=thresholds.get(name, ()), **asked)
        for name in job.names.scores
    }
    reading = {name: given[name] for name in _READING if given.get(name) not in (None, (), [])}
    if is_spark(source):
        for name in (*reading, *["spill_dir"] * bool(given.get("spill_dir"))):
            raise InputError(f"{option(name)} does not apply to Spark.")
    elif not isinstance(source, Source):
        source = open_source(source, **reading)

    def analyse(scanner: Scanner) -> Scan | Scans | Multiclass:
        if classes is not None:
            labels = None if classes is True else classes
            return scanner.multiclass(labels, given.get("skip_empty", False), questions)
        curves = scanner.curves(questions)
        for name, curve in curves.items() if job.names.by else ():
            groups = scanner.grouped(name, curve, _shared_point(curve, questions[name], given))
            curves[name] = dataclasses.replace(curve, _groups=groups)
        if isinstance(score, str):
            return curves[score]
        if len(curves) < 2 or not given.get("compare", True):
            refusal = (
                not_asked("score", "[TWO, COLUMNS]")
                if len(curves) < 2
                else not_asked("compare", "True")
            )
            return Scans(curves, refusal, refusal)
        paired = _or_refusal(lambda: scanner.paired(curves))
        by_group = (
            _or_refusal(scanner.paired_by_group) if job.names.by else not_asked("by", "COLUMN")
        )
        return Scans(curves, paired, by_group)

    folder, report = given.get("spill_dir"), given.get("progress") or (lambda _: None)
    for _ in range(_ATTEMPTS):
        scanner = Scanner(source, job, folder, report, keep_rows=given.get("compare", True))
        with contextlib.closing(scanner), contextlib.suppress(InputChangedError):
            return analyse(scanner)
    raise InputChangedError


def to_job(label: Any, score: Any, multiclass: bool, given: Mapping[str, Any]) -> Job:
    """Check the columns and the rules among the keywords of `scan`."""
    scores, by = _names(score, "score"), _names(given.get("by") or (), "by")
    amounts = {name: given.get(name) for name in ("sample_weight", "frequency")}
    for keyword, name in {"label": label, **amounts}.items():
        if not isinstance(name, str) and (name is not None or keyword == "label"):
            raise InputError(f"scan takes the name of a column as {option(keyword)}.")
    if len(scores) < 1 + multiclass:
        raise InputError(f"Name a column as {option('score')}, or one for each of the classes.")
    choice = to_label_choice(**{name: given[name] for name in LABEL_OPTIONS if name in given})
    directions, orders = (
        per_marker(given.get(name, default), dict.fromkeys(scores))
        for name, default in (("direction", "higher"), ("order", None))
    )
    missing = given.get("missing", "raise")
    rules = {n: to_rules(None, directions.get(n, "higher"), orders.get(n), missing) for n in scores}
    unfit = {
        "by": by,
        "pos_label": choice.positive or choice.negative,
        "order": any(orders.values()),
    }
    unfit["direction"] = len({own.direction for own in rules.values()}) > 1
    for name in (name for name, is_given in unfit.items() if is_given and multiclass):
        raise InputError(f"This {option(name)} does not apply to {option('classes')}.")
    if given.get("skip_empty") and not multiclass:
        raise InputError(f"{option('skip_empty')} applies only to {option('classes')}.")
    names = Names(label, scores, by, **amounts)
    return Job(
        names,
        choice,
        {name: own.direction for name, own in rules.items()},
        {name: own.order for name, own in rules.items() if own.order is not None},
        missing,
        to_budget(given.get("memory", "1GB"), names, multiclass),
        multiclass,
    )


def _names(given: Any, keyword: str) -> tuple[str, ...]:
    names = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise InputError(
            f"scan takes the name of a column as {option(keyword)}, or a list of them, each once."
        )
    return names


def _shared_point(curve: Scan, asked: Questions, given: Mapping[str, Any]) -> OperatingPoint:
    if asked.thresholds:
        return curve.at(asked.thresholds[0])
    return curve.cutoff(**next(iter(given.get("cutoffs", ())), {}))


def _or_refusal(compute: Callable[[], ResultT]) -> ResultT | InputError:
    try:
        return compute()
    except InputChangedError:
        raise
    except InputError as error:
        return error.with_traceback(None)
