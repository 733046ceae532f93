"""`rocline.analyze`: the whole analysis of a table, as the command makes it."""

from __future__ import annotations

import dataclasses
import os
from typing import Any

from rocline.app.columns import Unsettled
from rocline.app.large import SparkSource, Status
from rocline.app.options import Outputs, Request
from rocline.app.saving import require_writable, save
from rocline.app.study import Study, quietly
from rocline.errors import InputError, option, refuse_unknown
from rocline.inputs.containers import is_spark
from rocline.io.reader import Source, open_source


def analyze(data: Any, **options: Any) -> Study:
    """Analyse a table as `rocline analyze` does, with intervals, cutoffs, tests and a report.

    Args:
        data: A path; a pandas, Polars or Arrow table; a dict of columns; or a PySpark DataFrame.
        **options: Any option of the command, with underscores for hyphens: `label`, `positive`,
            `scores`, `lower`, `by`, `min_specificity`, `apply_to` and so on. A repeatable option
            takes a list, and one that can be given for each score takes a dict.

    Returns:
        A `Study`. It prints as the command's summary; `to_dict()` is the command's JSON,
        `report(path)` saves the report, and `plot()` and `table_of(kind)` give figures and tables.
        Rows with a missing label or score are left out and counted.

    Examples:
        >>> table = {"ill": [1, 1, 0, 1, 0, 0], "crp": [9, 8, 7, 6, 4, 3]}
        >>> study = analyze(table, label="ill", scores=["crp"])
        >>> round(study.curves["crp"].auc, 3)
        0.889

    References:
        `study.methods.references` lists the source of each method that ran.
    """
    try:
        return analyze_and_save(data, options)
    except Unsettled as doubt:
        typed = doubt.suggestion.typed().items()
        keywords = (f"{k}={list(v) if isinstance(v, tuple) else v!r}" for k, v in typed)
        advice = f"Name the ones to use, as in {', '.join(keywords)}."
        raise InputError(f"{doubt.marked} {advice}") from None


def analyze_and_save(
    data: Any, options: dict[str, Any], name: str | None = None, status: Status = quietly
) -> Study:
    """`analyze`, for data of a given `name`. `status` hears of each stage."""
    of_request, of_outputs = Request.keywords(), Outputs.keywords()
    refuse_unknown(options, of_request | of_outputs)
    outputs = Outputs.of(**{key: v for key, v in options.items() if key in of_outputs})
    outputs.refuse_clashes()
    asked = {key: value for key, value in options.items() if key in of_request}
    other = asked.pop("apply_to", None)
    request = Request.of(**asked)
    require_writable(outputs, [each for each in (data, other) if _is_path(each)])

    second, reading = None, request.reading()
    source = (
        SparkSource(data, request) if is_spark(data) else open_source(data, name=name, **reading)
    )
    if other is not None or request.apply_sheet is not None:
        second = second_source(source, data, other, request)
        request = dataclasses.replace(request, apply_to=None if other is None else second.name)
    study = Study(source, request, second=second, status=status)
    save(study, outputs, status)
    return study


def second_source(first: Source, data: Any, other: Any, request: Request, **limits: Any) -> Source:
    """The table that cutoffs are applied to: `other`, or else another sheet of `data`."""
    same_book = other is None
    limits |= {"name": first.name} if same_book else {}
    reading: Any = request.reading() | limits
    second = open_source(data if same_book else other, **reading | {"sheet": request.apply_sheet})
    if request.apply_sheet is None and request.sheet is not None and len(second.sheets) > 1:
        second = open_source(other, **reading)
    paths = _is_path(data) and _is_path(other)
    is_same = os.path.realpath(data) == os.path.realpath(other) if paths else other is data
    if (same_book or is_same) and second.sheet == first.sheet:
        raise InputError(
            f"{option('apply_to')} names the table that chose the cutoff. Name another file, or "
            f"another sheet with {option('apply_sheet')}."
        )
    return second


def _is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)
